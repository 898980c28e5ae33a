import { ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";
import { resolve } from "../io/path.ts";
import { statOrNull } from "../io/read.ts";

const WORD = /(?:[^\s"']|"[^"]*"|'[^']*')+/g;

/** The words of a flag that names a command. Quotes group words, and a path is made absolute. */
export function commandWords(command: string, flag: string, example: string): string[] {
  const isPath = (word: string) => /[\\/]/.test(word);
  if (isPath(command) && statOrNull(command)?.isFile) return [resolve(command)];
  const [program, ...args] = (command.match(WORD) ?? [])
    .map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  if (!program || command.replace(WORD, "").trim() !== "") {
    throw new ProberError(
      "usage",
      `Cannot read ${flag} ${quote(command)}: it is empty or has an unclosed quote`,
      `Give a program and its arguments, as in ${flag} '${example}'`,
    );
  }
  return [isPath(program) ? resolve(program) : program, ...args];
}
