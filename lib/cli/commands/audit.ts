import { auditMarkdown } from "../../audit/markdown.ts";
import { auditPage } from "../../audit/page/page.ts";
import type { Audit } from "../../audit/schema.ts";
import { sealAudit } from "../../audit/totals.ts";
import { EXIT, ProberError } from "../../document/error.ts";
import { join } from "../../io/path.ts";
import { writeAtomically } from "../../io/write.ts";
import { DEFAULT_POLICY_PATH } from "../../policy/schema.ts";
import { auditChange } from "../audit_change.ts";
import { sayAudit } from "../audit_display.ts";
import { defineCommand, type Flags, type FlagValues } from "../command.ts";
import { withInterrupt } from "../interrupt.ts";
import { PLAN_FLAGS } from "../planning.ts";
import { readPolicy } from "../policy_file.ts";
import { PYTEST_FLAGS, pytestCommand } from "../pytest_flag.ts";
import { checkOutputs } from "../outputs.ts";
import { traceFile } from "../trace_file.ts";

/** Where the audit goes when no file is named and standard output is a terminal. */
const DEFAULT_REPORT = "probe-audit.json";
const DEFAULT_SEED = 1;
const MOST_CHANGES = 100_000;

const FLAGS = {
  faults: {
    value: "N",
    number: { min: 1, whole: true },
    help: "Plant this many faults, one at a time, in a copy of the project",
  },
  commits: {
    value: "N",
    number: { min: 1, whole: true },
    help: "Replay the last N commits in a copy of the project",
  },
  plan: { value: "FILE", help: "Audit this plan; - is standard input" },
  junit: {
    value: "FILE",
    repeats: true,
    help: "Run nothing, and score the full run that this JUnit XML describes",
  },
  ...PLAN_FLAGS,
  seed: {
    ...PLAN_FLAGS.seed,
    help: `Chooses the faults (default: ${DEFAULT_SEED}); otherwise the seed for the plan`,
  },
  report: {
    value: "FILE",
    help: `Write the JSON here (default: standard output, or on a terminal ${DEFAULT_REPORT})`,
  },
  summary: { value: "FILE", help: "Also write the audit as Markdown" },
  html: { value: "FILE", help: "Also write the audit as one self-contained page" },
  timeout: { value: "SECONDS", number: { min: 0.001 }, help: "The limit for each run of pytest" },
  ...PYTEST_FLAGS,
} as const satisfies Flags;

type Values = FlagValues<typeof FLAGS>;
type Name = keyof Values;

const CHANGE_FLAGS: Name[] = ["changed-path", "changed-paths-from", "since", "campaign", "full"];

/** The flags that each of these makes pointless, and why. */
const CONFLICTS: [Name, Name[], string][] = [
  ["faults", ["commits", "plan", "junit", ...CHANGE_FLAGS], "makes changes of its own"],
  ["commits", ["plan", "junit", "trace", ...CHANGE_FLAGS], "takes its changes from git's history"],
  ["plan", ["policy", "trace", "seed", ...CHANGE_FLAGS], "names a plan that is made already"],
  ["junit", ["pytest", "timeout"], "runs nothing"],
];

function checkFlags(flags: Values): void {
  const isGiven = (name: Name) => [flags[name] ?? []].flat().some((value) => value !== false);
  for (const [name, others, why] of CONFLICTS) {
    const other = isGiven(name) ? others.find(isGiven) : undefined;
    if (other === undefined) continue;
    const message = `Cannot use --${other} with --${name}, which ${why}`;
    throw new ProberError("usage", message, "Leave out one of the two");
  }
  if ((flags.faults ?? flags.commits ?? 0) > MOST_CHANGES) {
    const message = `Cannot audit more than ${MOST_CHANGES} changes`;
    throw new ProberError("usage", message, "Ask for fewer; each one runs the whole suite");
  }
}

/** The audit that the flags ask for, and what to do once it is safely written. */
async function makeAudit(
  root: string,
  flags: Values,
  signal: AbortSignal,
): Promise<[Audit, (() => void)?]> {
  const { faults, commits, plan: planFile, junit: junitFiles, seed = DEFAULT_SEED } = flags;
  const outputs = [flags.report, flags.summary, flags.html];
  const suite = {
    root,
    signal,
    pytest: pytestCommand(flags.pytest),
    timeoutSeconds: flags.timeout,
  };
  if (faults === undefined && commits === undefined) {
    const [change, plan] = await auditChange({ flags, planFile, junitFiles, suite, outputs });
    const kind = junitFiles.length > 0 ? "shadow" : "change";
    return [await sealAudit({ ...plan, kind }, { changes: [change], skipped_commits: [] })];
  }
  const { replayInCopy } = await import("../audit_replay.ts");
  const policyFile = await readPolicy(root, flags.policy);
  const { policy } = policyFile;
  const [findings, journal] = await replayInCopy({
    changes: faults === undefined ? { commits: commits! } : { faults, seed },
    trace: flags.trace,
    policyFile,
    suite: { ...suite, settings: policy.runner ?? {} },
    outputs: [...outputs, flags.trace],
  });
  const about = faults === undefined
    ? { kind: "commits", seed: null } as const
    : { kind: "faults", seed } as const;
  return [await sealAudit({ ...policy, ...about }, findings), () => journal.discard()];
}

export default defineCommand({
  description: "Hold plans against runs of the whole suite. Exits 1 if a plan would have left " +
    "out a failing test.",
  flags: FLAGS,
  examples: [
    {
      command: "tevprober audit",
      does: "Run everything, and check the plan for the current change",
    },
    {
      command: "tevprober audit --plan probe-plan.json --junit junit.xml",
      does: "Score a full run that CI has already made",
    },
    {
      command: "tevprober audit --faults 40 --seed 1 --html audit.html",
      does: "See what 40 planted faults would have got past",
    },
    {
      command: "tevprober audit --commits 20",
      does: "See the time that selection would have saved",
    },
  ],
  async run({ root, flags }) {
    checkFlags(flags);
    const report = flags.report ?? (Deno.stdout.isTerminal() ? join(root, DEFAULT_REPORT) : "-");
    const policy = flags.policy ?? join(root, DEFAULT_POLICY_PATH);
    const inputs = [
      policy,
      traceFile(root, flags.trace),
      flags.plan,
      flags["changed-paths-from"],
      ...flags.junit,
    ];
    await checkOutputs([report, flags.summary, flags.html], inputs);
    const [audit, finish] = await withInterrupt((signal) => makeAudit(root, flags, signal));
    sayAudit(audit);
    await writeAtomically(report, `${JSON.stringify(audit, null, 2)}\n`);
    if (flags.summary !== undefined) await writeAtomically(flags.summary, auditMarkdown(audit));
    if (flags.html !== undefined) await writeAtomically(flags.html, auditPage(audit));
    finish?.();
    return audit.totals.missed_count > 0 ? EXIT.failed : EXIT.done;
  },
});
