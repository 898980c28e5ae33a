import { EXIT, type ExitCode, ProberError } from "../document/error.ts";
import { plural, quote } from "../document/text.ts";
import { checkMutationPlans, runMutationPlans } from "../guards/engine.ts";
import { findPlanFiles, type PlanFile, readPlanFile } from "../guards/guard.ts";
import type { Judge } from "../guards/judge.ts";
import { notePath } from "../guards/note.ts";
import { restoreTree } from "../guards/recovery.ts";
import { join } from "../io/path.ts";
import { lstatOrNull } from "../io/read.ts";
import { paint, say } from "../io/terminal.ts";
import { checkWritable, isStream, realTarget, writeOutput } from "../io/write.ts";
import type { Policy } from "../policy/policy.ts";
import { DEFAULT_POLICY_PATH } from "../policy/schema.ts";
import { fileOf } from "../policy/test_ids.ts";
import type { Flags, Invocation } from "./command.ts";
import { withInterrupt } from "./interrupt.ts";
import { mutationDisplay, sayMutationVerdict } from "./mutation_display.ts";
import { NO_PLAN_FLAGS, PLAN_FLAGS, planFromFlags } from "./planning.ts";
import { POLICY_FLAG, readPolicy } from "./policy_file.ts";
import { PRECONDITIONS } from "./preconditions.ts";
import { EXIT_BY_STATUS } from "./reporting.ts";

const DEFAULT_REPORT = "probe-mutation-report.json";

/** The flags of `mutate` that hold for any judge. */
export const MUTATE_FLAGS = {
  check: { help: "Only check that the plans are well formed and still fit the tree" },
  restore: { help: "Undo what a killed run left, unless the file was edited since" },
  report: {
    value: "FILE",
    help: `Write the report here (default: standard output, or on a terminal ${DEFAULT_REPORT})`,
  },
  timeout: {
    value: "SECONDS",
    number: { min: 0.001 },
    help: "The limit for each run of a test (default for a mutant: 5 times its baseline, plus 10)",
  },
  policy: POLICY_FLAG,
  trace: PLAN_FLAGS.trace,
} as const satisfies Flags;

type MutateInvocation = Omit<Invocation<typeof MUTATE_FLAGS>, "passthrough">;

function refuseTogether(flag: string, others: Readonly<Record<string, unknown>>): void {
  const other = Object.keys(others).find((name) => others[name]);
  if (other === undefined) return;
  throw new ProberError("usage", `Cannot use ${flag} with ${other}`, "Leave one of them out");
}

async function restore({ root, flags, operands }: MutateInvocation): Promise<ExitCode> {
  refuseTogether("--restore", {
    "--check": flags.check,
    "--report": flags.report,
    "a plan": operands.length,
  });
  const restored = await restoreTree(root);
  if (restored === "nothing") say("Nothing to restore: no mutation run has left a note");
  else if (restored === "note") say("Removed the note. No file held a mutant");
  else say(`Restored ${quote(restored.path)}, and removed the note`);
  return EXIT.done;
}

async function check(root: string, plans: readonly PlanFile[], judge: Judge): Promise<ExitCode> {
  // A job that only checks files may well have no test framework installed.
  const lacking: Judge["lacking"] = (guards) =>
    judge.lacking(guards).catch((error) => {
      if (!(error instanceof ProberError && error.code === "tool")) throw error;
      say(`${paint("yellow", "warning:")} The tests' names were not checked. ${error.message}`);
      return [];
    });
  const guards = await checkMutationPlans(plans, { root, judge: { ...judge, lacking } });
  for (const { file, mutants } of guards) {
    say(`${paint("green", "valid")}  ${quote(file)}: ${plural(mutants.length, "edit")}`);
  }
  return EXIT.done;
}

async function checkReportPath(path: string, inputs: readonly string[]): Promise<void> {
  if (!isStream(path) && inputs.map(realTarget).includes(realTarget(path))) {
    const message = `Cannot write the report to ${quote(path)}: the run needs that file`;
    throw new ProberError("usage", message, "Name another file");
  }
  await checkWritable(path);
}

/** Does what the flags ask, with the judge that `judgeFor` gives for the project's policy, if any. */
export async function mutateFromFlags(
  invocation: MutateInvocation,
  judgeFor: (policy: Policy | undefined) => Judge,
): Promise<ExitCode> {
  const { root, flags, operands } = invocation;
  if (flags.restore) return await restore(invocation);
  if (flags.check) refuseTogether("--check", { "--report": flags.report });
  for (const precondition of PRECONDITIONS) await precondition(root);
  const files = findPlanFiles(root, operands);
  const plans: PlanFile[] = [];
  for (const file of files) plans.push(await readPlanFile(root, file));
  const policyPath = flags.policy ?? join(root, DEFAULT_POLICY_PATH);
  const hasPolicy = flags.policy !== undefined || lstatOrNull(policyPath) !== null;
  const policyFile = hasPolicy ? await readPolicy(root, flags.policy) : undefined;
  const judge = judgeFor(policyFile?.policy);
  if (flags.check) return await check(root, plans, judge);

  const edited = plans.flatMap(({ plan }) => plan.edits.map(({ path }) => path));
  const used = [...new Set([...edited, ...plans.map(({ plan }) => fileOf(plan.test_id))])];
  const output = flags.report ?? (Deno.stdout.isTerminal() ? join(root, DEFAULT_REPORT) : "-");
  const inputs = [...files, policyPath, notePath(root), ...used.map((path) => join(root, path))];
  await checkReportPath(output, flags.trace ? [...inputs, flags.trace] : inputs);
  const planFor = policyFile &&
    ((path: string) =>
      planFromFlags(root, { ...NO_PLAN_FLAGS, trace: flags.trace, "changed-path": [path] }, {
        policyFile,
        outputs: [notePath(root), output],
      }));
  const report = await withInterrupt((signal) =>
    runMutationPlans(plans, {
      root,
      judge,
      signal,
      policy: policyFile?.policy,
      planFor,
      timeoutSeconds: flags.timeout,
      onEvent: mutationDisplay(edited.length),
    })
  );
  sayMutationVerdict(report);
  await writeOutput(`${JSON.stringify(report, null, 2)}\n`, output);
  return report.status === "HOLD" ? EXIT.hold : EXIT_BY_STATUS[report.status];
}
