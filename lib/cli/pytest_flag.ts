import { ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";
import { resolve } from "../io/path.ts";
import { statOrNull } from "../io/read.ts";
import type { Flags } from "./command.ts";

/** The flag of every command that starts pytest. */
export const PYTEST_FLAGS = {
  pytest: {
    value: "COMMAND",
    help: "How to start pytest, such as 'uv run pytest' (default: from PATH, else from .venv)",
  },
} as const satisfies Flags;

const WORD = /(?:[^\s"']|"[^"]*"|'[^']*')+/g;

/** The words of `--pytest`. Quotes group words, and a path is relative to the current folder. */
export function pytestCommand(command: string | undefined): string[] | undefined {
  if (command === undefined) return undefined;
  const isPath = (word: string) => /[\\/]/.test(word);
  if (isPath(command) && statOrNull(command)?.isFile) return [resolve(command)];
  const [program, ...args] = (command.match(WORD) ?? [])
    .map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  if (!program || command.replace(WORD, "").trim() !== "") {
    throw new ProberError(
      "usage",
      `Cannot read --pytest ${quote(command)}: it is empty or has an unclosed quote`,
      "Give a program and its arguments, as in --pytest 'python -m pytest'",
    );
  }
  return [isPath(program) ? resolve(program) : program, ...args];
}
