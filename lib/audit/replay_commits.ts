import { tryGit } from "../changes/git.ts";
import { ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";
import { leadsToFolder } from "../io/read.ts";
import { describeCause } from "../plan/causes.ts";
import { watched } from "./baseline.ts";
import { auditedChange, judgePlan, timePlan } from "./change.ts";
import { strayError, straysOf } from "./imports.ts";
import type { Entry } from "./journal.ts";
import { type Replay, runTrials } from "./replay.ts";
import { newFailures } from "./score.ts";
import { EVERYTHING, incompleteness, runSuite, type SuiteRun } from "./suite.ts";
import type { Findings } from "./totals.ts";
import { establishTruth } from "./truth.ts";

/** A commit, with its first parent. */
export interface Commit {
  readonly id: string;
  readonly parent: string;
  readonly subject: string;
}

/** The last `count` commits along first parents, oldest first, without one that has no parent. */
export async function recentCommits(root: string, count: number): Promise<Commit[]> {
  const range = ["--first-parent", `--max-count=${Math.min(count, 2 ** 31 - 1)}`, "HEAD", "--"];
  const format = ["-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %P%n%s"];
  const { stdout } = await tryGit(root, "log", ...format, ...range);
  const commits = stdout.split("\0").slice(0, -1).flatMap((record) => {
    const [ids, subject = ""] = record.split("\n");
    const [id, parent] = ids!.split(" ");
    return parent ? [{ id: id!, parent, subject }] : [];
  });
  if (commits.length > 0) return commits.reverse();
  throw new ProberError(
    "precondition",
    `Cannot replay commits in ${quote(root)}: git knows none that has a parent`,
    "Fetch the history with `git fetch --unshallow`, or plant faults with --faults",
  );
}

/** Checks out one commit after another, and runs everything only once at each. */
class History {
  readonly #replay: Replay;
  #last: { id: string; run: SuiteRun } | undefined;

  constructor(replay: Replay) {
    this.#replay = replay;
  }

  async audit({ id, parent, subject }: Commit): Promise<Entry> {
    const { suite, selector } = this.#replay;
    const commit = { id, subject };
    const skip = (reason: string) => ({ commit, reason: reason.split("\n")[0]! });
    if (!await this.#checkOut(parent)) return skip("The project is not in its parent");
    const before = await this.#runAt(parent);
    const unusable = this.#stray(before) ?? incompleteness(before);
    if (unusable) return skip(`At its parent: ${unusable.message}`);
    await this.#checkOut(parent);
    try {
      await selector.record();
    } catch (error) {
      if (!(error instanceof ProberError) || error.code !== "precondition") throw error;
      return skip(`At its parent: ${error.message}`);
    }
    if (!await this.#checkOut(id)) return skip("It removes the project");
    const timed = await timePlan(() => selector.plan({ since: parent }));
    if (timed.plan.mode === "HOLD") {
      return skip(describeCause({ kind: timed.plan.causes[0]!.kind }));
    }
    const after = await this.#runAt(id);
    const stray = this.#stray(after);
    if (stray) return skip(stray.message);
    const truth = await establishTruth(suite, newFailures(after.failures, before.failures));
    const judged = await judgePlan(suite, timed.plan, truth, before.failures);
    const { durations } = incompleteness(after) ? before : after;
    return { ...auditedChange(timed, judged, durations), commit };
  }

  async #checkOut(id: string): Promise<boolean> {
    await this.#replay.copy.reset(id);
    return leadsToFolder(this.#replay.copy.root);
  }

  async #runAt(id: string): Promise<SuiteRun> {
    if (this.#last?.id !== id) {
      this.#last = { id, run: await runSuite(watched(this.#replay.suite), EVERYTHING) };
    }
    return this.#last.run;
  }

  #stray({ session }: SuiteRun): ProberError | undefined {
    return straysOf(session, this.#replay.copy).map(strayError)[0];
  }
}

/** Audits today's policy on each commit, with a trace recorded at its parent. */
export function replayCommits(replay: Replay, commits: readonly Commit[]): Promise<Findings> {
  const history = new History(replay);
  return runTrials(
    replay,
    commits.map((each) => ({ id: each.id, run: () => history.audit(each) })),
  );
}
