import type { Edit } from "./schema.ts";

/** A file's content. */
export type Bytes = Uint8Array<ArrayBuffer>;

/** An edit at its place in a file, spelt with the file's own line ends. */
export interface Splice {
  /** In bytes. */
  readonly offset: number;
  readonly removed: string;
  readonly inserted: string;
}

const CONTEXT_LINES = 2;
const NEWLINE = 0x0a;

const encode = (text: string) => new TextEncoder().encode(text);
const decode = (bytes: Uint8Array) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
const withLf = (text: string) => text.replaceAll("\r\n", "\n");

/** One character for each byte, so that any encoding can be searched and offsets are in bytes. */
const byteText = (bytes: Uint8Array) => new TextDecoder("latin1").decode(bytes);

/** Turns an offset in `withLf(text)` into one in `text`. */
function unfold(text: string, offset: number): number {
  let at = text.indexOf("\r\n");
  for (; at >= 0 && at < offset; at = text.indexOf("\r\n", at + 2)) offset++;
  return offset;
}

/** The first `limit` places of an edit, overlapping ones too. A line end matches LF and CRLF. */
export function findSplices(bytes: Bytes, { find, replace }: Edit, limit: number): Splice[] {
  const text = byteText(bytes);
  const folded = withLf(text);
  const anchor = withLf(byteText(encode(find)));
  const splices: Splice[] = [];
  for (let at = -1; splices.length < limit && (at = folded.indexOf(anchor, at + 1)) >= 0;) {
    const offset = unfold(text, at);
    const lineEnd = Math.max(text.indexOf("\n", offset), text.lastIndexOf("\n", offset));
    splices.push({
      offset,
      removed: decode(bytes.subarray(offset, unfold(text, at + anchor.length))),
      inserted: withLf(replace).replaceAll("\n", text[lineEnd - 1] === "\r" ? "\r\n" : "\n"),
    });
  }
  return splices;
}

/** The content after a splice. Every other byte stays as it is. */
export function applySplice(bytes: Bytes, { offset, removed, inserted }: Splice): Bytes {
  const [head, middle] = [bytes.subarray(0, offset), encode(inserted)];
  const tail = bytes.subarray(offset + encode(removed).length);
  const result = new Uint8Array(head.length + middle.length + tail.length);
  result.set(head);
  result.set(middle, head.length);
  result.set(tail, head.length + middle.length);
  return result;
}

/** The splice that undoes this one. */
export function reversed({ offset, removed, inserted }: Splice): Splice {
  return { offset, removed: inserted, inserted: removed };
}

/** The number of the line that holds a byte. */
export function lineAt(bytes: Bytes, offset: number): number {
  let line = 1;
  for (let at = -1; (at = bytes.indexOf(NEWLINE, at + 1)) >= 0 && at < offset;) line++;
  return line;
}

/** A splice as a unified diff, for people: line ends are LF, and bytes that are not UTF-8 are lost. */
export function diffOf(path: string, bytes: Bytes, splice: Splice): string {
  const linesOf = (content: Bytes) => withLf(decode(content)).match(/[^\n]*\n|[^\n]+/g) ?? [];
  const [old, now] = [linesOf(bytes), linesOf(applySplice(bytes, splice))];
  const shorter = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === now[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const before = old.slice(Math.max(0, head - CONTEXT_LINES), head);
  const after = old.slice(old.length - tail).slice(0, CONTEXT_LINES);
  const changed = (lines: string[]) => lines.slice(head, lines.length - tail);
  const range = (lines: string[]) => {
    const count = before.length + changed(lines).length + after.length;
    return `${head - before.length + Math.min(1, count)},${count}`;
  };
  const marked = (mark: string, lines: string[]) =>
    lines.map((line) =>
      mark + line + (line.endsWith("\n") ? "" : "\n\\ No newline at end of file\n")
    ).join("");
  return `--- a/${path}\n+++ b/${path}\n@@ -${range(old)} +${range(now)} @@\n` +
    marked(" ", before) + marked("-", changed(old)) + marked("+", changed(now)) +
    marked(" ", after);
}
