import { EXIT } from "../../document/error.ts";
import { NO_AUTHORITY } from "../../document/fields.ts";
import { writeOutput } from "../../io/write.ts";
import { VERSION } from "../../version.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  description: "Print the version, and the six authorities, none of which TEVProber ever grants.",
  flags: {
    format: { value: "FORMAT", choices: ["text", "json"], help: "How to print it (default: text)" },
  },
  examples: [{ command: "tevprober version --format json", does: "Give a script the version" }],
  async run({ flags }) {
    const runtime = { deno: Deno.version.deno, target: Deno.build.target };
    const lines = flags.format === "json"
      ? [JSON.stringify({ name: "tevprober", version: VERSION, runtime, ...NO_AUTHORITY }, null, 2)]
      : [`tevprober ${VERSION}`, ...Object.entries(NO_AUTHORITY).map((pair) => pair.join(": "))];
    await writeOutput(`${lines.join("\n")}\n`);
    return EXIT.done;
  },
});
