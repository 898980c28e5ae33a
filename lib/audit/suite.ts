import { ProberError } from "../document/error.ts";
import { sortedSet } from "../document/sets.ts";
import { printable } from "../document/text.ts";
import { eventOf } from "../run/events.ts";
import { observe } from "../run/observe.ts";
import type { SessionRequest } from "../run/request.ts";
import { isFailure, type TestResult } from "../run/results.ts";
import type { Selection } from "../run/selection.ts";
import { runSession, type Session } from "../run/session.ts";
import { sessionFault } from "../run/verdict.ts";
import type { Durations, Failures } from "./score.ts";

/** How to run a project's tests, whichever are selected. */
export type Suite = Omit<SessionRequest, "selection">;

/** What one run of some tests showed. */
export interface SuiteRun {
  readonly failures: Failures;
  readonly durations: Durations;
  readonly session: Session;
}

/** The selection of every test. */
export const EVERYTHING: Selection = { whole: true };

const SHOWN_LINES = 15;

/** Throws if the user has asked to stop, so that a cut-off run is never taken for a result. */
export function checkInterrupt(signal: AbortSignal | undefined): void {
  if (!signal?.aborted) return;
  const hint = "Run the same command again; --faults and --commits go on where they stopped";
  throw new ProberError("tool", "The audit was interrupted", hint);
}

function failedIds(results: readonly TestResult[]): string[] {
  return results.filter(({ outcome }) => isFailure(outcome)).map(({ test_id }) => test_id);
}

/** Runs tests. The one that is running at the time limit counts as failed. */
export async function runSuite(suite: Suite, selection: Selection): Promise<SuiteRun> {
  const session = await runSession({ ...suite, selection });
  checkInterrupt(suite.signal);
  const { ending, events } = session;
  if (ending.kind === "unstarted") {
    throw new ProberError("tool", ending.problem.message, ending.problem.hint);
  }
  const { results, collectors = [] } = observe(events, false);
  const tests = sortedSet(failedIds(results));
  const broken = sortedSet(failedIds(collectors));
  // 3 and 4 are pytest's internal and usage errors. 1 alone is a plugin's verdict, not a test's.
  const died = sessionFault(session) !== undefined ||
    [3, 4].includes(eventOf(events, "finished")?.code ?? 3);
  return {
    failures: { tests, collectors: broken, session: died && tests.length + broken.length === 0 },
    durations: Object.fromEntries(results.map((each) => [each.test_id, each.duration_ms])),
    session,
  };
}

/** Why a run of everything cannot stand for the whole suite, if it cannot. */
export function incompleteness(
  { session, durations, failures }: SuiteRun,
): ProberError | undefined {
  const collected = new Set(eventOf(session.events, "collected")?.ids).size;
  const ran = Object.keys(durations).length;
  const hint = "Make the whole suite run under `tevprober test --full` first";
  const problem = sessionFault(session) ??
    (ran < collected
      ? { message: `pytest stopped after ${ran} of ${collected} tests`, hint }
      : null) ??
    (ran + failures.collectors.length === 0 ? { message: "The suite holds no test", hint } : null);
  if (!problem) return undefined;
  const lines = session.output.text.split("\n").filter(Boolean).slice(-SHOWN_LINES);
  const message = [problem.message, ...lines.map((line) => `  ${printable(line)}`)].join("\n");
  return new ProberError("tool", message, problem.hint);
}
