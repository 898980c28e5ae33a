import * as v from "valibot";
import { HashSchema, StringsSchema } from "../document/fields.ts";

/** What a plan holds about the part of it that a trace decided. */
export const TracedSchema = v.strictObject({
  trace_hash: HashSchema,
  /** Exact ids that the trace selected. They are in the plan's `test_ids` too. */
  test_ids: StringsSchema,
  /** Those of `test_ids` that the policy named as well. */
  named_test_ids: StringsSchema,
  /** Files whose collection may have changed: all that they hold runs, except the spared ids. */
  recollect: v.array(v.strictObject({ path: v.string(), spared_test_ids: StringsSchema })),
});

/** The traced part of a plan. */
export type Traced = v.InferOutput<typeof TracedSchema>;
