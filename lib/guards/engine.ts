import { ProberError } from "../document/error.ts";
import { sortedSet } from "../document/sets.ts";
import { quote } from "../document/text.ts";
import { lstatOrNull } from "../io/read.ts";
import type { Plan } from "../plan/schema.ts";
import type { Policy } from "../policy/policy.ts";
import { RUN_LIMITS } from "../policy/runner_settings.ts";
import { reportable } from "../run/output.ts";
import { Redactor } from "../run/secrets.ts";
import { anchorPlans, type Guard, misfit, type Mutant, type PlanFile } from "./guard.ts";
import { type Baseline, type Finding, INTERRUPTED, type Judge } from "./judge.ts";
import { Lease } from "./lease.ts";
import { notePath } from "./note.ts";
import { noteRefusal } from "./recovery.ts";
import {
  buildMutationReport,
  type GuardResult,
  type MutantResult,
  type MutationReport,
} from "./report.ts";
import { wouldRunAny } from "./selected.ts";
import { diffOf } from "./splice.ts";

/** Without a limit of the caller's, a mutant may take this many times its baseline, plus this. */
const PATIENCE = { times: 5, plusSeconds: 10 };
const MAX_CAUSE_LENGTH = 500;

/** What a mutation run tells its display. */
export type MutationEvent =
  | { readonly type: "baseline"; readonly guard: Guard }
  | { readonly type: "guard"; readonly guard: Guard }
  | { readonly type: "mutant"; readonly mutant: Mutant }
  | { readonly type: "result"; readonly result: MutantResult };

/** How to run mutation plans. */
export interface MutationOptions {
  /** The project's root as a real, absolute path. */
  readonly root: string;
  readonly judge: Judge;
  readonly policy?: Policy | undefined;
  /** Plans for a change to `path`. It is called while the mutant is in place. */
  readonly planFor?: ((path: string) => Promise<Plan>) | undefined;
  /** The limit for each mutant. By default it follows from the baseline's time. */
  readonly timeoutSeconds?: number | undefined;
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: MutationEvent) => void;
}

interface Proven {
  readonly guard: Guard;
  readonly baseline: Baseline;
  readonly baselineMs: number;
}

interface Trial extends Finding {
  readonly selected: boolean | null;
}

async function timed<T>(work: () => Promise<T>): Promise<[T, number]> {
  const started = performance.now();
  return [await work(), Math.round(performance.now() - started)];
}

async function tryMutant(
  mutant: Mutant,
  { baseline, baselineMs }: Proven,
  { planFor, policy, timeoutSeconds }: MutationOptions,
): Promise<Trial> {
  const limit = timeoutSeconds ?? Math.min(
    PATIENCE.times * baselineMs / 1000 + PATIENCE.plusSeconds,
    policy?.runner?.timeout_seconds ?? RUN_LIMITS.timeoutSeconds.default,
  );
  // Deferred, so that the judge's program starts first and loads while this one plans.
  const planning = Promise.resolve().then(() => planFor?.(mutant.target.path));
  const finding = await baseline.judge(mutant, limit, planning.catch(() => {}));
  const plan = await planning;
  // Selecting a case of the test that stayed green would not catch this edit.
  const ids = finding.failedTestIds ?? baseline.testIds;
  const selected = plan ? wouldRunAny(plan, ids, baseline.filteredTestIds ?? []) : null;
  return { ...finding, selected };
}

async function tryGuard(
  proven: Proven,
  lease: Lease,
  options: MutationOptions,
): Promise<GuardResult> {
  const { signal, onEvent, policy } = options;
  const { guard, baselineMs } = proven;
  const { env, secret_variables } = policy?.runner ?? {};
  const redactor = new Redactor({ ...env, ...Deno.env.toObject() }, secret_variables);
  const clean = (text: string) => reportable(text, redactor);
  const mutants: MutantResult[] = [];
  onEvent?.({ type: "guard", guard });
  for (const mutant of guard.mutants) {
    const { target: { path, bytes }, splice, line } = mutant;
    onEvent?.({ type: "mutant", mutant });
    const [trial, duration_ms]: [Trial, number] = signal?.aborted
      ? [{ ...INTERRUPTED, selected: null }, 0]
      : await timed(() => lease.withMutant(mutant, () => tryMutant(mutant, proven, options)));
    const result = {
      path,
      line,
      verdict: trial.verdict,
      cause: clean(trial.cause).slice(0, MAX_CAUSE_LENGTH).toWellFormed(),
      diff: clean(diffOf(path, bytes, splice)),
      failed_test_ids: sortedSet(trial.failedTestIds?.map(clean) ?? []),
      selected: trial.selected,
      duration_ms,
    };
    mutants.push(result);
    onEvent?.({ type: "result", result });
  }
  return {
    file: guard.file,
    mutation_plan_hash: guard.hash,
    test_id: clean(guard.testId),
    baseline_duration_ms: baselineMs,
    mutants,
  };
}

/** A test that has gone red for good, as on state that an earlier run left, kills any mutant. */
async function requireGreenAgain(guard: Guard, judge: Judge, signal: AbortSignal): Promise<void> {
  try {
    await judge.baseline(guard, signal);
  } catch (cause) {
    if (!(cause instanceof ProberError && cause.code === "precondition")) throw cause;
    throw new ProberError(
      "precondition",
      `The kills prove nothing, as the test stays red with the files restored. ${cause.message}`,
      "Make the test independent of what its earlier runs leave behind",
      { cause },
    );
  }
}

/**
 * Tries each edit of each plan by itself, and gives the sealed report. Throws a `precondition`
 * error, before any file is edited, unless every anchor matches once and every baseline is green.
 */
export async function runMutationPlans(
  plans: readonly PlanFile[],
  options: MutationOptions,
): Promise<MutationReport> {
  const { root, judge, policy, signal = new AbortController().signal } = options;
  // Taken first, so that no other run's mutant is read as an original or run as a baseline.
  const lease = await Lease.take(root);
  try {
    const proven: Proven[] = [];
    for (const guard of await anchorPlans(root, plans)) {
      options.onEvent?.({ type: "baseline", guard });
      const [baseline, baselineMs] = await timed(() => judge.baseline(guard, signal));
      proven.push({ guard, baseline, baselineMs });
    }
    const results: GuardResult[] = [];
    for (const each of proven) {
      const result = await tryGuard(each, lease, options);
      results.push(result);
      const verdicts = result.mutants.map(({ verdict }) => verdict);
      if (!verdicts.includes("killed") || verdicts.includes("not_run")) continue;
      options.onEvent?.({ type: "baseline", guard: each.guard });
      await requireGreenAgain(each.guard, judge, signal);
    }
    const versions = proven[0]?.baseline.versions ?? {};
    return await buildMutationReport(results, policy?.policy_hash ?? null, versions);
  } finally {
    lease.release();
  }
}

/** Throws a `precondition` error unless each plan's test exists and its anchors match once. */
export async function checkMutationPlans(
  plans: readonly PlanFile[],
  { root, judge }: Pick<MutationOptions, "root" | "judge">,
): Promise<Guard[]> {
  if (lstatOrNull(notePath(root))) throw await noteRefusal(root);
  const guards = await anchorPlans(root, plans);
  const lacking = await judge.lacking(guards);
  if (lacking.length === 0) return guards;
  throw misfit(
    lacking.map(({ file, testId }) => `${quote(file)}, test_id: no test matches ${quote(testId)}`),
  );
}
