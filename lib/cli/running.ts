import { EXIT, type ExitCode, ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";
import { fileError } from "../io/failure.ts";
import { join } from "../io/path.ts";
import { say, usesColour } from "../io/terminal.ts";
import { optionalVariable } from "../io/variables.ts";
import { checkWritable, isStream, realTarget, writeAtomically, writeOutput } from "../io/write.ts";
import type { Plan } from "../plan/schema.ts";
import { RUN_LIMITS, type RunnerSettings } from "../policy/runner_settings.ts";
import { buildReport, type Run } from "../report/build.ts";
import { type CheckedRun, executePlan, type RunOptions } from "../report/run_plan.ts";
import type { Report } from "../report/schema.ts";
import { checkPassthrough, readsInput } from "../run/arguments.ts";
import { describingEnvironment } from "../run/environment_check.ts";
import type { Status } from "../run/results.ts";
import type { Redactor } from "../run/secrets.ts";
import { Standby } from "../run/start.ts";
import type { Flags, FlagValues } from "./command.ts";
import { DURATION_FLAGS, readDurations } from "./durations.ts";
import { withInterrupt } from "./interrupt.ts";
import { PYTEST_FLAGS, pytestCommand } from "./pytest_flag.ts";
import { jobProgress, OutputEcho, sayVerdict } from "./run_display.ts";

/** Where the report goes when no file is named and standard output is a terminal. */
const DEFAULT_REPORT = "probe-report.json";

const MAX_JOBS = 256;

/** The flags of every command that writes a report. */
export const REPORT_FLAGS = {
  report: {
    value: "FILE",
    help: `Write the report here (default: standard output, or on a terminal ${DEFAULT_REPORT})`,
  },
  junit: { value: "FILE", help: "Also write the results as JUnit XML" },
  summary: {
    value: "FILE",
    help: "Also write a Markdown summary (default: append it to $GITHUB_STEP_SUMMARY, if set)",
  },
} as const satisfies Flags;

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

/** The part of a command's invocation that says where its report goes. */
export interface ReportInvocation {
  readonly root: string;
  readonly flags: FlagValues<typeof REPORT_FLAGS>;
}

/** The exit code for each status. */
export const EXIT_BY_STATUS: Readonly<Record<Status, ExitCode>> = {
  PASS: EXIT.done,
  FAIL: EXIT.failed,
  ERROR: EXIT.usage,
  MISMATCH: EXIT.mismatch,
  TIMEOUT: EXIT.timeout,
};

/** The files that the run flags name, which are not changes. */
export function runOutputs(flags: RunInvocation["flags"]): (string | undefined)[] {
  return [flags.report, flags.junit, flags.summary, ...flags.durations];
}

function reportPath({ root, flags }: ReportInvocation): string {
  return flags.report ?? (Deno.stdout.isTerminal() ? join(root, DEFAULT_REPORT) : "-");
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

/** Refuses report flags that cannot be obeyed, or that would overwrite one of `others`. */
export function checkReportFlags(
  invocation: ReportInvocation,
  others: readonly (string | undefined)[],
): Promise<void> {
  const { junit, summary } = invocation.flags;
  return checkOutputs([reportPath(invocation), junit, summary], others);
}

/** Refuses outputs that cannot be written, or that would overwrite each other or one of `others`. */
export async function checkOutputs(
  outputs: readonly (string | undefined)[],
  others: readonly (string | undefined)[],
): Promise<void> {
  const isGiven = (path: string | undefined): path is string => path !== undefined;
  const taken = new Set(others.filter(isGiven).filter((path) => !isStream(path)).map(realTarget));
  for (const path of outputs.filter(isGiven)) {
    await checkWritable(path);
    const target = isStream(path) ? path : realTarget(path);
    if (taken.has(target) && target !== "/dev/null") {
      const message = `Cannot use ${quote(path)} for two documents`;
      throw new ProberError("usage", message, "Give each of them a file of its own");
    }
    taken.add(target);
  }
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
      outputs: [...runOutputs(flags), ...options.outputs ?? []],
    }), launch.interactive);
  echo.end();
  return run;
}

async function writeSummary(
  report: Report,
  plan: Plan,
  redactor: Redactor,
  path: string | undefined,
): Promise<void> {
  const shared = optionalVariable("GITHUB_STEP_SUMMARY");
  if (path === undefined && !shared) return;
  const { markdownSummary } = await import("../report/summary.ts");
  const text = markdownSummary(report, plan, (each) => redactor.redact(each));
  if (path !== undefined && path !== shared) return await writeAtomically(path, text);
  // Nobody asked for this file, so it cannot fail the run.
  await Deno.writeTextFile(shared!, `\n${text}`, { append: true }).catch((error) =>
    say(`warning: ${fileError("add the summary to", shared!, error).message}`)
  );
}

/** Writes a run's report and whatever else the flags ask for, says how it went, and gives its code. */
export async function finishRun(run: Run, invocation: RunInvocation): Promise<ExitCode> {
  const { plan, session } = run;
  const report = await buildReport(run);
  return await writeReport(report, plan, session.redactor, invocation, session.parts !== undefined);
}

/** The second half of {@link finishRun}, for a report that is already made. */
export async function writeReport(
  report: Report,
  plan: Plan,
  redactor: Redactor,
  invocation: ReportInvocation,
  inParts = false,
): Promise<ExitCode> {
  const { flags } = invocation;
  sayVerdict(report, inParts);
  await writeOutput(`${JSON.stringify(report, null, 2)}\n`, reportPath(invocation));
  if (flags.junit !== undefined) {
    const { junitXml } = await import("../report/junit.ts");
    await writeAtomically(flags.junit, junitXml(report));
  }
  await writeSummary(report, plan, redactor, flags.summary);
  return EXIT_BY_STATUS[report.status];
}
