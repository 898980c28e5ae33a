/** Where faults are planted, in about equal parts. */
export const PLACES = ["function", "class", "module", "data"] as const;

/** A function's body, a class's, a module's top level, or a file that is not code. */
export type Place = typeof PLACES[number];

/** One replacement in a file's text. */
export interface Edit {
  /** Such as "operator" or "deleted statement". */
  readonly kind: string;
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** An edit to one of the project's files, which may or may not break a test. */
export interface Fault extends Edit {
  readonly path: string;
  readonly place: Place;
}

/** A file's text with an edit made. */
export function applyEdit(source: string, { start, end, text }: Edit): string {
  return source.slice(0, start) + text + source.slice(end);
}

const SHOWN_CHARACTERS = 200;

/**
 * Where an edit starts, and the lines that it touches as they were and as they become. Lines that
 * `redact` would change are shown without the edit, which could keep a secret from being found.
 */
export function describeEdit(
  source: string,
  { start, end, text }: Edit,
  redact: (text: string) => string = (text) => text,
): { line: number; before: string; after: string } {
  const above = source.slice(0, start).split("\n");
  const [head, tail] = [above.at(-1)!, /^[^\r\n]*/.exec(source.slice(end))![0]];
  const lines = head + source.slice(start, end) + tail;
  const shown = (whole: string, from = 0) =>
    whole.slice(from).replace(/\s+/g, " ").trim().slice(0, SHOWN_CHARACTERS).toWellFormed();
  const line = above.length;
  if (redact(lines) !== lines) return { line, before: shown(redact(lines)), after: "(not shown)" };
  const from = Math.max(0, head.length - SHOWN_CHARACTERS / 2);
  return { line, before: shown(lines, from), after: shown(head + text + tail, from) };
}
