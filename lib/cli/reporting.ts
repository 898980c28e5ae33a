import { EXIT, type ExitCode } from "../document/error.ts";
import { fileError } from "../io/failure.ts";
import { join } from "../io/path.ts";
import { say } from "../io/terminal.ts";
import { optionalVariable } from "../io/variables.ts";
import { writeAtomically, writeOutput } from "../io/write.ts";
import type { Plan } from "../plan/schema.ts";
import type { Report } from "../report/schema.ts";
import type { Status } from "../run/results.ts";
import type { Redactor } from "../run/secrets.ts";
import type { Flags, FlagValues } from "./command.ts";
import { checkOutputs } from "./outputs.ts";
import { sayVerdict } from "./run_display.ts";

/** Where the report goes when no file is named and standard output is a terminal. */
const DEFAULT_REPORT = "probe-report.json";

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

/** Where the report goes. `-` is standard output. */
export function reportPath({ root, flags }: ReportInvocation): string {
  return flags.report ?? (Deno.stdout.isTerminal() ? join(root, DEFAULT_REPORT) : "-");
}

/** Refuses report flags that cannot be obeyed, or that would overwrite one of `others`. */
export function checkReportFlags(
  invocation: ReportInvocation,
  others: readonly (string | undefined)[],
): Promise<void> {
  const { junit, summary } = invocation.flags;
  return checkOutputs([reportPath(invocation), junit, summary], others);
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

/** Writes a report and whatever else the flags ask for, says how it went, and gives its code. */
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
