import { changeSetOf, observedChanges } from "../changes/change_set.ts";
import { hashDocument } from "../document/seal.ts";
import type { Policy } from "../policy/policy.ts";
import type { TraceAdvice } from "./from_trace.ts";
import { makePlan } from "./plan.ts";
import type { Plan } from "./schema.ts";

/** Plans again from what a plan says changed, and names the fields that come out differently. */
export async function replanDifferences(
  plan: Plan,
  policy: Policy,
  policyPaths: readonly string[],
  trace?: TraceAdvice,
): Promise<string[]> {
  const cause = (kind: string) => plan.causes.find((each) => each.kind === kind);
  const wasTraced = plan.campaign_id === null &&
    !["no_trace", "unusable_trace", "full_requested"].some(cause);
  const advice = wasTraced ? trace : undefined;
  // A plan does not say which paths were declared, and only their number matters.
  const found = new Set(cause("too_many_paths") ? [] : advice?.changedPaths);
  const escapes = plan.causes.filter(({ kind }) => kind === "path_outside_root");
  // A plan does not spell an absolute path, and any one stands in for it.
  const changes = escapes.length > 0
    ? changeSetOf(plan.changed_paths.concat(escapes.map(({ path }) => path ?? "/")))
    : observedChanges(plan.changed_paths.filter((path) => !found.has(path)));
  // The policy at hand may be a copy. Trusting the plan on where it lay can only widen.
  const claimed = plan.causes.filter(({ kind }) =>
    kind === "policy_changed" || kind === "campaign_changes_policy"
  );
  const again = await makePlan({
    policy,
    changes,
    policyPaths: policyPaths.concat(claimed.flatMap(({ path }) => path ?? [])),
    campaign: plan.campaign_id ?? undefined,
    full: cause("full_requested") !== undefined,
    trace: advice,
    traceProblem: cause("unusable_trace")?.detail,
    seed: plan.seed,
    tree: plan.tree,
  });
  const differences: string[] = [];
  for (const field of Object.keys(again) as (keyof Plan)[]) {
    // Only git knew the commits that a HOLD's cause names, and `reasons` holds the rest of it.
    if (field === "plan_hash" || field === "causes" && plan.mode === "HOLD") continue;
    if (await hashDocument([plan[field]]) !== await hashDocument([again[field]])) {
      differences.push(field);
    }
  }
  return differences;
}
