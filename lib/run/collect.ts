import { ProberError } from "../document/error.ts";
import { printable } from "../document/text.ts";
import { eventOf } from "./events.ts";
import { observe } from "./observe.ts";
import { reportable } from "./output.ts";
import type { Groups } from "./partition.ts";
import { reconcile } from "./reconcile.ts";
import type { SessionRequest } from "./request.ts";
import { type Detail, isExcused } from "./results.ts";
import { runSession, type Session } from "./session.ts";
import { forbidSkips } from "./skips.ts";
import { sessionFault } from "./verdict.ts";

/** What a selection would run. */
export interface Collection {
  /** In the order in which they would run. */
  readonly testIds: readonly string[];
  /** Selected ids that match no test. */
  readonly unmatched: readonly string[];
  /** Folders, files and classes that failed to collect, with the cause, redacted. */
  readonly errors: readonly Detail[];
  /** Folders, files and classes that skipped themselves. */
  readonly skipped: readonly string[];
  /** The same, with their reasons, redacted. */
  readonly skips: readonly Detail[];
  /** Selected, but dropped by the project's own filters. */
  readonly deselected: readonly string[];
  readonly groups: Groups;
  /** Ids that have a credential among their parameters, redacted. */
  readonly revealing: readonly string[];
}

const SHOWN_LINES = 20;

/** Throws a `tool` error, with the end of pytest's output, unless a session's results can stand. */
export function checkSession(session: Session): void {
  const fault = sessionFault(session);
  if (!fault) return;
  const lines = session.output.text.split("\n").filter(Boolean).slice(-SHOWN_LINES);
  const message = [fault.message, ...lines.map((line) => `  ${printable(line)}`)].join("\n");
  throw new ProberError("tool", message, fault.hint);
}

/** Collects a selection without running it. Throws a `tool` error if pytest cannot. */
export async function collectTests(request: SessionRequest): Promise<Collection> {
  const session = await runSession({ ...request, collectOnly: true });
  checkSession(session);
  const observed = forbidSkips(observe(session.events, false), request.settings);
  const skipped = observed.collectors!.filter(({ outcome }) => outcome === "skipped")
    .map(({ test_id }) => test_id);
  const { redactor } = session;
  const details = observed.details.map(({ test_id, message, text }) => ({
    test_id,
    message: reportable(message, redactor),
    text: reportable(text, redactor),
  }));
  const testIds = observed.collected!;
  return {
    testIds,
    unmatched: request.selection.whole ? [] : reconcile(request.selection, observed).not_run
      .filter((entry) => entry.reason !== "not_started" && !isExcused(entry))
      .map(({ test_id }) => test_id),
    errors: details.filter(({ test_id }) => !skipped.includes(test_id)),
    skipped,
    skips: details.filter(({ test_id }) => skipped.includes(test_id)),
    deselected: observed.deselected!,
    groups: eventOf(session.events, "collected")!.groups ?? {},
    revealing: testIds
      .filter((id) => id.endsWith("]") && redactor.reveals(id.slice(id.indexOf("["))))
      .map((id) => redactor.redact(id)),
  };
}
