/** What one pass over JSON text finds, which `JSON.parse` cannot tell. */
export interface Scan {
  /** The text with comments and trailing commas blanked; every line keeps its number. */
  readonly json: string;
  /** How many keys the text spells out, repeats included. */
  readonly keyCount: number;
  readonly depth: number;
}

/** Scans JSON with comments in linear time. Malformed text passes through for the parser to refuse. */
export function scanJson(text: string): Scan {
  const blanks: [start: number, end: number][] = [];
  let keyCount = 0, open = 0, depth = 0;
  let previous = "", lastComma = -1;
  for (let at = 0; at < text.length; at++) {
    const character = text[at]!;
    switch (character) {
      case " ":
      case "\n":
      case "\r":
      case "\t":
        continue;
      case "/": {
        const end = commentEnd(text, at);
        if (end === undefined) return { json: blank(text, blanks), keyCount, depth };
        blanks.push([at, end]);
        at = end - 1;
        continue;
      }
      case '"':
        at = closingQuote(text, at);
        break;
      case ":":
        keyCount++;
        break;
      case ",":
        lastComma = "[{,:".includes(previous) ? -1 : at;
        break;
      case "[":
      case "{":
        depth = Math.max(depth, ++open);
        break;
      case "]":
      case "}":
        open--;
        if (previous === "," && lastComma >= 0) blanks.push([lastComma, lastComma + 1]);
    }
    previous = character;
  }
  return { json: blank(text, blanks), keyCount, depth };
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let escapes = 0;
    while (text[at - escapes - 1] === "\\") escapes++;
    if (escapes % 2 === 0) return at;
  }
  return text.length;
}

function commentEnd(text: string, start: number): number | undefined {
  if (text[start + 1] === "*") {
    const close = text.indexOf("*/", start + 2);
    return close < 0 ? undefined : close + 2;
  }
  if (text[start + 1] !== "/") return undefined;
  let end = start;
  while (end < text.length && text[end] !== "\n" && text[end] !== "\r") end++;
  return end;
}

function blank(text: string, ranges: [start: number, end: number][]): string {
  let json = "", copied = 0;
  for (const [start, end] of ranges.sort((a, b) => a[0] - b[0])) {
    json += text.slice(copied, start) + text.slice(start, end).replace(/[^\r\n]+/g, " ");
    copied = end;
  }
  return json + text.slice(copied);
}
