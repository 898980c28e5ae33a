// Control characters move a terminal's cursor, and direction marks reorder what it shows.
// deno-lint-ignore no-control-regex
const UNPRINTABLE = /[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

/** Users' text on one line, with anything that a terminal would obey written as an escape. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => {
    if (character === "\n") return "\\n";
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

/** A path, id or value as messages show it. */
export function quote(text: string): string {
  return printable(JSON.stringify(text));
}

/** A count with its noun: "1 test", "2 tests". */
export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** A word that a POSIX shell reads back as the same text. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** A line for each of the first `limit` items, and one that counts the rest. */
export function shortList<T>(items: readonly T[], line: (item: T) => string, limit = 20): string[] {
  const more = items.length - limit;
  return [...items.slice(0, limit).map(line), ...more > 0 ? [`and ${more} more`] : []];
}
