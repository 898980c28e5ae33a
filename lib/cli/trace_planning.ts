import { mergeChanges, observedChanges } from "../changes/change_set.ts";
import { type ChangeSources, gatherChanges } from "../changes/gather.ts";
import { readTree, type Tree } from "../changes/tree.ts";
import { sealTree } from "../changes/tree_seal.ts";
import { adviceOf, type TraceAdvice } from "../plan/from_trace.ts";
import { makePlan, type PlanRequest } from "../plan/plan.ts";
import type { Plan } from "../plan/schema.ts";
import type { Trace } from "../trace/format/model.ts";
import { observe } from "../trace/observe.ts";
import type { Selection } from "../trace/select/select.ts";
import { findTrace, traceFile } from "./trace_file.ts";

/** A plan, with what it was made from where a trace had a part in it. */
export interface Planned {
  readonly plan: Plan;
  readonly tree?: Tree;
  readonly trace?: Trace;
  readonly selection?: Selection | undefined;
}

/** The trace with the tree, or why there is no trace; see {@link findTrace}. */
export async function consultTrace(
  root: string,
  flag: string | undefined,
  outputs: readonly (string | undefined)[],
  takesAll = false,
): Promise<{ tree: Tree; trace: Trace; advice: TraceAdvice } | string> {
  const file = traceFile(root, flag);
  const reading = readTree(root, [...outputs, file]);
  // Without a trace the tree is not needed, and neither is whatever went wrong in reading it.
  reading.catch(() => {});
  const trace = await findTrace(file);
  if (typeof trace === "string") return trace;
  const tree = await reading;
  return { tree, trace, advice: adviceOf(await observe(trace, tree), takesAll) };
}

/** Plans with a trace: for the declared changes, and all that differs from the recorded tree. */
export async function planWithTrace(
  { tree, trace, advice }: Exclude<Awaited<ReturnType<typeof consultTrace>>, string>,
  request: Omit<PlanRequest, "changes">,
  sources: ChangeSources,
): Promise<Planned> {
  const changes = await gatherChanges(tree.root, { ...sources, tree });
  let selection: Selection | undefined;
  const plan = await makePlan({
    ...request,
    changes,
    trace: { ...advice, select: (paths) => selection = advice.select(paths) },
    tree: await sealTree(tree, mergeChanges(changes, observedChanges(advice.changedPaths))),
  });
  return { plan, tree, trace, selection };
}
