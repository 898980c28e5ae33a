import type { RunnerSettings } from "../policy/runner_settings.ts";
import { selects } from "../policy/test_ids.ts";
import type { Observation } from "./observe.ts";
import type { Outcome, TestResult } from "./results.ts";

/** Whether a reason holds the pattern's words in order. `*` stands for any text. */
function matches(pattern: string, reason: string): boolean {
  let at = 0;
  return pattern.toLowerCase().split("*").every((piece) => {
    const found = reason.indexOf(piece, at);
    at = found + piece.length;
    return found >= 0;
  });
}

/** What was observed, with the skips that the policy forbids as failures, and their ids. */
export function forbidSkips(
  observed: Observation,
  { forbidden_skips: patterns = [], unskippable_test_ids: named = [] }: RunnerSettings = {},
): Observation & { readonly forbidden: readonly string[] } {
  if (patterns.length + named.length === 0) return { ...observed, forbidden: [] };
  const reasons = new Map(observed.details.map(({ test_id, message }) => [test_id, message]));
  const forbidden = new Set<string>();
  const judged = (outcome: Outcome) => (result: TestResult): TestResult => {
    if (result.outcome !== "skipped") return result;
    const id = result.test_id;
    const reason = (reasons.get(id) ?? "").replace(/^Skipped: /, "").toLowerCase();
    // A file that skips itself skips the named tests in it.
    const refused = patterns.some((pattern) => matches(pattern, reason)) ||
      named.some((prefix) => selects(prefix, id) || selects(id, prefix));
    if (refused) forbidden.add(id);
    return refused ? { ...result, outcome } : result;
  };
  return {
    ...observed,
    results: observed.results.map(judged("failed")),
    collectors: (observed.collectors ?? []).map(judged("error")),
    details: observed.details.map((detail) =>
      forbidden.has(detail.test_id)
        ? { ...detail, message: `The policy forbids this skip. ${detail.message}` }
        : detail
    ),
    forbidden: [...forbidden].sort(),
  };
}
