import { leavesRoot, normalizePath } from "../changes/change_set.ts";
import { ProberError } from "../document/error.ts";
import { parseSealed } from "../document/parse.ts";
import { quote } from "../document/text.ts";
import { fileOf } from "../policy/test_ids.ts";
import { type Plan, PlanSchema } from "./schema.ts";

/**
 * Reads a plan's text and verifies its seal. Throws a `ProberError` that names the file: `seal` if
 * the plan was edited, and `input` if it is malformed, claims an authority or contradicts itself.
 */
export async function parsePlan(text: string, name = "the plan"): Promise<Plan> {
  return checkPlan(await parseSealed(PlanSchema, "plan_hash", text, name), name);
}

/** The plan, unless it says what no planner would. Anyone can seal, so a seal does not show this. */
export function checkPlan(plan: Plan, name: string): Plan {
  const fault = contradiction(plan);
  if (fault === undefined) return plan;
  const hint = "Make a fresh plan with `tevprober plan`";
  throw new ProberError("input", `Cannot use ${quote(name)}: ${fault}`, hint);
}

function contradiction(plan: Plan): string | undefined {
  const { mode, test_ids } = plan;
  if ((mode === "FULL" || mode === "HOLD") && test_ids.length > 0) {
    return `a ${mode} plan has no test_ids, and this one has`;
  }
  if (mode === "FOCUSED" && test_ids.length === 0) return "a FOCUSED plan needs test_ids";
  for (const field of ["changed_paths", "test_ids", "reasons"] as const) {
    if (plan[field].some((value, at, all) => at > 0 && all[at - 1]! >= value)) {
      return `its ${field} are not sorted and free of repeats`;
    }
  }
  const outside = test_ids.find((id) => id === "" || leavesRoot(normalizePath(fileOf(id))));
  return outside === undefined ? undefined : `the test id ${quote(outside)} is not inside the root`;
}
