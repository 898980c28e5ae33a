import { gatherChanges } from "../changes/gather.ts";
import { outputTest } from "../changes/left_out.ts";
import { ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";
import { paint, say } from "../io/terminal.ts";
import { hintsFor } from "../plan/causes.ts";
import { explainMode, headline } from "../plan/explain.ts";
import { makePlan } from "../plan/plan.ts";
import type { Plan } from "../plan/schema.ts";
import type { Flags, FlagValues } from "./command.ts";
import { POLICY_FLAG, type PolicyFile, readPolicy } from "./policy_file.ts";

/** The flags of every command that makes a plan. */
export const PLAN_FLAGS = {
  policy: POLICY_FLAG,
  "changed-path": { value: "PATH", repeats: true, help: "A changed path, from the root" },
  "changed-paths-from": {
    value: "FILE",
    help: "A list of changed paths, by lines or NUL-separated; - is standard input",
  },
  since: { value: "REF", help: "Add what git says changed since the merge base with REF" },
  campaign: { value: "ID", help: "Ask for one of the policy's exact campaigns" },
  full: { help: "Ask for the whole suite" },
  seed: {
    value: "N",
    number: { min: 0, whole: true },
    help: "The seed to seal (default: derived from the policy and the paths)",
  },
} as const satisfies Flags;

/** How a command wants its plan made. */
export interface PlanOptions {
  /** The files that the command's flags name as outputs, which are not changes. */
  readonly outputs?: readonly (string | undefined)[];
  /** Whether to compare with the default branch when no flag says what changed. */
  readonly defaultBranch?: boolean;
  /** The policy, where the command has read it already. */
  readonly policyFile?: PolicyFile;
}

/** Reads the policy and the changes, and plans. A plan made from git seals the tree. */
export async function planFromFlags(
  root: string,
  flags: FlagValues<typeof PLAN_FLAGS>,
  { outputs = [], defaultBranch = false, policyFile }: PlanOptions = {},
): Promise<Plan> {
  const { policy, policyPaths } = policyFile ?? await readPolicy(root, flags.policy);
  const overwritten = policyPaths.find(outputTest(root, outputs));
  if (overwritten !== undefined) {
    const message = `Cannot write to ${quote(overwritten)}: it is the policy`;
    throw new ProberError("usage", message, "Name another file");
  }
  const { "changed-path": paths, "changed-paths-from": listFile, campaign, full, seed } = flags;
  const request = { policy, policyPaths, campaign, full, seed };
  const sources = { paths, listFile, outputs };
  const declared = paths.length > 0 || listFile !== undefined;
  if (flags.since === undefined && (declared || !defaultBranch)) {
    return await makePlan({ ...request, changes: await gatherChanges(root, sources) });
  }
  // Declared paths need no git, so its code is loaded only here.
  const [{ defaultSince }, { readTree }, { sealTree }] = await Promise.all([
    import("../changes/since.ts"),
    import("../changes/tree.ts"),
    import("../changes/tree_seal.ts"),
  ]);
  const since = flags.since ?? await defaultSince(root);
  const tree = await readTree(root, outputs);
  const changes = await gatherChanges(root, { ...sources, since, tree });
  return await makePlan({ ...request, changes, tree: await sealTree(tree, changes) });
}

const MODE_COLOURS = { CAUSAL: "green", FOCUSED: "green", FULL: "yellow", HOLD: "red" } as const;

/** Tells the user a plan's mode, up to `limit` reasons for it, and what they can do about them. */
export function sayWhy(plan: Plan, limit = 5): void {
  const reasons = explainMode(plan);
  const more = reasons.length - limit;
  say(
    [
      `${paint(MODE_COLOURS[plan.mode], plan.mode)}  ${headline(plan)}`,
      ...reasons.slice(0, limit).map((reason) => `  ${reason}`),
      ...more > 0 ? [`  and ${more} more; \`tevprober explain\` lists them all`] : [],
      ...hintsFor(plan.causes).map((hint) => `${paint("cyan", "hint:")} ${hint}`),
    ].join("\n"),
  );
}
