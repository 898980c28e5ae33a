import type { Plan } from "../plan/schema.ts";
import { reconcile } from "../run/reconcile.ts";
import { type Selection, selectionOf } from "../run/selection.ts";

function selectsAny(selection: Selection, ids: readonly string[]): boolean {
  const results = ids.map((test_id) => ({ test_id, outcome: "passed" as const, duration_ms: 0 }));
  return reconcile(selection, { collected: ids, results }).unexpected_test_ids.length < ids.length;
}

/** Whether running a plan would run any of `ids`. Those in `filtered` run only if they are named. */
export function wouldRunAny(
  plan: Plan,
  ids: readonly string[],
  filtered: readonly string[],
): boolean {
  if (plan.mode === "HOLD") return false;
  const selection = selectionOf(plan);
  const dropped = new Set(filtered);
  const named = selection.named?.filter((id) => id.includes("::")) ?? [];
  return selectsAny({ named }, ids) || selectsAny(selection, ids.filter((id) => !dropped.has(id)));
}
