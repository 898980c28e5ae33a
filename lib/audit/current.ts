import { selectionOf } from "../run/selection.ts";
import { auditedChange, judgePlan, type TimedPlan } from "./change.ts";
import type { AuditedChange } from "./schema.ts";
import {
  brokenImports,
  type Durations,
  type Failures,
  leftOut,
  meetsFailure,
  NO_FAILURES,
} from "./score.ts";
import { EVERYTHING, incompleteness, runSuite, type Suite } from "./suite.ts";

/** Runs everything in the project itself, and finds the failures that a plan leaves out. */
export async function auditCurrent(timed: TimedPlan, suite: Suite): Promise<AuditedChange> {
  const run = await runSuite(suite, EVERYTHING);
  const fault = incompleteness(run);
  if (fault) throw fault;
  const quiet = { ...suite, onOutput: () => {} };
  const truth = { failures: run.failures, flaky: [] };
  return auditedChange(
    timed,
    await judgePlan(quiet, timed.plan, truth, NO_FAILURES),
    run.durations,
  );
}

/** Holds a plan against a run of everything that was made elsewhere. Nothing runs. */
export function auditShadow(
  timed: TimedPlan,
  { failures, durations }: { failures: Failures; durations: Durations },
): AuditedChange {
  const selection = selectionOf(timed.plan);
  const imports = meetsFailure(selection, failures) ? [] : brokenImports(failures);
  const missed = [...imports, ...leftOut(selection, failures.tests)];
  return auditedChange(timed, { failures, flaky: [], missed }, durations);
}
