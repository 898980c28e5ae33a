import { ProjectCopy } from "../audit/copy.ts";
import { establishBaseline } from "../audit/imports.ts";
import { Journal } from "../audit/journal.ts";
import type { Replay } from "../audit/replay.ts";
import { recentCommits, replayCommits } from "../audit/replay_commits.ts";
import { replayFaults } from "../audit/replay_faults.ts";
import { checkInterrupt, type Suite } from "../audit/suite.ts";
import type { Findings } from "../audit/totals.ts";
import { duration } from "../audit/wording.ts";
import type { Outputs } from "../changes/left_out.ts";
import { readTree, type Tree } from "../changes/tree.ts";
import { ProberError } from "../document/error.ts";
import { hashDocument } from "../document/seal.ts";
import { plural, printable } from "../document/text.ts";
import { paint, say } from "../io/terminal.ts";
import { VERSION } from "../version.ts";
import { sayProgress } from "./audit_display.ts";
import { selectorIn } from "./audit_selector.ts";
import type { PolicyFile } from "./policy_file.ts";
import { readTrace } from "./trace_file.ts";

/** An audit that makes changes of its own. */
export interface ReplayRequest {
  readonly changes: { readonly faults: number; readonly seed: number } | {
    readonly commits: number;
  };
  /** The trace to audit. Without one, the copy gets a trace of its own. */
  readonly trace: string | undefined;
  readonly policyFile: PolicyFile;
  readonly suite: Suite;
  readonly outputs: Outputs;
}

function warn(message: string): void {
  say(`${paint("yellow", "warning")}: ${message}`);
}

async function journalFor(
  tree: Tree,
  { policyFile, suite, trace }: ReplayRequest,
): Promise<Journal> {
  const key = await hashDocument([
    VERSION,
    policyFile.policy.policy_hash,
    trace === undefined ? null : (await readTrace(trace)).hash,
    suite.pytest ?? null,
    suite.timeoutSeconds ?? null,
    Object.fromEntries(tree.files),
  ]);
  return new Journal(tree.root, key, warn);
}

async function prepare(
  copy: ProjectCopy,
  journal: Journal,
  request: ReplayRequest,
): Promise<Replay> {
  say("Running the whole suite in a copy of the project");
  const { suite, baseline } = await establishBaseline(copy, request.suite);
  const { durations, failures, usage, wallMs } = baseline;
  const tests = plural(Object.keys(durations).length, "test");
  const modules = plural(usage.imported.length, "module");
  say(`${tests} ran in ${duration(wallMs)}, and imported ${modules} from the copy`);
  const failing = [...failures.collectors, ...failures.tests];
  if (failing.length > 0) {
    const count = plural(failing.length, "test fails", "tests fail");
    warn(
      `${count} without any change, and cannot show a miss. The first is ${printable(failing[0]!)}`,
    );
  }
  const selector = selectorIn(copy, suite, request.policyFile, request.trace);
  return { copy, suite, baseline, selector, journal, onProgress: sayProgress };
}

/** Plants faults or replays commits in a copy. The journal is to be discarded after the output. */
export async function replayInCopy(request: ReplayRequest): Promise<[Findings, Journal]> {
  const { changes, suite: { root, signal }, outputs } = request;
  const commits = "commits" in changes ? await recentCommits(root, changes.commits) : [];
  const tree = await readTree(root, outputs);
  const journal = await journalFor(tree, request);
  const findings = await ProjectCopy.with(tree, async (copy) => {
    const replay = await prepare(copy, journal, request);
    return "faults" in changes
      ? await replayFaults(replay, changes.faults, changes.seed)
      : await replayCommits(replay, commits);
  }).finally(() => checkInterrupt(signal));
  const found = findings.changes.length + findings.skipped_commits.length;
  if (found < ("faults" in changes ? changes.faults : changes.commits)) {
    warn(`The project has only ${plural(found, "faults" in changes ? "fault" : "commit")} to try`);
  }
  if (findings.changes.length > 0) return [findings, journal];
  journal.discard();
  const hint = "Replay more commits, or plant faults in today's files with --faults";
  throw new ProberError("precondition", "None of the commits could be replayed", hint);
}
