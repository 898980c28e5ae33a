import * as v from "valibot";
import { HashSchema } from "../document/fields.ts";

/** The tree that a plan was made for. */
export interface TreeSeal {
  /** Covers the files that `files` does not; `null` where the plan was made without git. */
  tree_hash: string | null;
  /** Each changed file's content, blind to line ends; `null` for one that is absent. */
  files: { path: string; content_hash: string | null }[];
}

/** Validates a `TreeSeal`. */
export const TreeSealSchema = v.strictObject({
  tree_hash: v.nullable(HashSchema),
  files: v.array(v.strictObject({ path: v.string(), content_hash: v.nullable(HashSchema) })),
}) satisfies v.GenericSchema<unknown, TreeSeal>;
