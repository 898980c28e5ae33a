import type { Durations } from "../run/partition.ts";
import type { Trace } from "../trace/format/model.ts";
import type { Flags } from "./command.ts";
import { findTrace, isTraceFile, readTrace, traceFile } from "./trace_file.ts";

/** The flag of every command that balances tests. */
export const DURATION_FLAGS = {
  durations: {
    value: "FILE",
    repeats: true,
    help: "Balance by the times in this earlier report or trace (default: the project's trace)",
  },
} as const satisfies Flags;

/** The tests' times in some reports or traces, of which a later one wins; else in the project's trace. */
export async function readDurations(root: string, files: readonly string[]): Promise<Durations> {
  const durations = new Map<string, number>();
  const addTrace = ({ index }: Trace) =>
    index.tests.forEach((id, test) => durations.set(id, index.durationsMs[test]!));
  const own = files.length === 0 ? await findTrace(traceFile(root, undefined)) : "";
  if (typeof own !== "string") addTrace(own);
  for (const file of files) {
    if (isTraceFile(file)) addTrace(await readTrace(file));
    else {
      const { readReport } = await import("./sharding.ts");
      const { tests } = await readReport(file);
      for (const { test_id, duration_ms } of tests) durations.set(test_id, duration_ms);
    }
  }
  return durations;
}
