import type { Progress } from "../audit/replay.ts";
import type { Audit, AuditedChange } from "../audit/schema.ts";
import { selectedShare } from "../audit/totals.ts";
import {
  commitTitle,
  duration,
  figuresOf,
  missedChanges,
  missesOf,
  percent,
  subjectOf,
  titleOf,
  verdictOf,
} from "../audit/wording.ts";
import { printable, shortList } from "../document/text.ts";
import { paint, say } from "../io/terminal.ts";

const SHOWN_FILES = 3;

function outcomeOf({ missed_test_ids, failed_count }: AuditedChange): string {
  if (missed_test_ids.length > 0) return paint("red", "MISSED  ");
  return failed_count > 0 ? paint("green", "caught  ") : "harmless";
}

/** A line for one fault or commit, with the time that the rest will take. */
export function sayProgress({ entry, done, total, resumed, leftMs }: Progress): void {
  const count = `${String(done).padStart(String(total).length)}/${total}`;
  const what = "reason" in entry
    ? `${paint("yellow", "skipped ")}  ${
      printable(`${commitTitle(entry.commit)}: ${entry.reason}`)
    }`
    : `${outcomeOf(entry)}  ${printable(titleOf(entry))}, ${
      percent(1 - selectedShare(entry))
    } saved`;
  const note = resumed
    ? "resumed"
    : done < total
    ? `about ${duration(Math.max(1000, leftMs))} left`
    : "done";
  say(`${count}  ${what}  ${paint("dim", `[${note}]`)}`);
}

/** Closes an audit on standard error: each miss, the figures and the verdict. */
export function sayAudit(audit: Audit): void {
  const misses = missedChanges(audit);
  for (const change of misses) {
    say(`${paint("red", "Missed")} for ${printable(titleOf(change))}:`);
    if (change.fault) {
      say(`  - ${printable(change.fault.before)}\n  + ${printable(change.fault.after)}`);
    }
    for (const line of shortList(missesOf(change), printable)) say(`  ${line}`);
  }
  const flaky = [...new Set(audit.changes.flatMap(({ flaky_test_ids }) => flaky_test_ids))];
  if (flaky.length > 0) say("Failed, but not again, and so not counted:");
  for (const line of shortList(flaky, printable)) say(`  ${line}`);
  for (const [name, value] of figuresOf(audit)) say(`${name}: ${value}`);
  const widest = audit.widest_files.slice(0, SHOWN_FILES)
    .map(({ path, mean_selected_share }) => `${printable(path)} (${percent(mean_selected_share)})`);
  if (widest.length > 0) say(`Widest runs: ${widest.join(", ")}`);
  const colour = misses.length > 0 ? "red" : audit.totals.breaking_count > 0 ? "green" : "yellow";
  say(`${paint("bold", paint(colour, verdictOf(audit)))}. ${subjectOf(audit)}`);
}
