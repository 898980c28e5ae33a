import { markdownBlock, markdownCode, markdownTable, markdownText } from "../document/markdown.ts";
import { shortList } from "../document/text.ts";
import type { Audit, AuditedChange } from "./schema.ts";
import {
  figuresOf,
  missedChanges,
  missesOf,
  subjectOf,
  type Table,
  tablesOf,
  titleOf,
  verdictOf,
} from "./wording.ts";

/** Keeps a summary well under the mebibyte that GitHub accepts. The JSON has everything. */
const MOST_ROWS = 50;

function miss(change: AuditedChange): string {
  const { fault } = change;
  return [
    `#### ${markdownCode(titleOf(change))}`,
    ...fault ? [markdownBlock(`- ${fault.before}\n+ ${fault.after}`)] : [],
    shortList(missesOf(change), markdownCode, MOST_ROWS).map((line) => `- ${line}`).join("\n"),
  ].join("\n\n");
}

function table({ title, named, headings, rows }: Table): string {
  const cell = (text: string, at: number) =>
    (named && at === 0 ? markdownCode : markdownText)(text);
  const shown = markdownTable(headings, rows.slice(0, MOST_ROWS).map((row) => row.map(cell)));
  const more = rows.length > MOST_ROWS ? `\n\nand ${rows.length - MOST_ROWS} more` : "";
  return `### ${title}\n\n${shown}${more}`;
}

/** An audit as Markdown for a CI page. */
export function auditMarkdown(audit: Audit): string {
  const figures = figuresOf(audit);
  const misses = shortList(missedChanges(audit), miss, MOST_ROWS);
  return [
    `## TEVProber audit: ${verdictOf(audit)}`,
    `${subjectOf(audit)}. Policy ${markdownCode(audit.policy_id)}.`,
    markdownTable(figures.map(([name]) => name), [figures.map(([, value]) => value)]),
    ...misses.length > 0 ? ["### Misses", ...misses] : [],
    ...tablesOf(audit).map(table),
  ].join("\n\n") + "\n";
}
