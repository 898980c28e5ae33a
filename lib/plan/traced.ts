import * as v from "valibot";
import { CountSchema, HashSchema, StringsSchema } from "../document/fields.ts";
import { type Environment, EnvironmentSchema } from "../trace/environment.ts";
import { type Step, STEPS } from "../trace/steps.ts";

/** What a plan holds about the part of it that a trace decided. */
export interface Traced {
  trace_hash: string;
  /** What the trace holds for. The run compares it with what it finds. */
  environment: Environment;
  /** Exact ids that the trace selected. They are in the plan's `test_ids` too. */
  test_ids: string[];
  /** Those of `test_ids` that the policy named as well. */
  named_test_ids: string[];
  /**
   * Files whose collection may have changed: all that they hold runs, except the spared ids. One
   * that names modules is passed over once they have all been imported, for only they could fail it.
   */
  recollect: { path: string; spared_test_ids: string[]; unless_imported: string[] }[];
  /** Those of the files that may well hold other ids than were recorded. */
  reshaped_paths: string[];
  /** Each change, how far it was followed, and how many tests it was the first to reach. */
  changes: { path: string; line: number; step: Step; test_count: number }[];
  /** How many of the selected tests run whatever changed. */
  always_count: number;
  /** How many tests the trace knows. */
  recorded_count: number;
}

/** Validates a {@link Traced}. */
export const TracedSchema: v.GenericSchema<Traced> = v.strictObject({
  trace_hash: HashSchema,
  environment: EnvironmentSchema,
  test_ids: StringsSchema,
  named_test_ids: StringsSchema,
  recollect: v.array(
    v.strictObject({
      path: v.string(),
      spared_test_ids: StringsSchema,
      unless_imported: StringsSchema,
    }),
  ),
  reshaped_paths: StringsSchema,
  changes: v.array(v.strictObject({
    path: v.string(),
    line: CountSchema,
    step: v.picklist(Object.keys(STEPS) as Step[]),
    test_count: CountSchema,
  })),
  always_count: CountSchema,
  recorded_count: CountSchema,
});
