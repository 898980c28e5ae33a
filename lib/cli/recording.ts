import { readTree, type Tree } from "../changes/tree.ts";
import { ProberError } from "../document/error.ts";
import { plural, printable, quote } from "../document/text.ts";
import { clearProgress, paint, say, showProgress } from "../io/terminal.ts";
import type { Plan } from "../plan/schema.ts";
import { Recording, type Tracing } from "../record/recording.ts";
import type { CheckedRun as Run, RunOptions } from "../report/run_plan.ts";
import { describingEnvironment } from "../run/environment_check.ts";
import { eventOf } from "../run/events.ts";
import { sessionFault } from "../run/verdict.ts";
import { ALWAYS, type Trace, type TraceContent } from "../trace/format/model.ts";
import { writeTrace } from "./trace_file.ts";

/** What to record, and how to run it. */
export interface RecordRequest {
  readonly root: string;
  /** FULL, or the plan that `earlier` gave for all that has changed since it was recorded. */
  readonly plan: Plan;
  readonly earlier?: Trace | undefined;
  /** The tree that the plan was made for, where it has been read already. */
  readonly tree?: Tree | undefined;
  /** The file for the trace, and the other files that the command writes. */
  readonly file: string;
  readonly outputs?: readonly (string | undefined)[];
  /** Runs the plan once with these options on top of its own, as `executePlan` does. */
  run(options: Partial<RunOptions>): Promise<Run>;
}

/** The run whose verdict counts, and what became of the trace. */
export interface Recorded {
  readonly run: Run;
  readonly written?: { readonly content: TraceContent; readonly bytes: number };
  readonly refusal?: ProberError;
}

function unfinished(pass: string): ProberError {
  const hint = "Any earlier trace is as it was. Record again once the suite runs to its end";
  return new ProberError("precondition", `Cannot record: ${pass} did not finish`, hint);
}

async function secondPass(
  request: RecordRequest,
  first: Run,
  tracing: ReturnType<Recording["beginSecondPass"]>,
): Promise<Run | undefined> {
  const total = tracing.order.length;
  if (total === 0) return undefined;
  // What -x left out is not worth running now. Jobs share out all that is collected, so they must.
  const stopped = first.session.parts === undefined &&
    total < eventOf(first.session.events, "collected")!.ids.length;
  let done = 0;
  showProgress("Recording: running the tests backwards");
  const again = await request.run({
    ...tracing,
    allowFull: true,
    fresh: true,
    ...stopped && { selection: { exact: tracing.order }, jobs: 1 },
    interactive: false,
    ...first.request.durations && { durations: first.request.durations },
    onOutput: () => {},
    onEvent: ({ type }) =>
      type === "end" && showProgress(`Recording: ${++done} of ${total} tests, backwards`),
  });
  if (again.session.ending.kind === "aborted") throw unfinished("the second pass");
  return again;
}

/**
 * Runs a plan under the tracer, once for the verdict and once backwards, and writes the trace.
 * If no trace can be made, any earlier one stays and the result says why.
 */
export async function record(request: RecordRequest): Promise<Recorded> {
  const { root, file, earlier } = request;
  const outputs = [file, ...request.outputs ?? []];
  const settings = request.plan.runner;
  const described = <T extends Tracing>(tracing: T): T => ({
    ...tracing,
    plugins: describingEnvironment({ ...tracing, settings }).plugins,
  });
  const recording = new Recording(request.tree ?? await readTree(root, outputs));
  try {
    const run = await recording.firstPass((tracing) =>
      request.run({ ...described(tracing), allowFull: true })
    );
    try {
      if (sessionFault(run.session) || run.otherEnvironment) throw unfinished("the run");
      showProgress("Recording: reading the first pass");
      const again = await secondPass(request, run, described(recording.beginSecondPass(run)));
      showProgress("Recording: making the trace");
      const content = await recording.finish(again, earlier, outputs);
      return { run, written: { content, bytes: await writeTrace(root, file, content) } };
    } catch (error) {
      if (error instanceof ProberError) return { run, refusal: error };
      throw error;
    }
  } finally {
    clearProgress();
    await recording.close();
  }
}

/** Tells the user what became of a recording. */
export function sayRecorded({ written, refusal }: Recorded, shownAs: string): void {
  if (refusal) {
    say(
      `${paint("red", "error")}: ${refusal.message}\n${paint("cyan", "hint")}: ${
        printable(refusal.hint)
      }`,
    );
  }
  if (!written) return;
  const { tests, always } = written.content.index;
  say(
    `Recorded ${plural(tests.length, "test")} in ${quote(shownAs)} (${
      Math.ceil(written.bytes / 1024)
    } KiB)`,
  );
  for (const [why, words] of Object.entries(ALWAYS)) {
    const count = always.filter((entry) => entry[1] === why).length;
    if (count > 0) {
      say(
        `  ${plural(count, "test")} will always run, ${count > 1 ? "each " : ""}because ${words}`,
      );
    }
  }
}
