import { type ExitCode, ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";
import { usesColour } from "../io/terminal.ts";
import type { Plan } from "../plan/schema.ts";
import { RUN_LIMITS, type RunnerSettings } from "../policy/runner_settings.ts";
import { buildReport, type Run } from "../report/build.ts";
import { type CheckedRun, executePlan, type RunOptions } from "../report/run_plan.ts";
import { checkPassthrough, readsInput } from "../run/arguments.ts";
import { describingEnvironment } from "../run/environment_check.ts";
import { Standby } from "../run/start.ts";
import type { Flags, FlagValues } from "./command.ts";
import { DURATION_FLAGS, readDurations } from "./durations.ts";
import { withInterrupt } from "./interrupt.ts";
import { PYTEST_FLAGS, pytestCommand } from "./pytest_flag.ts";
import { checkReportFlags, REPORT_FLAGS, reportPath, writeReport } from "./reporting.ts";
import { jobProgress, OutputEcho } from "./run_display.ts";

const MAX_JOBS = 256;

/** The flags of every command that runs tests. */
export const RUN_FLAGS = {
  ...REPORT_FLAGS,
  jobs: { value: "N", help: "Share the tests among N pytest processes; auto is one for each core" },
  ...DURATION_FLAGS,
  "random-order": { help: "Run the tests in the order that the plan's seed gives" },
  timeout: {
    value: "SECONDS",
    number: { min: 0.001 },
    help: `Stop after this long (default: the policy's, else ${RUN_LIMITS.timeoutSeconds.default})`,
  },
  "max-output": {
    value: "BYTES",
    number: { min: 0, whole: true },
    help: "Keep this much of pytest's output (default: the policy's, else 1 MiB)",
  },
  ...PYTEST_FLAGS,
} as const satisfies Flags;

/** The part of a command's invocation that says how to run. */
export interface RunInvocation {
  readonly root: string;
  readonly flags: FlagValues<typeof RUN_FLAGS>;
  readonly passthrough: readonly string[];
}

/** The files that the run flags name, and the default report, which are not changes. */
export function runOutputs(invocation: Omit<RunInvocation, "passthrough">): (string | undefined)[] {
  const { flags } = invocation;
  return [reportPath(invocation), flags.junit, flags.summary, ...flags.durations];
}

function isInteractive({ passthrough }: RunInvocation): boolean {
  return readsInput(passthrough) && Deno.stdin.isTerminal() && Deno.stderr.isTerminal();
}

function jobCount(jobs: string | undefined): number {
  if (jobs === "auto") return Math.min(navigator.hardwareConcurrency, MAX_JOBS);
  if (jobs === undefined) return 1;
  if (/^\d+$/.test(jobs) && Number(jobs) >= 1 && Number(jobs) <= MAX_JOBS) return Number(jobs);
  const hint = `Give auto, or a whole number from 1 to ${MAX_JOBS}`;
  throw new ProberError("usage", `Cannot use ${quote(jobs)} for --jobs`, hint);
}

/** Refuses bad run flags before any work. `others` are the command's other files, to keep safe. */
export async function checkRunFlags(
  invocation: RunInvocation,
  others: readonly (string | undefined)[] = [],
): Promise<void> {
  const { flags, passthrough } = invocation;
  checkPassthrough(passthrough, isInteractive(invocation));
  pytestCommand(flags.pytest);
  jobCount(flags.jobs);
  const { max } = RUN_LIMITS.maxOutputBytes;
  if ((flags["max-output"] ?? 0) > max) {
    throw new ProberError("usage", `--max-output is over the limit of ${max}`, "Ask for less");
  }
  await checkReportFlags(invocation, others);
}

/** What the flags say about how pytest is started. */
function launchOptions(invocation: RunInvocation) {
  const { root, flags, passthrough } = invocation;
  return {
    root,
    passthrough,
    interactive: isInteractive(invocation),
    pytest: pytestCommand(flags.pytest),
    args: usesColour() ? ["--color=yes"] : [],
  };
}

let standby: Standby | undefined;

/**
 * Starts pytest for the next {@link runFromFlags}, so that the two programs' start-ups overlap.
 * `traced` says whether its plan is expected to come from a trace. A wrong guess costs no result.
 */
export function standBy(
  invocation: RunInvocation,
  settings: RunnerSettings,
  traced: boolean,
): void {
  if (standby) return;
  const request = { ...launchOptions(invocation), settings };
  standby = new Standby(traced ? describingEnvironment(request) : request);
  addEventListener("unload", () => standby!.dismiss());
}

/** Runs a plan as the flags say, showing pytest's output and stopping cleanly on Ctrl-C. */
export async function runFromFlags(
  plan: Plan,
  invocation: RunInvocation,
  options: Partial<RunOptions> = {},
): Promise<CheckedRun> {
  const { root, flags } = invocation;
  const launch = launchOptions(invocation);
  const echo = new OutputEcho();
  const jobs = jobCount(flags.jobs);
  const durations = options.durations ??
    (jobs > 1 ? await readDurations(root, flags.durations) : undefined);
  const run = await withInterrupt((signal) =>
    executePlan(plan, {
      ...launch,
      standby,
      signal,
      timeoutSeconds: flags.timeout,
      maxOutputBytes: flags["max-output"],
      onOutput: echo.write,
      jobs,
      durations,
      randomOrder: flags["random-order"] || undefined,
      ...jobs > 1 && { onEvent: jobProgress() },
      ...options,
      args: [...launch.args, ...options.args ?? []],
      outputs: [...runOutputs(invocation), ...options.outputs ?? []],
    }), launch.interactive);
  echo.end();
  return run;
}

/** Makes a run's report, and writes it as {@link writeReport} does. */
export async function finishRun(run: Run, invocation: RunInvocation): Promise<ExitCode> {
  const { plan, session } = run;
  const report = await buildReport(run);
  return await writeReport(report, plan, session.redactor, invocation, session.parts !== undefined);
}
