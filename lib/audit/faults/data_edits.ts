import type { Edit } from "./fault.ts";

/** Enough edits of one kind to choose from, however long the file. */
const MOST_PER_KIND = 5000;

const SLIPS: readonly (readonly [kind: string, where: RegExp, text: (found: string) => string])[] =
  [
    ["number", /(?<![\w.])\d{1,15}\b/g, (found) => String(Number(found) + 1)],
    ["word", /\b[A-Za-z]{3,}\b/g, (found) => `${found}x`],
    ["deleted line", /^.*\S.*(\r?\n|$)/gm, () => ""],
    ["repeated line", /^.*\S.*\r?\n/gm, (found) => found + found],
  ];

/** The faults that could be planted in a text file of any format. */
export function dataEdits(source: string): Edit[] {
  // The patterns for lines backtrack, so they are kept from a file that has hardly any.
  const hasLongLine = source.split("\n").some((line) => line.length > 2000);
  return SLIPS.filter(([kind]) => !hasLongLine || !kind.endsWith("line"))
    .flatMap(([kind, where, text]) => {
      const matches = [...source.matchAll(where)];
      const stride = Math.ceil(matches.length / MOST_PER_KIND);
      return matches.filter((_, at) => at % stride === 0).map(({ 0: found, index: start }) => (
        { kind, start, end: start + found.length, text: text(found) }
      ));
    });
}
