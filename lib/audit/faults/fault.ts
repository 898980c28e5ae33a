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

/** Where an edit starts, and the lines that it touches as they were and as they become. */
export function describeEdit(
  source: string,
  { start, end, text }: Edit,
): { line: number; before: string; after: string } {
  const above = source.slice(0, start).split("\n");
  const head = above.at(-1)!.slice(-SHOWN_CHARACTERS / 2);
  const tail = /^[^\r\n]*/.exec(source.slice(end, end + SHOWN_CHARACTERS))![0];
  const shown = (middle: string) =>
    (head + middle + tail).replace(/\s+/g, " ").trim().slice(0, SHOWN_CHARACTERS).toWellFormed();
  return { line: above.length, before: shown(source.slice(start, end)), after: shown(text) };
}
