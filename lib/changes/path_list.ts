import { ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";

/** The longest path that a list may hold, which is the most that Linux allows. */
export const MAX_PATH_LENGTH = 4096;

const ESCAPED = new Map(
  [...'abtnvfr"\\'].map((code, index) => [code, '\x07\b\t\n\v\f\r"\\'[index]!]),
);
const GIT_QUOTED = /^"((?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*)"$/;
const WITH_STATUS = /\t|^([ MADRCTU][MADTU]|[MADRCT] |\?\?) /;

function unquote(quoted: string): string {
  return quoted.replace(/((?:\\[0-3][0-7]{2})+)|\\(.)/g, (_, octals?: string, code?: string) => {
    if (!octals) return ESCAPED.get(code!)!;
    const bytes = octals.split("\\").slice(1).map((octal) => parseInt(octal, 8));
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(new Uint8Array(bytes));
  });
}

/**
 * The paths in a list of lines, or of entries that end in NUL. `name` is the list as messages show
 * it. Lines may be quoted as git quotes them; spaces around one are dropped and its backslashes
 * separate folders, unless `exists` finds a file with just that name.
 */
export function parsePathList(
  text: string,
  name: string,
  exists: (path: string) => boolean = () => false,
): string[] {
  const literal = text.includes("\0");
  const entries = literal ? text.replace(/\0\r?\n$/, "").split("\0") : text.split(/\r\n?|\n/);
  return entries.map((entry, index) => {
    const fault = (cause: string, hint: string): ProberError =>
      new ProberError(
        "input",
        `${literal ? "Entry" : "Line"} ${index + 1} of ${name} ${cause}`,
        hint,
      );
    // Quoting writes a byte as up to four characters.
    if (entry.length > (entry.startsWith('"') ? 4 * MAX_PATH_LENGTH : MAX_PATH_LENGTH)) {
      const hint = "Put each path on a line of its own, or end each with NUL";
      throw fault(`is longer than ${MAX_PATH_LENGTH} characters, the limit for a path`, hint);
    }
    if (literal) return entry;
    const line = entry.trim();
    if (line === "") return "";
    const quoted = GIT_QUOTED.exec(line);
    if (quoted) return unquote(quoted[1]!);
    const hasStatus = WITH_STATUS.test(entry.trimEnd().replace(/^\t+/, ""));
    if (line === entry && !hasStatus && !/^"|\\/.test(line) || exists(entry)) return entry;
    if (hasStatus) {
      const hint = "List paths alone, as `git diff --name-only --no-renames` does, or use --since";
      throw fault(`holds more than a path: ${quote(entry)}`, hint);
    }
    if (line.startsWith('"')) {
      throw fault(`is not quoted as git quotes paths: ${quote(entry)}`, "Remove the quotes");
    }
    return line.replaceAll("\\", "/");
  }).filter((path) => path !== "");
}
