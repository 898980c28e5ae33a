import { EXIT, ProberError } from "../../document/error.ts";
import { checkWritable } from "../../io/write.ts";
import { say } from "../../io/terminal.ts";
import type { Plan } from "../../plan/schema.ts";
import { defineCommand, type FlagValues } from "../command.ts";
import { NO_PLAN_FLAGS, PLAN_FLAGS, planFor, sayWhy } from "../planning.ts";
import { readPolicy } from "../policy_file.ts";
import { record, sayRecorded } from "../recording.ts";
import { checkRunFlags, finishRun, RUN_FLAGS, runFromFlags, runOutputs } from "../running.ts";
import { readPlan, SHARD_FLAGS, shardFromFlags } from "../sharding.ts";
import { checkTraceTarget, DEFAULT_TRACE_PATH, traceFile } from "../trace_file.ts";
import type { Planned } from "../trace_planning.ts";

const FLAGS = {
  policy: PLAN_FLAGS.policy,
  trace: PLAN_FLAGS.trace,
  seed: PLAN_FLAGS.seed,
  full: { help: "Record every test, even those that no change reaches" },
  "allow-full": { help: "Accepted as in `run`; this command always allows FULL" },
  ...RUN_FLAGS,
  plan: {
    value: "FILE",
    help: "The FULL plan to record; for a shard, with --manifest and --shard",
  },
  ...SHARD_FLAGS,
} as const;

async function givenPlan(file: string | undefined): Promise<Plan> {
  const plan = await readPlan(file);
  if (plan.mode === "FULL") return plan;
  throw new ProberError(
    "usage",
    `Cannot record a ${plan.mode} plan`,
    "Make it with `tevprober plan --full`",
  );
}

async function planRecording(
  root: string,
  flags: FlagValues<typeof FLAGS>,
  full: boolean,
): Promise<Planned> {
  if ((flags.plan ?? flags.manifest) !== undefined) return { plan: await givenPlan(flags.plan) };
  const policyFile = await readPolicy(root, flags.policy);
  const traced = policyFile.policy.rules.some((rule) => rule.from_trace);
  if (!traced) say('note: No rule has "from_trace": true, so plans will not use this recording');
  // Without a trace rule, an empty change set is HOLD.
  const whole = traced ? { full } : { full: true, "changed-path": ["."] };
  const { trace, seed } = flags;
  const options = { policyFile, outputs: runOutputs({ root, flags }), recording: true };
  return await planFor(root, { ...NO_PLAN_FLAGS, trace, seed, ...whole }, options);
}

export default defineCommand({
  description: "Run the tests, report on them, and write down what each depends on. With a trace " +
    "present, it runs only what the changes reach and keeps the rest.",
  flags: FLAGS,
  passthrough: true,
  examples: [
    { command: "tevprober record", does: "Bring the trace up to date" },
    {
      command: "tevprober record --full --jobs auto --report probe-report.json",
      does: "Be the main branch's test job",
    },
    {
      command: "tevprober record --trace .tevprober/py312.trace",
      does: "Keep one trace for each environment",
    },
  ],
  async run(invocation) {
    const { root, flags } = invocation;
    const file = traceFile(root, flags.trace);
    await checkRunFlags(invocation, [file, flags.plan, flags.manifest]);
    await checkWritable(file);
    checkTraceTarget(file);
    const outputs = [...runOutputs(invocation), flags.plan, flags.manifest];
    const attempt = async (full: boolean) => {
      const { plan, tree, trace } = await planRecording(root, flags, full);
      const selection = await shardFromFlags(plan, flags);
      sayWhy(plan, 5, false);
      const common = { selection, outputs, fresh: flags.plan === undefined };
      const earlier = plan.trace === null ? undefined : trace;
      return await record({
        root,
        plan,
        tree,
        earlier,
        file,
        outputs,
        run: (options) => runFromFlags(plan, invocation, { ...common, ...options }),
      });
    };
    let recorded = await attempt(flags.full);
    if (recorded.run.otherEnvironment) {
      for (const { message } of recorded.run.verdict.problems) say(message);
      recorded = await attempt(true);
    }
    const code = await finishRun(recorded.run, invocation);
    sayRecorded(recorded, flags.trace ?? DEFAULT_TRACE_PATH);
    return code === EXIT.done ? recorded.refusal?.exitCode ?? code : code;
  },
});
