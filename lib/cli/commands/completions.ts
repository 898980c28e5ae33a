import { EXIT } from "../../document/error.ts";
import { writeOutput } from "../../io/write.ts";
import { defineCommand } from "../command.ts";
import { completionScript, type Shell, SHELLS } from "../completion.ts";

export default defineCommand({
  description:
    "Print a script that completes commands, flags and their values in bash, zsh or fish.",
  flags: {},
  operands: { name: "SHELL", min: 1, max: 1, choices: SHELLS },
  examples: [
    { command: 'eval "$(tevprober completions bash)"', does: "In ~/.bashrc" },
    { command: 'eval "$(tevprober completions zsh)"', does: "In ~/.zshrc, after compinit" },
    { command: "tevprober completions fish | source", does: "In ~/.config/fish/config.fish" },
  ],
  async run({ operands }) {
    await writeOutput(await completionScript(operands[0] as Shell));
    return EXIT.done;
  },
});
