import type { Durations } from "../run/partition.ts";
import type { Flags } from "./command.ts";

/** The flag of every command that balances tests. */
export const DURATION_FLAGS = {
  durations: {
    value: "FILE",
    repeats: true,
    help: "Balance by the times in this earlier report or trace (default: the project's trace)",
  },
} as const satisfies Flags;

/** The tests' times in some reports, of which a later one wins. */
export async function readDurations(_root: string, files: readonly string[]): Promise<Durations> {
  const durations = new Map<string, number>();
  for (const file of files) {
    const { readReport } = await import("./sharding.ts");
    const { tests } = await readReport(file);
    for (const { test_id, duration_ms } of tests) durations.set(test_id, duration_ms);
  }
  return durations;
}
