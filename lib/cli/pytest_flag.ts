import type { Flags } from "./command.ts";
import { commandWords } from "./command_words.ts";

/** The flag of every command that starts pytest. */
export const PYTEST_FLAGS = {
  pytest: {
    value: "COMMAND",
    help: "How to start pytest, such as 'uv run pytest' (default: from .venv or PATH)",
  },
} as const satisfies Flags;

/** The words of `--pytest`. Quotes group words, and a path is relative to the current folder. */
export function pytestCommand(command: string | undefined): string[] | undefined {
  return command === undefined ? undefined : commandWords(command, "--pytest", "python -m pytest");
}
