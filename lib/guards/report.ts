import * as v from "valibot";
import {
  AUTHORITY_ENTRIES,
  CountSchema,
  HashSchema,
  NO_AUTHORITY,
  StringsSchema,
} from "../document/fields.ts";
import { seal } from "../document/seal.ts";
import { VERSION } from "../version.ts";

/** What can become of a mutant. Only `killed` proves that the test can go red. */
export const VERDICTS = [
  "killed",
  "survived",
  "invalid",
  "shadowed",
  "timed_out",
  "not_run",
] as const;

/** What became of a mutant. `shadowed`: the test uses another copy of the file. */
export type MutantVerdict = typeof VERDICTS[number];

/** One edit, and what the guard test made of it. */
export interface MutantResult {
  path: string;
  line: number;
  verdict: MutantVerdict;
  cause: string;
  diff: string;
  failed_test_ids: string[];
  /** Whether the policy selects the guard test for this edit; `null` if that is not known. */
  selected: boolean | null;
  duration_ms: number;
}

/** One mutation plan's mutants, in the order of its edits. */
export interface GuardResult {
  file: string;
  mutation_plan_hash: string;
  test_id: string;
  baseline_duration_ms: number;
  mutants: MutantResult[];
}

/** A sealed account of one run of some mutation plans. */
export type MutationReport = typeof NO_AUTHORITY & {
  schema: "TEVPROBER_MUTATION_REPORT_V1";
  status: "PASS" | "FAIL" | "HOLD" | "TIMEOUT" | "ERROR";
  policy_hash: string | null;
  guards: GuardResult[];
  versions: Record<string, string>;
  report_hash: string;
};

/** Validates a {@link MutationReport}. */
export const MutationReportSchema: v.GenericSchema<unknown, MutationReport> = v.strictObject({
  schema: v.literal("TEVPROBER_MUTATION_REPORT_V1"),
  status: v.picklist(["PASS", "FAIL", "HOLD", "TIMEOUT", "ERROR"]),
  policy_hash: v.nullable(HashSchema),
  guards: v.array(v.strictObject({
    file: v.string(),
    mutation_plan_hash: HashSchema,
    test_id: v.string(),
    baseline_duration_ms: CountSchema,
    mutants: v.array(v.strictObject({
      path: v.string(),
      line: CountSchema,
      verdict: v.picklist(VERDICTS),
      cause: v.string(),
      diff: v.string(),
      failed_test_ids: StringsSchema,
      selected: v.nullable(v.boolean()),
      duration_ms: CountSchema,
    })),
  })),
  versions: v.record(v.string(), v.string()),
  ...AUTHORITY_ENTRIES,
  report_hash: HashSchema,
});

/** The first of these that any mutant has decides the status. */
const STATUS_BY_VERDICT = [
  ["not_run", "ERROR"],
  ["survived", "FAIL"],
  ["invalid", "FAIL"],
  ["shadowed", "HOLD"],
  ["timed_out", "TIMEOUT"],
] as const;

/** Seals the results. The status is PASS only if every mutant was killed. */
export function buildMutationReport(
  guards: GuardResult[],
  policyHash: string | null,
  versions: Readonly<Record<string, string>>,
): Promise<MutationReport> {
  const verdicts = new Set(guards.flatMap(({ mutants }) => mutants.map(({ verdict }) => verdict)));
  return seal({
    schema: "TEVPROBER_MUTATION_REPORT_V1" as const,
    status: STATUS_BY_VERDICT.find(([verdict]) => verdicts.has(verdict))?.[1] ?? "PASS" as const,
    policy_hash: policyHash,
    guards,
    versions: { ...versions, tevprober: VERSION },
    ...NO_AUTHORITY,
  }, "report_hash");
}
