import { plural } from "../document/text.ts";
import { type Place, PLACES } from "./faults/fault.ts";
import type { Audit, AuditedChange } from "./schema.ts";
import { WHOLE_SESSION } from "./score.ts";
import { selectedShare, totalsOf } from "./totals.ts";

const PLACE_NAMES: Record<Place, string> = {
  function: "Function bodies",
  class: "Class level",
  module: "Module level",
  data: "Data files",
};

/** A share as a percentage that is 0 or 100 only if the share is. */
export function percent(share: number): string {
  if (share > 0 && share < 0.005) return "under 1%";
  return share < 1 && share >= 0.995 ? "over 99%" : `${Math.round(share * 100)}%`;
}

/** A time in the unit that suits it. */
export function duration(ms: number): string {
  if (ms < 10) return `${ms.toFixed(1)} ms`;
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 100_000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 6_000_000 ? `${Math.round(ms / 60_000)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}

/** What a change is called. It holds users' text. */
export function titleOf({ fault, commit, changed_paths }: AuditedChange): string {
  if (fault) return `${fault.path}:${fault.line} (${fault.kind})`;
  if (commit) return commitTitle(commit);
  return changed_paths.length === 1
    ? changed_paths[0]!
    : plural(changed_paths.length, "changed path");
}

/** A commit as git's short log shows it. */
export function commitTitle({ id, subject }: { id: string; subject: string }): string {
  return `${id.slice(0, 8)} ${subject}`;
}

/** What a change's plan missed, in words where there is no id for it. */
export function missesOf({ missed_test_ids }: AuditedChange): string[] {
  return missed_test_ids.map((id) => id === WHOLE_SESSION ? "(pytest itself fails)" : id);
}

/** The changes whose plans missed something. */
export function missedChanges({ changes }: Audit): AuditedChange[] {
  return changes.filter(({ missed_test_ids }) => missed_test_ids.length > 0);
}

/** What was audited, such as "20 planted faults, seed 1". */
export function subjectOf({ kind, seed, totals: { change_count } }: Audit): string {
  if (kind === "faults") return `${plural(change_count, "planted fault")}, seed ${seed}`;
  if (kind === "commits") return plural(change_count, "commit");
  return kind === "change" ? "The current change" : "One change, against a full run made earlier";
}

/** The verdict on misses, which never claims more than the changes could show. */
export function verdictOf({ kind, totals, changes }: Audit): string {
  if (totals.breaking_count === 0) return "No test failed, so none could be missed";
  if (kind === "change" || kind === "shadow") {
    const { failed_count, missed_test_ids: { length } } = changes[0]!;
    const failures = plural(failed_count, "failure");
    return length > 0 ? `${length} of ${failures} missed` : `No miss in ${failures}`;
  }
  const breaking = plural(totals.breaking_count, "test-breaking change");
  const { missed_count } = totals;
  return missed_count > 0 ? `${missed_count} of ${breaking} missed` : `No miss in ${breaking}`;
}

/** The headline figures, each with its name. */
export function figuresOf({ totals }: Audit): [name: string, value: string][] {
  const each = (ms: number) => duration(ms / Math.max(1, totals.change_count));
  return [
    ["Test time saved", percent(1 - selectedShare(totals))],
    ["Test time per change", `${each(totals.selected_ms)} of ${each(totals.test_ms)}`],
    ...totals.plan_ms > 0
      ? [["Planning per change", each(totals.plan_ms)] as [string, string]]
      : [],
    ["FULL plans", `${totals.full_count} of ${totals.change_count}`],
  ];
}

/** A table in plain text. In those with `named`, the first column holds users' paths or ids. */
export interface Table {
  readonly title: string;
  readonly named: boolean;
  readonly headings: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

function placeRows({ changes }: Audit): string[][] {
  return PLACES.flatMap((place) => {
    const totals = totalsOf(changes.filter(({ fault }) => fault?.place === place));
    const counts = [totals.change_count, totals.breaking_count, totals.missed_count].map(String);
    const saved = percent(1 - selectedShare(totals));
    return totals.change_count > 0 ? [[PLACE_NAMES[place], ...counts, saved]] : [];
  });
}

/** The tables that every form of an audit shows, without those that would be empty. */
export function tablesOf(audit: Audit): Table[] {
  const flaky = new Set(audit.changes.flatMap(({ flaky_test_ids }) => flaky_test_ids));
  return [
    {
      title: "Files that force the widest runs",
      named: true,
      headings: ["File", "Changes", "FULL plans", "Test time selected", "Why"],
      rows: audit.widest_files.map((file) => [
        file.path,
        String(file.change_count),
        String(file.full_count),
        percent(file.mean_selected_share),
        file.reason,
      ]),
    },
    {
      title: "Faults by place",
      named: false,
      headings: ["Place", "Faults", "Broke a test", "Missed", "Test time saved"],
      rows: placeRows(audit),
    },
    {
      title: "Failures that did not repeat",
      named: true,
      headings: ["Test"],
      rows: [...flaky].sort().map((id) => [id]),
    },
    {
      title: "Commits that could not be replayed",
      named: true,
      headings: ["Commit", "Why"],
      rows: audit.skipped_commits.map(({ commit, reason }) => [commitTitle(commit), reason]),
    },
  ].filter(({ rows }) => rows.length > 0);
}
