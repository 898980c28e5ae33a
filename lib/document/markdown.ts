import { printable } from "./text.ts";

/** Users' text on one line, safe in a paragraph, a list item or a table cell. */
export function markdownText(text: string): string {
  return printable(text).replace(/[\\`*_{}[\]()<>#+!|~&$@:=.-]/g, "\\$&");
}

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

/** A path or id as inline code. In a table, pass the result to {@link markdownTable}. */
export function markdownCode(text: string): string {
  const fence = "`".repeat(longestBacktickRun(text) + 1);
  const padding = /^[` ]|[` ]$|^$/.test(text) ? " " : "";
  return fence + padding + printable(text) + padding + fence;
}

/** Several lines as a code block that nothing in them can close. */
export function markdownBlock(text: string): string {
  const fence = "`".repeat(Math.max(3, longestBacktickRun(text) + 1));
  return `${fence}text\n${text.split(/\r?\n/).map(printable).join("\n")}\n${fence}`;
}

/** A table whose cells come from {@link markdownText} or {@link markdownCode}. */
export function markdownTable(
  headings: readonly string[],
  rows: readonly (readonly string[])[],
): string {
  // A bar ends a cell even inside code, unless an odd number of backslashes precedes it.
  const cell = (text: string) => text.replace(/\\.|\|/g, (found) => found === "|" ? "\\|" : found);
  return [headings, headings.map(() => "---"), ...rows]
    .map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
}
