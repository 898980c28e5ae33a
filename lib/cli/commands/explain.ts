import { normalizePath } from "../../changes/change_set.ts";
import { pathFromRoot } from "../../changes/left_out.ts";
import { EXIT, ProberError } from "../../document/error.ts";
import { DOCUMENT_LIMITS } from "../../document/parse.ts";
import { isAbsolute, join, resolve } from "../../io/path.ts";
import { lstatOrNull, readText } from "../../io/read.ts";
import { say } from "../../io/terminal.ts";
import { explainSubject } from "../../plan/explain.ts";
import { explainTraced } from "../../plan/explain_trace.ts";
import { parsePlan } from "../../plan/parse.ts";
import type { Policy } from "../../policy/policy.ts";
import { defineCommand, type FlagValues } from "../command.ts";
import { PLAN_FLAGS, planFor, sayWhy } from "../planning.ts";
import { readPolicy } from "../policy_file.ts";
import type { Planned } from "../trace_planning.ts";

const FLAGS = {
  ...PLAN_FLAGS,
  plan: { value: "FILE", help: "Explain this saved plan instead of making one" },
} as const;

async function findPlan(
  root: string,
  flags: FlagValues<typeof FLAGS>,
): Promise<Planned & { policy?: Policy }> {
  if (flags.plan === undefined) {
    const policyFile = await readPolicy(root, flags.policy);
    const planned = await planFor(root, flags, { defaultBranch: true, policyFile });
    return { ...planned, policy: policyFile.policy };
  }
  const clash = (Object.keys(PLAN_FLAGS) as (keyof typeof PLAN_FLAGS)[])
    .find((name) => [flags[name]].flat().some((value) => value !== undefined && value !== false));
  if (clash !== undefined) {
    const message = `Cannot use --${clash} with --plan: a saved plan is already decided`;
    throw new ProberError("usage", message, "Leave out one of the two");
  }
  const text = await readText(flags.plan, { what: "the plan", maxBytes: DOCUMENT_LIMITS.sealed });
  return { plan: await parsePlan(text, flags.plan) };
}

/** A path from the root. One that names a file only from the current folder is taken from there. */
function subjectPath(root: string, path: string): string {
  const isFromHere = isAbsolute(path) || !lstatOrNull(join(root, path)) && lstatOrNull(path);
  return isFromHere ? pathFromRoot(root, resolve(path)) || "." : normalizePath(path);
}

export default defineCommand({
  description: "Say why a plan has its mode, why a test is in or out, or what a path selects. " +
    "Without flags, it explains what `tevprober test` would run.",
  flags: FLAGS,
  operands: { name: "TEST_OR_PATH", min: 0, max: 1 },
  examples: [
    { command: "tevprober explain", does: "List every reason for the current plan" },
    {
      command: "tevprober explain tests/test_cart.py::test_total",
      does: "Say why one test is in or out",
    },
    {
      command: "tevprober explain --plan probe-plan.json src/cart.py",
      does: "Say what one path did to a saved plan",
    },
  ],
  async run({ root, flags, operands: [subject] }) {
    const { plan, policy, trace, selection } = await findPlan(root, flags);
    sayWhy(plan, subject === undefined ? Infinity : undefined);
    if (subject === undefined) return EXIT.done;
    const [path = "", ...names] = subject.split("::");
    const asked = [subjectPath(root, path), ...names].join("::");
    const traced = plan.trace && trace && selection ? explainTraced(trace, selection, asked) : [];
    // Where the trace has the whole answer, the rules have nothing to add.
    const isNamed = plan.test_ids.length > (plan.trace?.test_ids.length ?? 0);
    const needsRules = traced.length === 0 || isNamed || plan.changed_paths.includes(asked);
    say(["", ...traced, ...needsRules ? explainSubject(plan, asked, policy) : []].join("\n"));
    return EXIT.done;
  },
});
