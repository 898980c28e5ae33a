import { readTree } from "../../changes/tree.ts";
import { EXIT, ProberError } from "../../document/error.ts";
import { plural, quote } from "../../document/text.ts";
import { basename, join } from "../../io/path.ts";
import { lstatOrNull } from "../../io/read.ts";
import { say } from "../../io/terminal.ts";
import { writeAtomically } from "../../io/write.ts";
import { DEFAULT_POLICY_PATH } from "../../policy/schema.ts";
import { starterPolicy } from "../../policy/starter.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  description: "Write a first policy from the project's layout. It never overwrites one.",
  flags: {},
  examples: [
    { command: "tevprober init", does: "Write .tevprober/repository.json" },
    { command: "tevprober init --root backend", does: "Start a project that lives in a subfolder" },
  ],
  async run({ root }) {
    const file = join(root, DEFAULT_POLICY_PATH);
    if (lstatOrNull(file)) {
      throw new ProberError(
        "precondition",
        `Cannot write ${quote(file)}: it exists already`,
        "Look for its faults with `tevprober check`, or move it away to start again",
      );
    }
    const policy = starterPolicy(basename(root), [...(await readTree(root, [])).files.keys()]);
    await writeAtomically(file, `${JSON.stringify(policy, null, 2)}\n`);
    const patterns = plural(policy.authority_patterns.length, "authority pattern");
    say(
      `Wrote ${DEFAULT_POLICY_PATH}, with ${plural(policy.rules.length, "rule")} and ${patterns}`,
    );
    say("Commit it, and have git ignore /probe-*.json, where plans and reports go");
    say(
      "Run `tevprober test`: the first time it records, and then it runs what your changes reach",
    );
    return EXIT.done;
  },
});
