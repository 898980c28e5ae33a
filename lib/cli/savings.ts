import { plural } from "../document/text.ts";
import type { CauseKind } from "../plan/causes.ts";
import type { Run } from "../report/build.ts";
import type { Index } from "../trace/format/model.ts";

/** Below this, neither a saving nor a waste is worth a line. */
const NOTICEABLE_MS = 500;

function duration(ms: number): string {
  return ms < 90_000 ? `${(ms / 1000).toFixed(1)}s` : `${Math.round(ms / 60_000)} minutes`;
}

/** The causes of FULL that a new recording would not remove. */
const LASTING: readonly CauseKind[] = ["full_requested", "unfollowed_session", "too_many_paths"];

/** What selection saved in a run, by the recorded times, and when recording again would pay. */
export function savings({ tests, durationsMs, always, recordingRatio }: Index, run: Run): string[] {
  const { plan, verdict } = run;
  const ran = new Set(verdict.tests.map(({ test_id }) => test_id));
  const chosen = plan.trace && new Set(plan.trace.test_ids);
  const fixed = new Set(always.filter(([, why]) => why !== "failed").map(([test]) => test));
  let [sparedMs, spared, againMs] = [0, 0, 0];
  tests.forEach((id, test) => {
    if (!ran.has(id) && !chosen?.has(id)) {
      [sparedMs, spared] = [sparedMs + durationsMs[test]!, spared + 1];
    } else if (!fixed.has(test) && (chosen?.has(id) ?? true)) againMs += durationsMs[test]!;
  });
  const lines = [];
  const isWhole = verdict.status === "PASS" ||
    verdict.status === "FAIL" && verdict.not_run.length === 0;
  if (plan.mode === "CAUSAL" && isWhole && spared > 0) {
    const saved = sparedMs >= NOTICEABLE_MS ? `, which saved about ${duration(sparedMs)}` : "";
    lines.push(`Spared ${spared} of ${plural(tests.length, "test")}${saved}`);
  }
  const lasts = plan.causes.some(({ kind }) => LASTING.includes(kind));
  if (verdict.status === "PASS" && !lasts && (againMs >= NOTICEABLE_MS || plan.mode === "FULL")) {
    const cost = `takes about ${duration(Math.max(againMs * recordingRatio, 100))}`;
    const runs = plural(Math.ceil(recordingRatio), "run");
    lines.push(
      `These tests run every time until \`tevprober record\`, which ${cost} and pays off after ${runs}`,
    );
  }
  return lines;
}
