import {
  changedPaths,
  type ChangeSet,
  mergeChanges,
  observedChanges,
} from "../changes/change_set.ts";
import type { TreeSeal } from "../changes/schema.ts";
import { ProberError } from "../document/error.ts";
import { NO_AUTHORITY } from "../document/fields.ts";
import { digest, seal } from "../document/seal.ts";
import { sortedSet } from "../document/sets.ts";
import { quote } from "../document/text.ts";
import type { Policy } from "../policy/policy.ts";
import { DEFAULT_POLICY_PATH } from "../policy/schema.ts";
import { reasonOf } from "./causes.ts";
import { decide, isAbsolutePath } from "./decide.ts";
import type { TraceAdvice } from "./from_trace.ts";
import type { Plan } from "./schema.ts";

/** The largest seed. Python's hash seed and NumPy's both stop here. */
export const MAX_SEED = 2 ** 32 - 1;

/** What a plan is made from. */
export interface PlanRequest {
  readonly policy: Policy;
  readonly changes: ChangeSet;
  /** The policy file's path from the root, and its target if it is a link. A change gives FULL. */
  readonly policyPaths?: readonly string[] | undefined;
  /** The id of an exact campaign. One is never chosen without being asked for. */
  readonly campaign?: string | undefined;
  /** Asks for the whole suite. */
  readonly full?: boolean | undefined;
  /** Seeds whatever is random in the run. The default comes from the policy and the paths. */
  readonly seed?: number | undefined;
  /** The tree that the changes were found in. */
  readonly tree?: TreeSeal | null | undefined;
  /** The trace for the policy's `from_trace` rules. What differs from it counts as changed too. */
  readonly trace?: TraceAdvice | undefined;
  /** Where there is a trace that cannot be used, why not. */
  readonly traceProblem?: string | undefined;
}

/** Decides what must be tested, and seals it. The same request gives the same bytes anywhere. */
export async function makePlan(request: PlanRequest): Promise<Plan> {
  const { policy, campaign, policyPaths = [DEFAULT_POLICY_PATH], full = false } = request;
  const { trace, traceProblem } = request;
  const changes = trace
    ? mergeChanges(request.changes, observedChanges(trace.changedPaths))
    : request.changes;
  const paths = changedPaths(changes).filter((path) => !isAbsolutePath(path));
  const seed = request.seed ?? await deriveSeed(policy, paths);
  checkRequest(paths, seed);
  const declaredCount = trace ? changedPaths(request.changes).length : paths.length;
  const decision = decide({
    policy,
    changes,
    paths,
    policyPaths,
    campaign,
    full,
    trace,
    traceProblem,
    declaredCount,
  });
  const { mode, causes = [] } = decision;
  const content: Omit<Plan, "plan_hash"> = {
    schema: "TEVPROBER_PROBE_PLAN_V1",
    mode,
    changed_paths: paths,
    test_ids: sortedSet(decision.test_ids ?? []),
    reasons: sortedSet(causes.map(reasonOf).concat(decision.reasons ?? [])),
    causes,
    campaign_id: campaign ?? null,
    default_test_ids: decision.default_test_ids ?? [],
    rules: decision.rules ?? [],
    covered_paths: decision.covered_paths ?? [],
    policy_id: policy.policy_id,
    policy_hash: policy.policy_hash,
    runner: policy.runner ?? {},
    seed,
    tree: mode === "HOLD" ? null : request.tree ?? null,
    trace: decision.trace ?? null,
    ...NO_AUTHORITY,
  };
  return await seal(content, "plan_hash");
}

async function deriveSeed(policy: Policy, paths: readonly string[]): Promise<number> {
  return parseInt((await digest(`${policy.policy_hash}\0${paths.join("\0")}`)).slice(0, 8), 16);
}

function checkRequest(paths: readonly string[], seed: number): void {
  if (!Number.isInteger(seed) || seed < 0 || seed > MAX_SEED) {
    const hint = `Give a whole number from 0 to ${MAX_SEED}`;
    throw new ProberError("usage", `Cannot use ${seed} as a seed`, hint);
  }
  const broken = paths.find((path) => !path.isWellFormed());
  if (broken !== undefined) {
    const message = `Cannot plan for ${quote(broken)}: it holds half of a surrogate pair`;
    throw new ProberError("input", message, "Give the path as Unicode text");
  }
}
