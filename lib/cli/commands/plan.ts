import { EXIT, ProberError } from "../../document/error.ts";
import { sortedSet } from "../../document/sets.ts";
import { quote } from "../../document/text.ts";
import { writeOutput } from "../../io/write.ts";
import type { Plan } from "../../plan/schema.ts";
import { fileOf } from "../../policy/test_ids.ts";
import { defineCommand } from "../command.ts";
import { PLAN_FLAGS, planFromFlags, sayWhy } from "../planning.ts";

const FORMATS = {
  json: (plan: Plan) => `${JSON.stringify(plan, null, 2)}\n`,
  ids: idLines,
  markdown: async (plan: Plan) => (await import("../../plan/markdown.ts")).planMarkdown(plan),
};

/** A list cannot say "and whatever is new here", so a file that may hold new tests is named whole. */
function listedIds({ test_ids, trace, tree }: Plan): readonly string[] {
  if (!trace) return test_ids;
  const gone = new Set(
    tree?.files.filter((file) => file.content_hash === null).map(({ path }) => path),
  );
  const whole = new Set(trace.reshaped_paths);
  const kept = test_ids.filter((id) => !whole.has(fileOf(id)));
  return sortedSet([...kept, ...whole]).filter((id) => !gone.has(fileOf(id)));
}

function idLines(plan: Plan): string {
  const test_ids = listedIds(plan);
  const split = test_ids.find((id) => /[\r\n]/.test(id));
  if (split === undefined) return test_ids.map((id) => `${id}\n`).join("");
  const message = `Cannot print ${quote(split)} on one line`;
  throw new ProberError("usage", message, "Use --format json");
}

export default defineCommand({
  description: "Decide what must be tested for a change, and print the sealed plan.",
  flags: {
    ...PLAN_FLAGS,
    output: { value: "FILE", help: "Write here instead of standard output" },
    format: {
      value: "FORMAT",
      choices: ["json", "ids", "markdown"],
      help: "What to print (default: json); with ids, FULL prints nothing and exits 4",
    },
  },
  examples: [
    {
      command: "tevprober plan --since origin/main --output probe-plan.json",
      does: "Plan for this branch and the working tree",
    },
    {
      command: "tevprober plan --changed-path src/cart.py --format ids",
      does: "List the test ids that one file needs",
    },
    {
      command: "git diff --name-only -z HEAD~ | tevprober plan --changed-paths-from -",
      does: "Plan for a list of paths",
    },
  ],
  async run({ root, flags }) {
    const { output, format = "json" } = flags;
    const plan = await planFromFlags(root, flags, { outputs: [output] });
    await writeOutput(await FORMATS[format](plan), output);
    sayWhy(plan);
    if (plan.mode === "HOLD") return EXIT.hold;
    return plan.mode === "FULL" && format === "ids" ? EXIT.full : EXIT.done;
  },
});
