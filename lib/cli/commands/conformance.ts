import { VECTORS } from "../../conformance/published.ts";
import { runSuite } from "../../conformance/suite.ts";
import { EXIT } from "../../document/error.ts";
import { hashDocument } from "../../document/seal.ts";
import { shortList } from "../../document/text.ts";
import { paint, say, showProgress } from "../../io/terminal.ts";
import { writeOutput } from "../../io/write.ts";
import { defineCommand } from "../command.ts";
import { commandWords } from "../command_words.ts";
import { withInterrupt } from "../interrupt.ts";
import { ownCommand } from "../own_command.ts";

const DEFAULT_TIMEOUT_SECONDS = 60;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export default defineCommand({
  description: "Try a program on the published vectors for hashes, globs, modes and reports. " +
    "It needs no project, pytest, git or network.",
  flags: {
    command: {
      value: "PROGRAM",
      help: "The program to try, with any first arguments (default: this one)",
    },
    timeout: {
      value: "SECONDS",
      number: { min: 0.001 },
      help: `The time allowed for each vector (default: ${DEFAULT_TIMEOUT_SECONDS})`,
    },
    format: {
      value: "FORMAT",
      choices: ["text", "json"],
      help: "With json, also print the result and every failure (default: text)",
    },
  },
  examples: [
    { command: "tevprober conformance", does: "Check this build" },
    {
      command: "tevprober conformance --command 'python other.py' --format json",
      does: "Check another implementation",
    },
  ],
  async run({ flags }) {
    const command = flags.command === undefined
      ? ownCommand()
      : commandWords(flags.command, "--command", "python other.py");
    const timeoutMs = Math.min((flags.timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000, LONGEST_TIMER_MS);
    const onProgress = (done: number) => showProgress(`${done} of ${VECTORS.length} vectors`);
    const failures = await withInterrupt((signal) =>
      runSuite(VECTORS, { command, timeoutMs, signal, onProgress })
    );
    const passed = VECTORS.length - failures.length;
    const status = failures.length === 0 ? "PASS" : "FAIL";
    if (flags.format === "json") {
      const result = { status, vectors_hash: await hashDocument(VECTORS), passed, failures };
      await writeOutput(`${JSON.stringify(result, null, 2)}\n`);
    }
    for (const line of shortList(failures, ({ name, fault }) => `${name}\n  ${fault}`)) say(line);
    const colour = status === "PASS" ? "green" : "red";
    say(`${paint(colour, status)}  ${passed} of ${VECTORS.length} vectors passed`);
    return status === "PASS" ? EXIT.done : EXIT.failed;
  },
});
