import { EXIT } from "../../document/error.ts";
import { writeAtomically } from "../../io/write.ts";
import { defineCommand } from "../command.ts";
import { PLAN_FLAGS, planFromFlags, sayWhy } from "../planning.ts";
import { checkRunFlags, finishRun, RUN_FLAGS, runFromFlags, runOutputs } from "../running.ts";

export default defineCommand({
  description: "Plan for what has changed, then run the plan. A FULL plan runs the whole suite.",
  flags: {
    ...PLAN_FLAGS,
    output: { value: "FILE", help: "Also write the plan here" },
    ...RUN_FLAGS,
    "allow-full": { help: "Accepted as in `run`; this command always allows FULL" },
  },
  passthrough: true,
  examples: [
    { command: "tevprober test", does: "Test what differs from the default branch" },
    { command: "tevprober test -- -x --pdb", does: "Debug the first failure" },
    {
      command: "tevprober test --since origin/main --report probe-report.json --junit junit.xml",
      does: "Test a pull request in CI",
    },
  ],
  async run(invocation) {
    const { root, flags } = invocation;
    await checkRunFlags(invocation, [flags.output]);
    const outputs = [flags.output, ...runOutputs(flags)];
    const plan = await planFromFlags(root, flags, { outputs, defaultBranch: true });
    if (flags.output !== undefined) {
      await writeAtomically(flags.output, `${JSON.stringify(plan, null, 2)}\n`);
    }
    sayWhy(plan);
    if (plan.mode === "HOLD") return EXIT.hold;
    const run = await runFromFlags(plan, invocation, { allowFull: true, fresh: true });
    return await finishRun(run, invocation);
  },
});
