import * as v from "valibot";
import { AUTHORITY_ENTRIES, CountSchema, HashSchema, StringsSchema } from "../document/fields.ts";
import { ModeSchema } from "../plan/causes.ts";
import { PLACES } from "./faults/fault.ts";

const MillisecondsSchema = v.pipe(v.number(), v.minValue(0));
const ShareSchema = v.pipe(v.number(), v.minValue(0), v.maxValue(1));
const CommitSchema = v.strictObject({ id: v.string(), subject: v.string() });

const TIME_ENTRIES = {
  test_ms: MillisecondsSchema,
  selected_ms: MillisecondsSchema,
  plan_ms: MillisecondsSchema,
};

/** Validates an {@link AuditedChange}. */
export const AuditedChangeSchema = v.strictObject({
  fault: v.nullable(v.strictObject({
    path: v.string(),
    line: CountSchema,
    place: v.picklist(PLACES),
    kind: v.string(),
    before: v.string(),
    after: v.string(),
  })),
  commit: v.nullable(CommitSchema),
  changed_paths: StringsSchema,
  mode: ModeSchema,
  /** The paths that did most to make the plan as wide as it is. */
  widened_by: v.array(v.strictObject({ path: v.string(), reason: v.string() })),
  /** Tests that failed, and files that failed to collect. */
  failed_count: CountSchema,
  missed_test_ids: StringsSchema,
  flaky_test_ids: StringsSchema,
  test_count: CountSchema,
  selected_count: CountSchema,
  ...TIME_ENTRIES,
});

/** One change: what its plan selected, held against a run of everything. */
export type AuditedChange = v.InferOutput<typeof AuditedChangeSchema>;

/** Validates a {@link SkippedCommit}. */
export const SkippedCommitSchema = v.strictObject({ commit: CommitSchema, reason: v.string() });

/** A commit that could not be replayed. */
export type SkippedCommit = v.InferOutput<typeof SkippedCommitSchema>;

/** Validates an {@link Audit}. */
export const AuditSchema = v.strictObject({
  schema: v.literal("TEVPROBER_AUDIT_V1"),
  kind: v.picklist(["change", "shadow", "faults", "commits"]),
  policy_id: v.string(),
  policy_hash: HashSchema,
  seed: v.nullable(CountSchema),
  totals: v.strictObject({
    change_count: CountSchema,
    breaking_count: CountSchema,
    missed_count: CountSchema,
    full_count: CountSchema,
    ...TIME_ENTRIES,
  }),
  widest_files: v.array(v.strictObject({
    path: v.string(),
    change_count: CountSchema,
    full_count: CountSchema,
    mean_selected_share: ShareSchema,
    reason: v.string(),
  })),
  changes: v.array(AuditedChangeSchema),
  skipped_commits: v.array(SkippedCommitSchema),
  ...AUTHORITY_ENTRIES,
  audit_hash: HashSchema,
});

/** A sealed account of what selection would have missed and saved. */
export type Audit = v.InferOutput<typeof AuditSchema>;
