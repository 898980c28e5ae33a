/** The benchmark's results as Markdown. */

import { markdownTable } from "../../../lib/document/markdown.ts";
import type { Prepared } from "./projects.ts";

/** The mean of some numbers; not a number if there are none. */
export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** A share to a tenth of a per cent. */
export function percent(share: number): string {
  return Number.isNaN(share) ? "" : `${(100 * share).toFixed(1)}%`;
}

/** Prints a table under a heading, unless it has no rows. */
export function printSection(
  title: string,
  headings: readonly string[],
  rows: readonly (readonly (string | number)[])[],
): void {
  if (rows.length === 0) return;
  console.log(`### ${title}\n\n${markdownTable(headings, rows.map((row) => row.map(String)))}\n`);
}

/** Each project's results, and then all together but for the held-out project's, which come last. */
export function grouped<Result>(
  results: ReadonlyMap<Prepared, readonly Result[]>,
): [name: string, results: readonly Result[]][] {
  const some = [...results].filter(([, each]) => each.length > 0);
  const tuned = some.filter(([{ heldOut }]) => !heldOut);
  const groups = tuned.map(([{ name }, each]): [string, readonly Result[]] => [name, each]);
  if (tuned.length > 1) groups.push(["**All**", tuned.flatMap(([, each]) => each)]);
  for (const [{ name, heldOut }, each] of some) {
    if (heldOut) groups.push([`${name} (held out)`, each]);
  }
  return groups;
}
