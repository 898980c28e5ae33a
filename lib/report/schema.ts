import * as v from "valibot";
import {
  AUTHORITY_ENTRIES,
  CountSchema,
  HashSchema,
  type NO_AUTHORITY,
  StringsSchema,
} from "../document/fields.ts";
import { type Mode, ModeSchema } from "../plan/causes.ts";
import {
  type Detail,
  NOT_RUN_REASONS,
  type NotRun,
  OUTCOMES,
  type Problem,
  type Status,
  STATUSES,
  type TestResult,
} from "../run/results.ts";
import type { ShardLabel } from "../run/selection.ts";

const DurationSchema = v.pipe(v.number(), v.minValue(0));

/** A sealed account of one run of a plan. */
export type Report = typeof NO_AUTHORITY & {
  schema: "TEVPROBER_RUN_REPORT_V1";
  plan_hash: string;
  mode: Mode;
  status: Status;
  /** Each test that ran, sorted by id. */
  tests: TestResult[];
  /** What was planned but has no result. */
  not_run: NotRun[];
  unexpected_test_ids: string[];
  repeated_test_ids: string[];
  /** Why tests failed or were skipped. */
  details: Detail[];
  /** Causes of the status that no test's outcome shows. */
  problems: Problem[];
  /** How much of the tree that the plan seals was compared before the run. */
  tree_check: "tree" | "changed_files" | "none";
  coverage_threshold: "evaluated" | "not_evaluated" | "none";
  /** Arguments that were passed through, beyond those that the plan seals. */
  pytest_args: string[];
  pytest_exit_code: number | null;
  seed: number;
  /** Present if the seed decided the order of the tests. */
  random_order?: true;
  /** Present if this is the report of one shard, and so no verdict on the plan. */
  shard?: ShardLabel;
  /** Present if this joins the reports of a manifest's shards. */
  merged?: { manifest_hash: string; report_hashes: string[] };
  duration_ms: number;
  output: { text: string; total_bytes: number; truncated: boolean };
  /** Of TEVProber and, once pytest has started, of Python, pytest and its plugins. */
  versions: Record<string, string>;
  report_hash: string;
};

/** Validates a {@link Report}. */
export const ReportSchema = v.strictObject({
  schema: v.literal("TEVPROBER_RUN_REPORT_V1"),
  plan_hash: HashSchema,
  mode: ModeSchema,
  status: v.picklist(STATUSES),
  tests: v.array(v.strictObject({
    test_id: v.string(),
    outcome: v.picklist(OUTCOMES),
    duration_ms: DurationSchema,
  })),
  not_run: v.array(v.strictObject({ test_id: v.string(), reason: v.picklist(NOT_RUN_REASONS) })),
  unexpected_test_ids: StringsSchema,
  repeated_test_ids: StringsSchema,
  details: v.array(v.strictObject({ test_id: v.string(), message: v.string(), text: v.string() })),
  problems: v.array(v.strictObject({ message: v.string(), hint: v.string() })),
  tree_check: v.picklist(["tree", "changed_files", "none"]),
  coverage_threshold: v.picklist(["evaluated", "not_evaluated", "none"]),
  pytest_args: StringsSchema,
  pytest_exit_code: v.nullable(v.pipe(v.number(), v.integer())),
  seed: CountSchema,
  random_order: v.exactOptional(v.literal(true)),
  shard: v.exactOptional(
    v.strictObject({ manifest_hash: HashSchema, index: CountSchema, count: CountSchema }),
  ),
  merged: v.exactOptional(
    v.strictObject({ manifest_hash: HashSchema, report_hashes: v.array(HashSchema) }),
  ),
  duration_ms: DurationSchema,
  output: v.strictObject({ text: v.string(), total_bytes: CountSchema, truncated: v.boolean() }),
  versions: v.record(v.string(), v.string()),
  ...AUTHORITY_ENTRIES,
  report_hash: HashSchema,
}) satisfies v.GenericSchema<unknown, Report>;
