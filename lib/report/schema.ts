import * as v from "valibot";
import { AUTHORITY_ENTRIES, CountSchema, HashSchema, StringsSchema } from "../document/fields.ts";
import { NOT_RUN_REASONS, OUTCOMES, STATUSES } from "../run/results.ts";

const DurationSchema = v.pipe(v.number(), v.minValue(0));

/** A sealed account of one run of a plan. */
export const ReportSchema = v.strictObject({
  schema: v.literal("TEVPROBER_RUN_REPORT_V1"),
  plan_hash: HashSchema,
  mode: v.picklist(["CAUSAL", "FOCUSED", "FULL", "HOLD"]),
  status: v.picklist(STATUSES),
  /** Each test that ran, sorted by id. */
  tests: v.array(v.strictObject({
    test_id: v.string(),
    outcome: v.picklist(OUTCOMES),
    duration_ms: DurationSchema,
  })),
  /** What was planned but has no result. */
  not_run: v.array(v.strictObject({ test_id: v.string(), reason: v.picklist(NOT_RUN_REASONS) })),
  unexpected_test_ids: StringsSchema,
  repeated_test_ids: StringsSchema,
  /** Why tests failed or were skipped. */
  details: v.array(v.strictObject({ test_id: v.string(), message: v.string(), text: v.string() })),
  /** Causes of the status that no test's outcome shows. */
  problems: v.array(v.strictObject({ message: v.string(), hint: v.string() })),
  /** How much of the tree that the plan seals was compared before the run. */
  tree_check: v.picklist(["tree", "changed_files", "none"]),
  coverage_threshold: v.picklist(["evaluated", "not_evaluated", "none"]),
  /** Arguments that were passed through, beyond those that the plan seals. */
  pytest_args: StringsSchema,
  pytest_exit_code: v.nullable(v.pipe(v.number(), v.integer())),
  seed: CountSchema,
  duration_ms: DurationSchema,
  output: v.strictObject({ text: v.string(), total_bytes: CountSchema, truncated: v.boolean() }),
  /** Of TEVProber and, once pytest has started, of Python, pytest and its plugins. */
  versions: v.record(v.string(), v.string()),
  ...AUTHORITY_ENTRIES,
  report_hash: HashSchema,
});

/** A sealed report. */
export type Report = v.InferOutput<typeof ReportSchema>;
