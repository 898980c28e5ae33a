import { bold, cyan, dim, green, red, yellow } from "@std/fmt/colors";
import { printable } from "../document/text.ts";
import { optionalVariable } from "./variables.ts";

/** Text, written as UTF-8, or bytes. */
export type Content = string | Uint8Array;

const STYLES = { bold, cyan, dim, green, red, yellow };
const ERASE_LINE = "\r\x1b[K";
const REDRAW_INTERVAL_MS = 50;

let terminal: boolean | undefined;
let progressDrawnAt: number | null = null;

/** The bytes that are written for some content. */
export function toBytes(content: Content): Uint8Array {
  return typeof content === "string" ? new TextEncoder().encode(content) : content;
}

/** Whether standard error is a terminal that obeys escape codes. */
export function isTerminal(): boolean {
  return terminal ??= Deno.stderr.isTerminal() && optionalVariable("TERM") !== "dumb";
}

/** Whether messages are coloured: on a terminal, unless NO_COLOR is set. */
export function usesColour(): boolean {
  return !Deno.noColor && isTerminal();
}

/** Text in a colour or weight, where messages are coloured. */
export function paint(style: keyof typeof STYLES, text: string): string {
  return usesColour() ? STYLES[style](text) : text;
}

/** The terminal's width, or 80 where it has none. */
export function terminalColumns(): number {
  try {
    return Deno.consoleSize().columns || 80;
  } catch {
    return 80;
  }
}

function write(content: Content): void {
  const bytes = toBytes(content);
  for (let done = 0; done < bytes.length;) {
    try {
      done += Deno.stderr.writeSync(bytes.subarray(done));
    } catch (error) {
      // With standard error closed or full there is nobody to tell, and the exit code still counts.
      if (!(error instanceof Deno.errors.WouldBlock)) return;
    }
  }
}

/** Writes to standard error as is, in place of any progress line. */
export function writeStderr(content: Content): void {
  clearProgress();
  write(content);
}

/** Tells the user something, on standard error. */
export function say(line = ""): void {
  writeStderr(`${line}\n`);
}

/** Plain text cut to fit one row of `columns` cells, since a row that wraps cannot be erased. */
export function fitToRow(text: string, columns: number): string {
  let row = "";
  let cells = 0;
  for (const character of printable(text)) {
    // Wide characters start at U+1100. Counting a narrow one as wide only cuts the row early.
    cells += character >= "\u1100" ? 2 : 1;
    if (cells >= columns) break;
    row += character;
  }
  return row;
}

/** Shows plain text on a line that the next message replaces. Does nothing off a terminal. */
export function showProgress(text: string): void {
  if (!isTerminal()) return;
  const now = performance.now();
  if (progressDrawnAt !== null && now - progressDrawnAt < REDRAW_INTERVAL_MS) return;
  progressDrawnAt = now;
  write(ERASE_LINE + fitToRow(text, terminalColumns()));
}

/** Removes the progress line, if one is showing. */
export function clearProgress(): void {
  if (progressDrawnAt === null) return;
  progressDrawnAt = null;
  write(ERASE_LINE);
}
