import { type EndEvent, eventOf, type SessionEvent } from "./events.ts";
import type { Observed } from "./reconcile.ts";
import type { Detail, Outcome, TestResult } from "./results.ts";

/** What a session's events come to, with why tests failed or were skipped. */
export type Observation = Observed & { readonly details: readonly Detail[] };

/** The outcome of one attempt. Any failure wins, and a pass needs all three phases. */
function outcomeOf({ phases }: EndEvent): Outcome | "rerun" | undefined {
  const any = (outcome: string) => phases.some((phase) => phase.endsWith(` ${outcome}`));
  if (phases.includes("call failed") || phases.includes("subtest failed")) return "failed";
  if (any("failed")) return "error";
  if (any("rerun")) return "rerun";
  if (!phases.some((phase) => phase.startsWith("teardown "))) return undefined;
  for (const outcome of ["xfailed", "skipped", "xpassed"] as const) {
    if (any(outcome)) return outcome;
  }
  return phases.includes("setup passed") && phases.includes("call passed") ? "passed" : undefined;
}

function detailOf({ id, details = [] }: EndEvent): Detail | undefined {
  const failures = details.filter(({ outcome }) => outcome === "failed");
  const shown = failures.length > 0 ? failures : details;
  if (shown.length === 0) return undefined;
  return {
    test_id: id,
    message: shown[0]!.message,
    text: shown.map(({ text }) => text).join("\n"),
  };
}

/**
 * Turns a session's events into results. A test that started and never ended is an error, unless
 * the runner itself `stopped` the session.
 */
export function observe(
  events: readonly SessionEvent[],
  stopped: boolean,
): Observation {
  const results: TestResult[] = [];
  const details: Detail[] = [];
  const collectors = new Map<string, TestResult>();
  const open = new Map<string, number>();
  const retried = new Map<string, number>();
  const close = (id: string) =>
    open.get(id)! > 1 ? open.set(id, open.get(id)! - 1) : open.delete(id);
  for (const event of events) {
    if (event.type === "start") {
      open.set(event.id, (open.get(event.id) ?? 0) + 1);
    } else if (event.type === "end") {
      const { id } = event;
      const outcome = outcomeOf(event);
      if (outcome === undefined) continue;
      close(id);
      const seconds = event.seconds + (retried.get(id) ?? 0);
      if (outcome === "rerun") {
        retried.set(id, seconds);
        continue;
      }
      results.push({
        test_id: id,
        outcome: retried.delete(id) && outcome === "passed" ? "flaky" : outcome,
        duration_ms: Math.max(0, Math.round(seconds * 1e6) / 1000),
      });
      const detail = event.details && detailOf(event);
      if (detail) details.push(detail);
    } else if (event.type === "collector") {
      const test_id = event.id || ".";
      if (collectors.has(test_id)) continue;
      const outcome = event.outcome === "failed" ? "error" : "skipped";
      collectors.set(test_id, { test_id, outcome, duration_ms: 0 });
      details.push({ test_id, message: event.message, text: event.text });
    }
  }
  for (const test_id of stopped ? [] : open.keys()) {
    results.push({ test_id, outcome: "error", duration_ms: 0 });
    details.push({ test_id, message: "pytest crashed or quit during this test", text: "" });
  }
  const collected = eventOf(events, "collected");
  return {
    collected: collected?.ids ?? null,
    deselected: collected?.deselected ?? [],
    unfinished: [...open.keys()],
    collectors: [...collectors.values()],
    results,
    details,
  };
}
