import { fingerprint } from "../hash.ts";

/** What indentation alone takes for a function or class, with its decorators. It may be wrong. */
export interface Piece {
  readonly name: string;
  readonly keyword: "def" | "class";
  readonly indent: string;
  readonly line: number;
  readonly lastLine: number;
  readonly text: string;
  readonly hash: number;
}

/** A shorter definition is parsed as quickly as it is looked up, and not worth its place in a trace. */
const SHORTEST = 400;
const HEADER = /^([ \t]*)(?:(@)|(?:async[ \t]+)?(def|class)[ \t]+(\w+))/;
/** A line that can begin a statement: not blank, a comment, or the end of a header's brackets. */
const CODE = /^[ \t]*(?=[^\s#)\]])/;
const EMPTY = /^\s*(#|$)/;

/**
 * The larger definitions of a source, found without parsing it. The inside of a class is searched
 * unless `isKnown` accepts the class.
 */
export function outline(lines: readonly string[], isKnown: (hash: number) => boolean): Piece[] {
  const pieces: Piece[] = [];
  let decorator: { at: number; indent: string } | undefined;
  for (let at = 0; at < lines.length; at++) {
    const [, indent, decorates, keyword, name] = HEADER.exec(lines[at]!) ?? [];
    if (indent === undefined) continue;
    if (decorates) {
      decorator ??= { at, indent };
      continue;
    }
    const start = decorator?.indent === indent ? decorator.at : at;
    decorator = undefined;
    let end = at + 1;
    while (end < lines.length && (CODE.exec(lines[end]!)?.[0].length ?? Infinity) > indent.length) {
      end++;
    }
    while (EMPTY.test(lines[end - 1]!)) end--;
    const text = lines.slice(start, end).join("\n");
    const hash = text.length < SHORTEST ? 0 : fingerprint(text);
    if (hash) {
      pieces.push({
        name: name!,
        keyword: keyword as Piece["keyword"],
        indent,
        line: start + 1,
        lastLine: end,
        text,
        hash,
      });
    }
    if (!hash || keyword === "def" || isKnown(hash)) at = end - 1;
  }
  return pieces;
}

/** The source with some pieces cut down to their names, and every other line where it was. */
export function without(lines: readonly string[], pieces: readonly Piece[]): string {
  const kept = [...lines];
  for (const { indent, keyword, name, line, lastLine } of pieces) {
    kept.fill("", line, lastLine)[line - 1] = `${indent}${keyword} ${name}():0`;
  }
  return kept.join("\n");
}
