import { ProberError } from "../document/error.ts";
import { digest } from "../document/seal.ts";
import { bounded } from "./baseline.ts";
import { auditedChange, judgePlan, timePlan } from "./change.ts";
import { describeEdit, type Fault } from "./faults/fault.ts";
import { planterFor, withFault } from "./planting.ts";
import { type Replay, runTrials, type Trial } from "./replay.ts";
import type { AuditedChange } from "./schema.ts";
import { newFailures } from "./score.ts";
import { EVERYTHING, runSuite } from "./suite.ts";
import type { Findings } from "./totals.ts";
import { establishTruth } from "./truth.ts";

/** A short name for a fault, the same wherever and whenever it is planted. */
export async function faultId({ path, start, end, text }: Fault): Promise<string> {
  return (await digest(JSON.stringify([path, start, end, text]))).slice(0, 10);
}

async function tryFault(replay: Replay, fault: Fault): Promise<AuditedChange> {
  const { copy, baseline, selector } = replay;
  const { path, place, kind } = fault;
  const suite = bounded(replay.suite, baseline);
  await copy.reset();
  return await withFault(copy.root, fault, async (original) => {
    const timed = await timePlan(() => selector.plan({ path }));
    const { failures, session } = await runSuite(suite, EVERYTHING);
    const truth = await establishTruth(suite, newFailures(failures, baseline.failures));
    const judged = await judgePlan(suite, timed.plan, truth, baseline.failures);
    const shown = describeEdit(original, fault, (text) => session.redactor.redact(text));
    return {
      ...auditedChange(timed, judged, baseline.durations),
      fault: { path, place, kind, ...shown },
    };
  });
}

/** Plants up to `count` faults in the copy, one at a time, and audits the plan for each. */
export async function replayFaults(replay: Replay, count: number, seed: number): Promise<Findings> {
  const { copy, baseline, selector, journal } = replay;
  await copy.reset();
  const planter = await planterFor(copy.root, copy.paths, baseline.usage, seed);
  const trials: Trial[] = [];
  while (trials.length < count) {
    const fault = planter.next();
    if (!fault) break;
    trials.push({ id: await faultId(fault), run: () => tryFault(replay, fault) });
  }
  if (trials.length === 0) {
    const hint = "Check that the root holds the project's code, and that git does not ignore it";
    throw new ProberError("precondition", "Cannot find a place to plant a fault", hint);
  }
  if (trials.some(({ id }) => !journal.get(id))) await selector.record();
  return await runTrials(replay, trials);
}
