import { isEmpty, selectionOf } from "../../run/selection.ts";
import { defineCommand } from "../command.ts";
import { sayWhy } from "../planning.ts";
import { checkRunFlags, finishRun, RUN_FLAGS, runFromFlags, standBy } from "../running.ts";
import { readPlan, sayRefusal, SHARD_FLAGS, shardFromFlags } from "../sharding.ts";

export default defineCommand({
  description: "Verify a plan's seal, run exactly its tests, and write the sealed report.",
  flags: {
    plan: { value: "FILE", help: "The plan to run; - is standard input" },
    "allow-full": { help: "Run the whole suite if the plan is FULL, rather than exit 4" },
    ...SHARD_FLAGS,
    ...RUN_FLAGS,
  },
  examples: [
    {
      command: "tevprober run --plan probe-plan.json --allow-full --report probe-report.json",
      does: "Run whatever the plan asks for",
    },
    {
      command: "tevprober plan --since origin/main | tevprober run --plan - --junit junit.xml",
      does: "Run a narrow plan, and give the results to CI",
    },
    {
      command: "tevprober run --plan probe-plan.json --manifest probe-manifest.json --shard 2",
      does: "Run the second shard",
    },
  ],
  async run(invocation) {
    const { flags } = invocation;
    const outputs = [flags.plan, flags.manifest];
    await checkRunFlags(invocation, outputs);
    const plan = await readPlan(flags.plan);
    const selection = await shardFromFlags(plan, flags);
    sayWhy(plan);
    // Making the manifest took --allow-full already.
    const allowFull = flags["allow-full"] || selection !== undefined;
    const refused = sayRefusal(plan, allowFull);
    if (refused !== undefined) return refused;
    // Checking the tree takes time, in which pytest can start.
    if (plan.tree && !isEmpty(selection ?? selectionOf(plan))) {
      standBy(invocation, plan.runner, plan.trace !== null);
    }
    const run = await runFromFlags(plan, invocation, { allowFull, outputs, selection });
    return await finishRun(run, invocation);
  },
});
