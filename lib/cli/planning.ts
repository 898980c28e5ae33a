import { gatherChanges } from "../changes/gather.ts";
import { outputTest } from "../changes/left_out.ts";
import { ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";
import { paint, say } from "../io/terminal.ts";
import { hintsFor } from "../plan/causes.ts";
import { explainMode, headline } from "../plan/explain.ts";
import { makePlan, type PlanRequest } from "../plan/plan.ts";
import type { Plan } from "../plan/schema.ts";
import type { RunnerSettings } from "../policy/runner_settings.ts";
import type { Flags, FlagValues } from "./command.ts";
import { POLICY_FLAG, type PolicyFile, readPolicy } from "./policy_file.ts";
import type { Planned } from "./trace_planning.ts";

/** The flags of every command that makes a plan. */
export const PLAN_FLAGS = {
  policy: POLICY_FLAG,
  "changed-path": { value: "PATH", repeats: true, help: "A changed path, from the root" },
  "changed-paths-from": {
    value: "FILE",
    help: "A list of changed paths, by lines or NUL-separated; - is standard input",
  },
  since: { value: "REF", help: "Add what git says changed since the merge base with REF" },
  trace: { value: "FILE", help: "The trace to use (default: .tevprober/default.trace)" },
  campaign: { value: "ID", help: "Ask for one of the policy's exact campaigns" },
  full: { help: "Ask for the whole suite" },
  seed: {
    value: "N",
    number: { min: 0, whole: true },
    help: "The seed to seal (default: derived from the policy and the paths)",
  },
} as const satisfies Flags;

/** The values of those flags when none is given. */
export const NO_PLAN_FLAGS: FlagValues<typeof PLAN_FLAGS> = {
  policy: undefined,
  "changed-path": [],
  "changed-paths-from": undefined,
  since: undefined,
  trace: undefined,
  campaign: undefined,
  full: false,
  seed: undefined,
};

/** How a command wants its plan made. */
export interface PlanOptions {
  /** The files that the command's flags name as outputs, which are not changes. */
  readonly outputs?: readonly (string | undefined)[];
  /** Whether to compare with the default branch when no flag says what changed. */
  readonly defaultBranch?: boolean;
  /** The policy, where the command has read it already. */
  readonly policyFile?: PolicyFile;
  /** Whether the plan is for recording again, which must cover changes that no trace rule does. */
  readonly recording?: boolean;
  /** Called once the policy is read, before the slow part, if a trace is to be consulted. */
  readonly onTraced?: (settings: RunnerSettings) => void;
}

/** Reads the policy, the changes and any trace, and plans. Git or a trace has the tree sealed. */
export async function planFor(
  root: string,
  flags: FlagValues<typeof PLAN_FLAGS>,
  { outputs = [], defaultBranch = false, policyFile, recording = false, onTraced }: PlanOptions =
    {},
): Promise<Planned> {
  const { policy, policyPaths } = policyFile ?? await readPolicy(root, flags.policy);
  const overwritten = policyPaths.find(outputTest(root, outputs));
  if (overwritten !== undefined) {
    const message = `Cannot write to ${quote(overwritten)}: it is the policy`;
    throw new ProberError("usage", message, "Name another file");
  }
  const { "changed-path": paths, "changed-paths-from": listFile, campaign, full, seed } = flags;
  const sources = { paths, listFile, since: flags.since, outputs: [...outputs, flags.trace] };
  const traced = campaign === undefined && policy.rules.some((rule) => rule.from_trace);
  let request: Omit<PlanRequest, "changes"> = { policy, policyPaths, campaign, full, seed };
  if (traced && !full) {
    onTraced?.(policy.runner ?? {});
    const { consultTrace, planWithTrace } = await import("./trace_planning.ts");
    const found = await consultTrace(root, flags.trace, outputs, recording);
    if (typeof found !== "string") return await planWithTrace(found, request, sources);
    request = { ...request, traceProblem: found };
  }
  const declared = paths.length > 0 || listFile !== undefined;
  // With a trace rule, no change named means all that differs from the trace, not from a branch.
  if (flags.since === undefined && (declared || !defaultBranch || traced) && !(traced && full)) {
    return { plan: await makePlan({ ...request, changes: await gatherChanges(root, sources) }) };
  }
  // Declared paths need no git, so its code is loaded only here.
  const [{ defaultSince }, { readTree }, { sealTree }] = await Promise.all([
    import("../changes/since.ts"),
    import("../changes/tree.ts"),
    import("../changes/tree_seal.ts"),
  ]);
  const since = flags.since ?? (traced ? undefined : await defaultSince(root));
  const tree = await readTree(root, sources.outputs);
  const changes = await gatherChanges(root, { ...sources, since, tree });
  return { plan: await makePlan({ ...request, changes, tree: await sealTree(tree, changes) }) };
}

/** The plan alone of {@link planFor}. */
export async function planFromFlags(...request: Parameters<typeof planFor>): Promise<Plan> {
  return (await planFor(...request)).plan;
}

const MODE_COLOURS = { CAUSAL: "green", FOCUSED: "green", FULL: "yellow", HOLD: "red" } as const;

/** Tells the user a plan's mode, up to `limit` reasons for it, and what they can do about them. */
export function sayWhy(plan: Plan, limit = 5, withHints = true): void {
  const reasons = explainMode(plan);
  const more = reasons.length - limit;
  say(
    [
      `${paint(MODE_COLOURS[plan.mode], plan.mode)}  ${headline(plan)}`,
      ...reasons.slice(0, limit).map((reason) => `  ${reason}`),
      ...more > 0 ? [`  and ${more} more; \`tevprober explain\` lists them all`] : [],
      ...hintsFor(withHints ? plan.causes : []).map((hint) => `${paint("cyan", "hint:")} ${hint}`),
    ].join("\n"),
  );
}
