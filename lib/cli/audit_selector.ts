import type { ProjectCopy } from "../audit/copy.ts";
import type { Selector } from "../audit/replay.ts";
import type { Suite } from "../audit/suite.ts";
import { join } from "../io/path.ts";
import { executePlan, type RunOptions } from "../report/run_plan.ts";
import { NO_PLAN_FLAGS, planFor, planFromFlags } from "./planning.ts";
import type { PolicyFile } from "./policy_file.ts";
import { record } from "./recording.ts";

/** Plans in a copy as `plan` would, from the `given` trace or else from one recorded there. */
export function selectorIn(
  copy: ProjectCopy,
  suite: Suite,
  policyFile: PolicyFile,
  given: string | undefined,
): Selector {
  const { root } = copy;
  const file = given ?? join(copy.folder, "audit.trace");
  const flags = { ...NO_PLAN_FLAGS, trace: file };
  const recordOnce = async (full: boolean) => {
    const { plan, tree, trace } = await planFor(root, { ...flags, full }, {
      policyFile,
      recording: true,
    });
    const earlier = plan.trace === null ? undefined : trace;
    const run = (options: Partial<RunOptions>) =>
      executePlan(plan, {
        ...suite,
        fresh: true,
        ...options,
        env: { ...suite.env, ...options.env },
      });
    return await record({ root, plan, tree, earlier, file, run });
  };
  return {
    async record() {
      if (given !== undefined || !policyFile.policy.rules.some((rule) => rule.from_trace)) return;
      let recorded = await recordOnce(false);
      if (recorded.run.otherEnvironment) recorded = await recordOnce(true);
      if (recorded.refusal) throw recorded.refusal;
    },
    plan(change) {
      const named = "path" in change ? { "changed-path": [change.path] } : change;
      return planFromFlags(root, { ...flags, ...named }, { policyFile });
    },
  };
}
