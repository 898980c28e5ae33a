import type { Selection } from "../run/selection.ts";
import {
  brokenImports,
  certain,
  type Failures,
  isRed,
  leftOut,
  meetsFailure,
  newFailures,
  sharedFailures,
} from "./score.ts";
import { EVERYTHING, runSuite, type Suite } from "./suite.ts";

/** What a change does to the whole suite. */
export interface Truth {
  /** What fails with the change, and did not before it. */
  readonly failures: Failures;
  /** Tests that failed once, and passed when they were run again. */
  readonly flaky: readonly string[];
}

/** How many failures are run again to show that a change breaks something. */
const SAMPLE = 10;

/**
 * The truth without those of `doubted` that do not fail again. A test that passes on its own may
 * depend on what ran before it, so the whole suite has the last word.
 */
async function confirm(suite: Suite, truth: Truth, doubted: readonly string[]): Promise<Truth> {
  if (doubted.length > 0) {
    const alone = new Set((await runSuite(suite, { exact: doubted })).failures.tests);
    if (doubted.every((id) => alone.has(id))) return truth;
  }
  const again = (await runSuite(suite, EVERYTHING)).failures;
  const flaky = [...truth.flaky, ...newFailures(truth.failures, again).tests].sort();
  return { failures: sharedFailures(truth.failures, again), flaky };
}

/** The truth, given what a full run broke. Some of the failures are seen to repeat. */
export async function establishTruth(suite: Suite, failures: Failures): Promise<Truth> {
  const truth = { failures, flaky: [] };
  return isRed(failures) ? await confirm(suite, truth, failures.tests.slice(0, SAMPLE)) : truth;
}

/** The truth after a selection was held against it. */
export interface Judged extends Truth {
  /** Failing tests that were left out; or, if the selection passes, what fails to import. */
  readonly missed: readonly string[];
}

/** Whether the run of a selection fails. It is asked only where the truth does not tell. */
export type RunsRed = () => Promise<boolean>;

/** Finds a selection's misses in a suite that is still changed. Each one is seen to repeat. */
export async function judgeSelection(
  suite: Suite,
  selection: Selection,
  found: Truth,
  runsRed: RunsRed,
): Promise<Judged> {
  const doubted = leftOut(selection, found.failures.tests);
  const truth = doubted.length > 0 ? await confirm(suite, found, doubted) : found;
  const missed = leftOut(selection, truth.failures.tests);
  const imports = brokenImports(truth.failures);
  const passes = imports.length > 0 && !meetsFailure(certain(selection), truth.failures) &&
    !await runsRed();
  return { ...truth, missed: passes ? [...imports, ...missed] : missed };
}
