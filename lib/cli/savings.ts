import { plural } from "../document/text.ts";
import type { Run } from "../report/build.ts";
import type { Index } from "../trace/format/model.ts";

/** Below this, neither a saving nor a waste is worth a line. */
const NOTICEABLE_MS = 500;

function duration(ms: number): string {
  return ms < 90_000 ? `${(ms / 1000).toFixed(1)}s` : `${Math.round(ms / 60_000)} minutes`;
}

/** What selection saved in a run, by the recorded times, and when recording again would pay. */
export function savings({ tests, durationsMs, always, recordingRatio }: Index, run: Run): string[] {
  const { plan, verdict } = run;
  const ran = new Set(verdict.tests.map(({ test_id }) => test_id));
  const fixed = new Set(always.filter(([, why]) => why === "skipped").map(([test]) => test));
  let [sparedMs, spared, againMs] = [0, 0, 0];
  tests.forEach((id, test) => {
    if (!ran.has(id)) [sparedMs, spared] = [sparedMs + durationsMs[test]!, spared + 1];
    else if (!fixed.has(test)) againMs += durationsMs[test]!;
  });
  const lines = [];
  if (plan.mode === "CAUSAL" && verdict.not_run.every(({ reason }) => reason !== "not_started")) {
    lines.push(
      `Spared ${spared} of ${plural(tests.length, "test")}, which saved about ${
        duration(sparedMs)
      }`,
    );
  }
  const asked = plan.causes.some(({ kind }) => kind === "full_requested");
  if (verdict.status === "PASS" && !asked && (againMs >= NOTICEABLE_MS || plan.mode === "FULL")) {
    lines.push(
      `These tests run every time until \`tevprober record\`, which takes about ` +
        `${duration(againMs * recordingRatio)} and pays off after ${
          Math.ceil(recordingRatio)
        } runs`,
    );
  }
  return lines;
}
