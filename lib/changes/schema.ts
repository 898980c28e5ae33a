import * as v from "valibot";
import { HashSchema } from "../document/fields.ts";

/** The tree that a plan was made for. */
export const TreeSealSchema = v.strictObject({
  /** Covers the files that `files` does not; `null` where the plan was made without git. */
  tree_hash: v.nullable(HashSchema),
  /** Each changed file's content, blind to line ends; `null` for one that is absent. */
  files: v.array(v.strictObject({ path: v.string(), content_hash: v.nullable(HashSchema) })),
});

/** The tree that a plan was made for. */
export type TreeSeal = v.InferOutput<typeof TreeSealSchema>;
