import { describeCause } from "../plan/causes.ts";
import type { Plan } from "../plan/schema.ts";
import { quote } from "../document/text.ts";
import { isEmpty, selectionOf } from "../run/selection.ts";
import { STEPS } from "../trace/steps.ts";
import type { AuditedChange } from "./schema.ts";
import {
  brokenImports,
  type Durations,
  type Failures,
  isRed,
  newFailures,
  shareOf,
} from "./score.ts";
import { runSuite, type Suite } from "./suite.ts";
import { type Judged, judgeSelection, type Truth } from "./truth.ts";

/** A plan, and how long it took to make. */
export interface TimedPlan {
  readonly plan: Plan;
  readonly ms: number;
}

/** Makes a plan and times it. */
export async function timePlan(make: () => Promise<Plan>): Promise<TimedPlan> {
  const start = performance.now();
  return { plan: await make(), ms: Math.round(performance.now() - start) };
}

/** Finds a plan's misses in a suite that is still changed. `before` failed without the change. */
export function judgePlan(
  suite: Suite,
  plan: Plan,
  truth: Truth,
  before: Failures,
): Promise<Judged> {
  const selection = selectionOf(plan);
  return judgeSelection(suite, selection, truth, async () => {
    if (plan.trace === null && isEmpty(selection)) return false;
    return isRed(newFailures((await runSuite(suite, selection)).failures, before));
  });
}

function widenedBy(plan: Plan, durations: Durations): AuditedChange["widened_by"] {
  if (plan.mode !== "CAUSAL") {
    return plan.causes.flatMap((cause) =>
      cause.path === undefined ? [] : [{ path: cause.path, reason: describeCause(cause) }]
    );
  }
  const ruled = plan.rules.filter(({ test_ids }) => test_ids.length > 0).map((rule) => ({
    path: rule.path,
    reason: `It matches the rule ${quote(rule.rule_id)}`,
    count: shareOf({ named: rule.test_ids }, durations).selected_count,
  }));
  const traced = (plan.trace?.changes ?? []).map(({ path, step, test_count }) => (
    { path, reason: `A change reaches ${STEPS[step]}`, count: test_count }
  ));
  return [...ruled, ...traced].filter(({ count }) => count > 0).sort((a, b) => b.count - a.count)
    .slice(0, 1).map(({ path, reason }) => ({ path, reason }));
}

/** One change's entry in an audit. */
export function auditedChange(
  { plan, ms }: TimedPlan,
  { failures, flaky, missed }: Judged,
  durations: Durations,
): AuditedChange {
  return {
    fault: null,
    commit: null,
    changed_paths: plan.changed_paths,
    mode: plan.mode,
    widened_by: widenedBy(plan, durations),
    failed_count: failures.tests.length + brokenImports(failures).length,
    missed_test_ids: [...missed],
    flaky_test_ids: [...flaky],
    ...shareOf(selectionOf(plan), durations),
    plan_ms: ms,
  };
}
