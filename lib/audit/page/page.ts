import { plural } from "../../document/text.ts";
import type { Audit, AuditedChange } from "../schema.ts";
import { selectedShare } from "../totals.ts";
import {
  figuresOf,
  missedChanges,
  missesOf,
  percent,
  subjectOf,
  type Table,
  tablesOf,
  titleOf,
  verdictOf,
} from "../wording.ts";
import { Markup, markup } from "./markup.ts";
import { savingsPlot } from "./plot.ts";
import { STYLE } from "./style.ts";

const OPEN_IDS = 5;

function idList(ids: readonly string[]): Markup {
  return markup`<ul>${ids.map((id) => markup`<li><code>${id}</code></li>`)}</ul>`;
}

function miss(change: AuditedChange): Markup {
  const { fault, selected_count, test_count, failed_count } = change;
  const ids = missesOf(change);
  const rest = ids.slice(OPEN_IDS);
  const more = markup`<details><summary>${rest.length} more</summary>${idList(rest)}</details>`;
  return markup`<article><h3><code>${titleOf(change)}</code></h3>
${fault ? markup`<pre>- ${fault.before}\n+ ${fault.after}</pre>` : ""}
<p>The plan selected ${selected_count} of ${plural(test_count, "test")},
and left out ${ids.length} of ${plural(failed_count, "failure")}:</p>
${idList(ids.slice(0, OPEN_IDS))}${rest.length > 0 ? more : ""}</article>`;
}

function grid({ named, headings, rows }: Omit<Table, "title">): Markup {
  const cell = (text: string, at: number) =>
    markup`<td>${named && at === 0 ? markup`<code>${text}</code>` : text}</td>`;
  return markup`<div class="scroll"><table>
<thead><tr>${headings.map((heading) => markup`<th>${heading}</th>`)}</tr></thead>
<tbody>${rows.map((row) => markup`<tr>${row.map(cell)}</tr>\n`)}</tbody></table></div>`;
}

function everyChange(changes: readonly AuditedChange[]): Markup {
  const headings = ["Change", "Plan", "Tests selected", "Test time saved", "Failed", "Missed"];
  const rows = changes.map((change) => [
    titleOf(change),
    change.mode,
    `${change.selected_count} of ${change.test_count}`,
    percent(1 - selectedShare(change)),
    String(change.failed_count),
    String(change.missed_test_ids.length),
  ]);
  const table = grid({ named: true, headings, rows });
  return markup`<details><summary>Every change</summary>${table}</details>`;
}

function plot({ kind, changes }: Audit): Markup {
  if (kind !== "faults") return savingsPlot(changes, kind === "commits" ? "Oldest first" : "");
  const sorted = changes.toSorted((a, b) => selectedShare(a) - selectedShare(b));
  return savingsPlot(sorted, "Most saved first");
}

/** An audit as one page that loads nothing and runs no script. */
export function auditPage(audit: Audit): string {
  const misses = missedChanges(audit);
  const tone = misses.length > 0 ? "bad" : audit.totals.breaking_count > 0 ? "good" : "plain";
  const figures = figuresOf(audit)
    .map(([name, value]) => markup`<div><dt>${name}</dt><dd>${value}</dd></div>`);
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>TEVProber audit of ${audit.policy_id}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header><p>TEVProber audit of <code>${audit.policy_id}</code></p>
<h1 class="${tone}">${verdictOf(audit)}</h1>
<p>${subjectOf(audit)}</p></header>
<dl>${figures}</dl>
<h2>Test time saved per change</h2>
${plot(audit)}
${misses.length > 0 ? markup`<h2>Misses</h2>${misses.map(miss)}` : ""}
${tablesOf(audit).map((table) => markup`<h2>${table.title}</h2>${grid(table)}`)}
${everyChange(audit.changes)}
<footer>Test time is the sum of the tests' own durations in a full run. It leaves out starting pytest
and collecting. Audit <code>${audit.audit_hash.slice(0, 12)}</code>.</footer>
</body>
</html>
`.source;
}
