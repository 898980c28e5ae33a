import type { Plan } from "../plan/schema.ts";
import type { Baseline } from "./baseline.ts";
import type { ProjectCopy } from "./copy.ts";
import type { Entry, Journal } from "./journal.ts";
import { checkInterrupt, type Suite } from "./suite.ts";
import type { Findings } from "./totals.ts";

/** The selection that is being audited, at work in a copy. */
export interface Selector {
  /** Brings the trace up to date with the copy, if the policy selects from one. */
  record(): Promise<void>;
  plan(change: { readonly path: string } | { readonly since: string }): Promise<Plan>;
}

/** How far an audit has come. */
export interface Progress {
  readonly entry: Entry;
  readonly done: number;
  readonly total: number;
  /** Whether the entry comes from an earlier, unfinished audit. */
  readonly resumed: boolean;
  readonly leftMs: number;
}

/** All that making changes in a copy needs. */
export interface Replay {
  readonly copy: ProjectCopy;
  readonly suite: Suite;
  readonly baseline: Baseline;
  readonly selector: Selector;
  readonly journal: Journal;
  onProgress(progress: Progress): void;
}

/** One change to make. Its id names it in the journal. */
export interface Trial {
  readonly id: string;
  run(): Promise<Entry>;
}

/** Runs each trial that the journal has no result for. */
export async function runTrials(replay: Replay, trials: readonly Trial[]): Promise<Findings> {
  const { journal, baseline, suite } = replay;
  const findings: Findings = { changes: [], skipped_commits: [] };
  let [waiting, ran] = [trials.filter(({ id }) => !journal.get(id)).length, 0];
  const start = performance.now();
  for (const [at, trial] of trials.entries()) {
    checkInterrupt(suite.signal);
    const earlier = journal.get(trial.id);
    const entry = earlier ?? await trial.run();
    if (!earlier) {
      // Ctrl-C reaches git too, and what it cut short is no result.
      checkInterrupt(suite.signal);
      await journal.add(trial.id, entry);
      [waiting, ran] = [waiting - 1, ran + 1];
    }
    if ("reason" in entry) findings.skipped_commits.push(entry);
    else findings.changes.push(entry);
    const leftMs = waiting * (ran > 0 ? (performance.now() - start) / ran : baseline.wallMs);
    replay.onProgress({ entry, done: at + 1, total: trials.length, resumed: !!earlier, leftMs });
  }
  return findings;
}
