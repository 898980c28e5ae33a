import { leavesRoot } from "../changes/change_set.ts";
import { pathFromRoot } from "../changes/left_out.ts";
import { ProberError } from "../document/error.ts";
import { sortedSet } from "../document/sets.ts";
import { printable, quote, shortList } from "../document/text.ts";
import { fileError } from "../io/failure.ts";
import { join } from "../io/path.ts";
import { fileOf } from "../policy/test_ids.ts";
import { collectTests } from "../run/collect.ts";
import { eventOf } from "../run/events.ts";
import { reportable } from "../run/output.ts";
import type { SessionRequest } from "../run/request.ts";
import { isFailure, type TestResult } from "../run/results.ts";
import { runSession, type Session } from "../run/session.ts";
import { judge, type Verdict } from "../run/verdict.ts";
import type { Guard, Mutant } from "./guard.ts";
import {
  type Baseline,
  type Finding,
  INTERRUPTED,
  type Judge,
  notGreen,
  timedOut,
} from "./judge.ts";
import tevprober_guard from "./plugin/tevprober_guard.py" with { type: "text" };
import { type Seen, useOf } from "./shadow.ts";

const OUTPUT_LINES_SHOWN = 10;

/** How to start pytest for a guard test. `timeoutSeconds` limits the baseline. */
export type PytestOptions = Omit<SessionRequest, "selection" | "plugins">;

/** One run of a guard test. */
interface Attempt {
  readonly session: Session;
  readonly verdict: Verdict;
  readonly seen: Seen | undefined;
}

function emitted<T>({ events }: Session, name: string): T[] {
  return events.flatMap((event) =>
    event.type === "plugin" && event.name === name ? [event.data as T] : []
  );
}

/** A folder that holds pytest back for as long as it exists. */
function makeGate(): string {
  try {
    return Deno.makeTempDirSync({ prefix: "tevprober-" });
  } catch (error) {
    throw fileError("make a folder in", "TMPDIR", error, "Set it to a folder that can be written");
  }
}

/**
 * Runs a guard test. A mutant's run waits in the plugin for `planned`. Without that it is the
 * baseline, which alone watches which files are used, since watching costs time.
 */
async function attempt(
  options: PytestOptions,
  testId: string,
  paths: readonly string[],
  planned?: Promise<unknown>,
): Promise<Attempt> {
  const selection = { named: [testId] };
  const guard_files = paths.map((path) => join(options.root, path));
  const folder = makeGate();
  const settings = { guard_files, guard_watch: planned === undefined, guard_gate: folder };
  const running = runSession({
    ...options,
    selection,
    xdist: false,
    // Only a failure's first line is kept, and pytest's own styles parse every file in a traceback.
    args: [...options.args ?? [], "--tb=native", "--no-header"],
    changedPaths: [...paths, fileOf(testId)],
    plugins: { modules: { tevprober_guard }, settings },
  });
  const opening = Promise.resolve(planned).then(() => Deno.remove(folder));
  const [session] = await Promise.all([running, opening.catch(() => {})]);
  const [seen] = emitted<Seen>(session, "guard_seen");
  return { session, verdict: judge(selection, session), seen };
}

function messageOf({ verdict, session }: Attempt, { test_id, outcome }: TestResult): string {
  // An id that never got collected takes the result of its file.
  const detail = verdict.details.find((each) => each.test_id === test_id) ?? verdict.details[0];
  return reportable(detail?.message.replace(/^E\s+/, "") || outcome, session.redactor);
}

function outputEnd({ output }: Session, count: number): string[] {
  return output.text.split("\n").filter((line) => line.trim() !== "").slice(-count);
}

/** Throws unless every test of the baseline plainly passed. */
function requireGreen(guard: Guard, run: Attempt): void {
  const { session, verdict } = run;
  const clean = (text: string) => reportable(text, session.redactor);
  const others = verdict.tests.filter(({ outcome }) => outcome !== "passed");
  if (verdict.status === "PASS" && others.length === 0) return;
  const { kind } = session.ending;
  const output = verdict.status === "ERROR" ? outputEnd(session, OUTPUT_LINES_SHOWN) : [];
  if (kind === "aborted" || kind !== "timeout" && !eventOf(session.events, "loaded")) {
    const { message, hint } = verdict.problems[0]!;
    const lines = [message, ...kind === "aborted" ? [] : output].map(printable);
    throw new ProberError("tool", lines.join("\n  "), hint);
  }
  const missing = verdict.not_run.filter(({ reason }) => reason === "not_found");
  throw notGreen(guard, [
    ...shortList(
      others,
      (test) => `${clean(test.test_id)}: ${test.outcome}: ${messageOf(run, test)}`,
    ),
    ...missing.map(({ test_id }) => `No test matches ${quote(clean(test_id))}`),
    ...verdict.problems.map(({ message }) => clean(message)),
    ...output,
  ]);
}

/** The finding for a mutant under which nothing failed. */
function survivor(root: string, { target }: Mutant, run: Attempt, baseline: Attempt): Finding {
  const excused = run.verdict.tests.find(({ outcome }) => outcome !== "passed");
  if (excused) {
    const cause = `The test ended as ${excused.outcome}, which is not red: ${
      messageOf(run, excused)
    }`;
    return { verdict: "survived", cause };
  }
  const use = baseline.seen && useOf(root, target, baseline.seen);
  if (!use || use.kind === "used") return { verdict: "survived", cause: "The test still passed" };
  const inside = use.copy && pathFromRoot(root, use.copy);
  const copy = inside && quote(leavesRoot(inside) ? use.copy! : inside);
  if (use.kind === "shadowed") {
    return { verdict: "shadowed", cause: `The test uses the copy ${copy}, not the edited file` };
  }
  const cause = "The test still passed, and pytest's own process never read the edited file";
  return { verdict: "survived", cause: copy ? `${cause}. A child may have used ${copy}` : cause };
}

function findingOf(root: string, mutant: Mutant, run: Attempt, baseline: Attempt): Finding {
  const { session, verdict } = run;
  const invalid = (cause: string): Finding => ({ verdict: "invalid", cause });
  const file = join(root, mutant.target.path);
  const syntaxError = !baseline.seen?.syntax_errors[file] && run.seen?.syntax_errors[file];
  if (syntaxError) return invalid(`The edit breaks the syntax: ${syntaxError}`);
  const collected = eventOf(session.events, "collected");
  const ran = new Set(collected?.ids);
  for (const id of emitted<string>(session, "guard_import_failure")) ran.delete(id);
  const failures = verdict.tests.filter(({ outcome }) => isFailure(outcome));
  const kills = failures.filter(({ test_id }) => ran.has(test_id));
  if (kills[0]) {
    const failedTestIds = kills.map(({ test_id }) => test_id);
    return { verdict: "killed", cause: messageOf(run, kills[0]), failedTestIds };
  }
  if (failures[0]) return invalid(`The edit breaks an import: ${messageOf(run, failures[0])}`);
  if (!collected) {
    return invalid(
      `The edit keeps pytest from starting: ${outputEnd(session, 1).join("").replace(/^E\s+/, "")}`,
    );
  }
  if (verdict.status === "MISMATCH") return invalid("With the edit, the test does not run");
  if (verdict.status === "ERROR") {
    return { verdict: "not_run", cause: verdict.problems[0]!.message };
  }
  return survivor(root, mutant, run, baseline);
}

async function runBaseline(options: PytestOptions, guard: Guard): Promise<Baseline> {
  const { testId } = guard;
  const paths = sortedSet(guard.mutants.map(({ target }) => target.path));
  const baseline = await attempt(options, testId, paths);
  requireGreen(guard, baseline);
  const { python, pytest } = eventOf(baseline.session.events, "loaded")!;
  return {
    testIds: baseline.verdict.tests.map(({ test_id }) => test_id),
    filteredTestIds: baseline.seen?.deselected ?? [],
    versions: { python, pytest },
    async judge(mutant, timeoutSeconds, planned) {
      const run = await attempt(
        { ...options, timeoutSeconds },
        testId,
        [mutant.target.path],
        planned,
      );
      const { ending } = run.session;
      if (ending.kind === "aborted") return INTERRUPTED;
      if (ending.kind === "unstarted") return { verdict: "not_run", cause: ending.problem.message };
      // A test may well fail on being interrupted, which is no kill.
      if (ending.kind === "timeout") return timedOut(timeoutSeconds);
      return findingOf(options.root, mutant, run, baseline);
    },
  };
}

/** Judges mutants with pytest, through the same runner and settings as any other run. */
export function pytestJudge(options: PytestOptions): Judge {
  return {
    async lacking(guards) {
      // Whether pytest collects another kind of file is for the baseline to show.
      const named = guards.map(({ testId }) => testId).filter((id) => fileOf(id).endsWith(".py"));
      if (named.length === 0) return [];
      const { unmatched, errors } = await collectTests({ ...options, selection: { named } });
      const isBroken = (id: string) => errors.some(({ test_id }) => test_id === fileOf(id));
      return guards.filter(({ testId }) => unmatched.includes(testId) || isBroken(testId));
    },
    baseline: (guard, signal) => runBaseline({ ...options, signal }, guard),
  };
}
