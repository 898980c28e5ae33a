/** Wall time from a real commit to its verdict. */

import { join } from "@std/path/join";
import { Random } from "../../../lib/audit/faults/random.ts";
import { type Failures, newFailures } from "../../../lib/audit/score.ts";
import { EVERYTHING, runSuite } from "../../../lib/audit/suite.ts";
import { freshCopy, prober, suiteIn } from "./copies.ts";
import type { Prepared } from "./projects.ts";
import { git, kept, succeed } from "./shell.ts";
import { advanceTestmon, type Tool, type Verdict, verdictOf } from "./tools.ts";
import {
  inTurn,
  limitFor,
  recordAll,
  sampleOf,
  type Timed,
  timed,
  type WallOptions,
} from "./wall.ts";

/** A copy of a clone, with every tool's recording of one of its commits. */
class History {
  #failures!: Failures;
  #turn = 0;

  private constructor(
    readonly project: Prepared,
    readonly copy: string,
    readonly tools: readonly Tool[],
  ) {}

  /** Records at a commit, unless its suite does not run here. */
  static async at(project: Prepared, clone: string, commit: string, tools: readonly Tool[]) {
    const history = new History(project, await freshCopy(project, "history", clone), tools);
    await history.#checkOut(commit);
    const { failures, durations } = await runSuite(suiteIn(project, history.copy), EVERYTHING);
    if (failures.session || Object.keys(durations).length === 0) {
      console.error(`Skipped ${project.name} ${commit}: its suite does not run here`);
      return undefined;
    }
    history.#failures = failures;
    await recordAll(project, history.copy, tools);
    return history;
  }

  #checkOut(commit: string): Promise<string> {
    return git(this.copy, "checkout", "--force", "--detach", commit);
  }

  /** Times a later commit. With `advance`, the recordings are then brought up to it. */
  async time(commit: string, advance: boolean): Promise<Timed> {
    const { project, copy, tools } = this;
    const base = await git(copy, "rev-parse", `${commit}^`);
    // This run gives the truth and the durations, and compiles what changed before the commit.
    await this.#checkOut(commit);
    const whole = await runSuite(suiteIn(project, copy), EVERYTHING);
    const verdicts = new Map<Tool, Verdict>();
    for (const tool of inTurn(tools, this.#turn++)) {
      await this.#checkOut(base);
      await this.#checkOut(commit);
      verdicts.set(
        tool,
        await verdictOf(tool, project, copy, { base, limitMs: limitFor(project) }),
      );
    }
    const result = timed(
      commit,
      verdicts,
      newFailures(whole.failures, this.#failures),
      whole.durations,
    );
    if (advance) {
      this.#failures = whole.failures;
      await succeed(prober(project, copy, "record", "--pytest", project.pytest), [0, 1]);
      if (tools.some((tool) => tool.startsWith("testmon"))) await advanceTestmon(project, copy);
    }
    console.error(`Timed ${project.name} ${commit}`);
    return result;
  }
}

async function lastCommits(clone: string, count: number): Promise<string[]> {
  const log = ["rev-list", "--first-parent", "--reverse", `--max-count=${count}`, "HEAD"];
  return (await git(clone, ...log)).split("\n");
}

/** Times each of a clone's last commits, as CI would meet it: with its parent recorded. */
export async function timeCommits(
  project: Prepared,
  clone: string,
  { results, tools, sample }: WallOptions,
): Promise<Timed[]> {
  const commits = await lastCommits(clone, sample + 1);
  const found: Timed[] = [];
  let history: History | undefined;
  for (const [place, commit] of commits.slice(1).entries()) {
    const file = join(results, "commits", project.name, tools.join("+"), `${commit}.json`);
    const result = await kept(file, async () => {
      history ??= await History.at(project, clone, commits[place]!, tools);
      return await history?.time(commit, place + 2 < commits.length) ?? false;
    });
    if (result) found.push(result);
  }
  return found;
}

/** Times the commits that are `ages` later than some recordings, chosen from the `depth` before. */
export async function timeAged(
  project: Prepared,
  clone: string,
  { results, tools, sample, seed }: WallOptions,
  { ages, depth }: { ages: readonly number[]; depth: number },
): Promise<Record<number, Timed>[]> {
  const oldest = Math.max(...ages);
  const commits = await lastCommits(clone, depth + oldest);
  const starts = [...commits.keys()].filter((start) => start + oldest < commits.length);
  if (starts.length === 0) throw new Error(`${clone} has no more than ${oldest} commits`);
  const found = [];
  for (const start of sampleOf(starts, sample, new Random(seed, project.name))) {
    const name = `${commits[start]}-${ages.join("-")}.json`;
    found.push(
      await kept(join(results, "aged", project.name, tools.join("+"), name), async () => {
        const history = await History.at(project, clone, commits[start]!, tools);
        const byAge: Record<number, Timed> = {};
        for (const age of history ? ages : []) {
          byAge[age] = await history!.time(commits[start + age]!, false);
        }
        return byAge;
      }),
    );
  }
  return found;
}
