import { timePlan } from "../audit/change.ts";
import { auditCurrent, auditShadow } from "../audit/current.ts";
import type { AuditedChange } from "../audit/schema.ts";
import type { Suite } from "../audit/suite.ts";
import type { Outputs } from "../changes/left_out.ts";
import { listFiles } from "../changes/tree.ts";
import { checkTree } from "../changes/tree_seal.ts";
import { walkFiles } from "../changes/walk.ts";
import { readText } from "../io/read.ts";
import type { Plan } from "../plan/schema.ts";
import { fileOf } from "../policy/test_ids.ts";
import { refusalOf } from "../report/run_plan.ts";
import type { FlagValues } from "./command.ts";
import { type PLAN_FLAGS, planFromFlags, sayWhy } from "./planning.ts";
import { OutputEcho } from "./run_display.ts";
import { readPlan } from "./sharding.ts";

const JUNIT_LIMIT = 256 * 1024 * 1024;

/** An audit of one change: the one that a plan or the flags name. */
export interface ChangeRequest {
  readonly flags: FlagValues<typeof PLAN_FLAGS>;
  readonly planFile: string | undefined;
  /** A full run that was made earlier. Without one, everything is run now. */
  readonly junitFiles: readonly string[];
  readonly suite: Suite;
  readonly outputs: Outputs;
}

async function readFullRun(root: string, names: readonly string[], plan: Plan) {
  const { readJunit } = await import("../audit/junit.ts");
  const options = { what: "the JUnit XML", maxBytes: JUNIT_LIMIT };
  const files = await Promise.all(
    names.map(async (name) => ({ name, text: await readText(name, options) })),
  );
  const traced = plan.trace?.test_ids.map(fileOf) ?? [];
  return readJunit(files, [...new Set([...await listFiles(root), ...walkFiles(root), ...traced])]);
}

/** Holds one plan against a run of everything. */
export async function auditChange(request: ChangeRequest): Promise<[AuditedChange, Plan]> {
  const { flags, planFile, junitFiles, suite } = request;
  const outputs = [...request.outputs, planFile, ...junitFiles];
  const timed = planFile === undefined
    ? await timePlan(() => planFromFlags(suite.root, flags, { outputs, defaultBranch: true }))
    : { plan: await readPlan(planFile), ms: 0 };
  const { plan } = timed;
  sayWhy(plan);
  const refusal = refusalOf(plan, true);
  if (refusal) throw refusal;
  if (junitFiles.length > 0) {
    return [auditShadow(timed, await readFullRun(suite.root, junitFiles, plan)), plan];
  }
  if (planFile !== undefined && plan.tree) await checkTree(suite.root, plan.tree, outputs);
  const echo = new OutputEcho();
  const sealed = { settings: plan.runner, seed: plan.seed, changedPaths: plan.changed_paths };
  try {
    return [await auditCurrent(timed, { ...suite, ...sealed, onOutput: echo.write }), plan];
  } finally {
    echo.end();
  }
}
