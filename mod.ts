/**
 * Decides which pytest tests a change needs, from a policy that the project owns, and seals the
 * answer as a plan. Planning is pure: it takes text and data, and needs no permission. Only
 * `runPlan` and `shardPlan` touch files or start pytest. `deno run` on this module starts the
 * command line.
 *
 * ```ts
 * import { assertEquals, assertRejects } from "@std/assert";
 * import { changeSetOf, makePlan, parsePlan, parsePolicy, ProberError } from "@tev/tevprober";
 *
 * const policy = await parsePolicy(`{
 *   "schema": "TEVPROBER_REPOSITORY_POLICY_V1",
 *   "policy_id": "shop",
 *   "version": "1",
 *   "max_changed_paths": 64,
 *   "default_test_ids": [],
 *   "authority_patterns": ["pyproject.toml"],
 *   "rules": [
 *     { "rule_id": "cart", "include": ["cart/"], "test_ids": ["tests/cart"], "reasons": ["cart"] }
 *   ],
 *   "exact_campaigns": [],
 *   "metadata": {},
 *   "authority": {
 *     "formal_proof": false, "execution_policy": false, "release": false,
 *     "promotion": false, "merge": false, "consumer_refactor": false
 *   }
 * }`);
 *
 * const plan = await makePlan({ policy, changes: changeSetOf(["cart/total.py"]) });
 * assertEquals([plan.mode, plan.test_ids], ["CAUSAL", ["tests/cart"]]);
 *
 * // What no rule covers is never "nothing to run".
 * const unknown = await makePlan({ policy, changes: changeSetOf(["tools/gen.py"]) });
 * assertEquals([unknown.mode, unknown.reasons], ["FULL", ["uncovered_path:tools/gen.py"]]);
 *
 * // A plan survives being saved, and an edit to it does not.
 * assertEquals(await parsePlan(JSON.stringify(plan)), plan);
 * await assertRejects(() => parsePlan(JSON.stringify({ ...plan, test_ids: [] })), ProberError);
 * ```
 *
 * An expected failure is a `ProberError`, with a stable `code` and a remedy in `hint`:
 *
 * ```ts
 * import { assertEquals, assertRejects } from "@std/assert";
 * import { parsePolicy, ProberError } from "@tev/tevprober";
 *
 * const error = await assertRejects(() => parsePolicy("{ 'rules': [] }"), ProberError, "line 1");
 * assertEquals([error.code, error.exitCode], ["input", 2]);
 * ```
 *
 * @module
 */

export {
  type ChangeSet,
  changeSetOf,
  type Comparison,
  mergeChanges,
  observedChanges,
} from "./lib/changes/change_set.ts";
export { type ErrorCode, EXIT, type ExitCode, ProberError } from "./lib/document/error.ts";
export { NO_AUTHORITY } from "./lib/document/fields.ts";
export { hashDocument } from "./lib/document/seal.ts";
export type { Cause, Mode } from "./lib/plan/causes.ts";
export { explainMode, explainSubject } from "./lib/plan/explain.ts";
export { parsePlan } from "./lib/plan/parse.ts";
export { makePlan, type PlanRequest } from "./lib/plan/plan.ts";
export type { Plan } from "./lib/plan/schema.ts";
export { parsePolicy, type Policy, type Rule } from "./lib/policy/policy.ts";
export type { Campaign } from "./lib/policy/schema.ts";
export { parseReport } from "./lib/report/parse.ts";
export { type RunOptions, runPlan } from "./lib/report/run_plan.ts";
export type { Report } from "./lib/report/schema.ts";
export { type Manifest, parseManifest, shardSelection } from "./lib/shards/manifest.ts";
export { mergeReports, type NamedReport } from "./lib/shards/merge.ts";
export { type Sharded, shardPlan } from "./lib/shards/shard_plan.ts";
export { VERSION } from "./lib/version.ts";

// `deno run` on the package starts the command line, and an import of it never does.
if (import.meta.main) Deno.exit(await (await import("./lib/cli/main.ts")).main(Deno.args));
