import { EXIT } from "../../document/error.ts";
import { say } from "../../io/terminal.ts";
import { writeAtomically } from "../../io/write.ts";
import type { RunnerSettings } from "../../policy/runner_settings.ts";
import { startsDebugger } from "../../run/arguments.ts";
import { defineCommand } from "../command.ts";
import { PLAN_FLAGS, planFor, sayWhy } from "../planning.ts";
import {
  checkRunFlags,
  finishRun,
  RUN_FLAGS,
  runFromFlags,
  runOutputs,
  standBy,
} from "../running.ts";
import { savings } from "../savings.ts";
import { checkTraceTarget, DEFAULT_TRACE_PATH, traceFile } from "../trace_file.ts";

export default defineCommand({
  description: "Plan for what has changed, then run the plan. A FULL plan runs the whole suite, " +
    "and records it if the policy has a trace rule and there is no trace.",
  flags: {
    ...PLAN_FLAGS,
    output: { value: "FILE", help: "Also write the plan here" },
    ...RUN_FLAGS,
    "allow-full": { help: "Accepted as in `run`; this command always allows FULL" },
  },
  passthrough: true,
  examples: [
    {
      command: "tevprober test",
      does: "Test what differs from the trace, or from the default branch",
    },
    { command: "tevprober test -- -x --pdb", does: "Debug the first failure" },
    {
      command: "tevprober test --since origin/main --report probe-report.json --junit junit.xml",
      does: "Test a pull request in CI",
    },
  ],
  async run(invocation) {
    const { root, flags, passthrough } = invocation;
    const file = traceFile(root, flags.trace);
    await checkRunFlags(invocation, [flags.output, file]);
    const outputs = [flags.output, ...runOutputs(invocation)];
    const onTraced = (settings: RunnerSettings) => standBy(invocation, settings, true);
    const prepare = async (chosen: typeof flags) => {
      const planned = await planFor(root, chosen, { outputs, defaultBranch: true, onTraced });
      if (flags.output !== undefined) {
        await writeAtomically(flags.output, `${JSON.stringify(planned.plan, null, 2)}\n`);
      }
      return planned;
    };
    const { plan, trace } = await prepare(flags);
    const records = !startsDebugger(passthrough) &&
      plan.causes.some(({ kind }) => kind === "no_trace" || kind === "unusable_trace");
    sayWhy(plan, 5, !records);
    if (plan.mode === "HOLD") return EXIT.hold;
    const options = { allowFull: true, fresh: true };
    if (records) {
      checkTraceTarget(file);
      const { record, sayRecorded } = await import("../recording.ts");
      const run = (more: object) => runFromFlags(plan, invocation, { ...options, ...more });
      const recorded = await record({ root, plan, file, outputs, run });
      const code = await finishRun(recorded.run, invocation);
      sayRecorded(recorded, flags.trace ?? DEFAULT_TRACE_PATH);
      return code;
    }
    let run = await runFromFlags(plan, invocation, options);
    if (run.otherEnvironment) {
      const { problems } = run.verdict;
      // A list on standard input has been read, and the whole suite does not need it.
      const whole = await prepare({ ...flags, full: true, "changed-paths-from": undefined });
      say(["", ...problems.map(({ message }) => message), "So the whole suite runs"].join("\n"));
      run = await runFromFlags(whole.plan, invocation, options);
      const code = await finishRun(run, invocation);
      say(`hint: ${problems[0]!.hint}`);
      return code;
    }
    const code = await finishRun(run, invocation);
    if (trace) { for (const line of savings(trace.index, run)) say(line); }
    return code;
  },
});
