import { checkTree } from "../changes/tree_seal.ts";
import { ProberError } from "../document/error.ts";
import { verifySeal } from "../document/seal.ts";
import type { Plan } from "../plan/schema.ts";
import { checkPassthrough } from "../run/arguments.ts";
import { EnvironmentCheck } from "../run/environment_check.ts";
import type { SessionOptions, SessionRequest } from "../run/request.ts";
import { isEmpty, type Selection, selectionOf } from "../run/selection.ts";
import { runSession, type Session, sessionWithoutTests } from "../run/session.ts";
import { judge } from "../run/verdict.ts";
import { buildReport, type Run } from "./build.ts";
import type { Report } from "./schema.ts";

/** A run, and whether it stopped because the plan's trace is from another environment. */
export type CheckedRun = Run & { readonly otherEnvironment?: true };

/** How to run a plan. */
export interface RunOptions extends SessionOptions {
  /** Lets a FULL plan run the whole suite. */
  readonly allowFull?: boolean;
  /** Files that the caller reads or writes, which do not make the tree stale. */
  readonly outputs?: readonly (string | undefined)[];
  /** The caller made the plan from this tree just now, so it is not read again. */
  readonly fresh?: boolean;
  /** Runs this in place of all that the plan selects, as a shard does. */
  readonly selection?: Selection | undefined;
}

/** Why a plan's mode does not let it run, if it does not. */
export function refusalOf(plan: Plan, allowFull: boolean): ProberError | undefined {
  const refusal = (why: string, hint: string) =>
    new ProberError("precondition", `Nothing ran: the plan is ${why}`, hint);
  if (plan.mode === "HOLD") return refusal("HOLD", "Remove its cause, and plan again");
  if (plan.mode !== "FULL" || allowFull) return undefined;
  return refusal("FULL, so only the whole suite will do", "Run it with --allow-full");
}

async function treeCheck(plan: Plan, options: RunOptions): Promise<Report["tree_check"]> {
  if (plan.tree === null) return "none";
  const usedGit = options.fresh
    ? plan.tree.tree_hash !== null
    : (await checkTree(options.root, plan.tree, options.outputs ?? [])).usedGit;
  return usedGit ? "tree" : "changed_files";
}

/** Verifies a plan's seal, mode and tree, and gives the request that runs it. */
export async function admitPlan(
  plan: Plan,
  options: RunOptions,
): Promise<Pick<Run, "request" | "treeCheck">> {
  await verifySeal(plan, "plan_hash", "the plan");
  const refusal = refusalOf(plan, options.allowFull ?? false);
  if (refusal) throw refusal;
  checkPassthrough(options.passthrough ?? [], options.interactive ?? false);
  const checked = await treeCheck(plan, options);
  const request: SessionRequest = {
    ...options,
    selection: options.selection ?? selectionOf(plan),
    settings: plan.runner,
    seed: plan.seed,
    changedPaths: plan.changed_paths,
  };
  return { request, treeCheck: checked };
}

function start(request: SessionRequest): Promise<Session> {
  if ((request.jobs ?? 1) === 1) return runSession(request);
  return import("../run/jobs.ts").then(({ runJobs }) => runJobs(request));
}

/** {@link runPlan} up to the verdict, for a caller that needs the events or amends the verdict. */
export async function executePlan(plan: Plan, options: RunOptions): Promise<CheckedRun> {
  const { request, treeCheck } = await admitPlan(plan, options);
  if (plan.trace === null) {
    const session = isEmpty(request.selection) ? sessionWithoutTests() : await start(request);
    return { plan, request, session, verdict: judge(request.selection, session), treeCheck };
  }
  // A trace holds only for the environment it was recorded in, and only pytest can show that.
  const check = new EnvironmentCheck(request, plan.trace.environment);
  const session = await start(check.request);
  const checked = await check.amend(judge(request.selection, session), session);
  return { plan, request, session, treeCheck, ...checked };
}

/**
 * Verifies a plan's seal and tree, runs exactly its tests, and gives the sealed report.
 * Throws a {@link ProberError} if it refuses to start; whatever goes wrong later is in the report.
 */
export async function runPlan(plan: Plan, options: RunOptions): Promise<Report> {
  return await buildReport(await executePlan(plan, options));
}
