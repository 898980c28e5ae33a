import * as facts from "../facts.ts";
import type { Fact } from "../facts.ts";
import type { Members, Trace } from "../format/model.ts";
import type { Step } from "../steps.ts";

/** A change, and how far it is followed. `line` is 0 where the file as a whole is meant. */
export interface Origin {
  readonly path: string;
  readonly line: number;
  readonly step: Step;
}

/** A change, and the contexts that lead from it to something. */
export interface Chain {
  readonly origin: Origin;
  readonly through: readonly number[];
}

/** What a change makes doubtful by itself. */
export interface Seed {
  readonly origin: Origin;
  readonly facts?: readonly Fact[];
  readonly contexts?: readonly Members[];
  /** The change only fills a value, so whatever registers that value keeps its key. */
  readonly keepsKeys?: boolean;
  /** The change acts on what imports and start-up code made, and so cannot alter how they go. */
  readonly afterImport?: boolean;
}

/** Follows doubt from facts to those that read them, and on through what those write. */
export class Reach {
  readonly #trace: Trace;
  /** Each context that was reached, with the one that led to it or else the change. */
  readonly contexts = new Map<number, number | Origin>();
  /** The same for each fact. */
  readonly facts = new Map<Fact, number | Origin>();
  /** Facts that are noted, and not followed. */
  readonly #isHeld: (fact: Fact) => boolean;
  readonly #sets = new Set<Members>();

  constructor(trace: Trace, isHeld = (_: Fact): boolean => false) {
    this.#trace = trace;
    this.#isHeld = isHeld;
  }

  /** Follows one seed to its end, leaving out the facts that `ignores` accepts. */
  follow(seed: Seed, ignores?: (fact: Fact, writer: number) => boolean): void {
    if (seed.afterImport) {
      ignores = (fact, writer) =>
        fact === facts.PROCESS || fact === facts.UNLOADED ||
        fact === facts.loads(this.#trace.context(writer).path);
    }
    const trace = this.#trace;
    const testCount = trace.index.tests.length;
    const queue: number[] = [];
    const reach = (members: Members, from: number | Origin) => {
      if (this.#sets.has(members)) return;
      this.#sets.add(members);
      for (const member of members) {
        if (this.contexts.has(member)) continue;
        this.contexts.set(member, from);
        if (member >= testCount) queue.push(member);
      }
    };
    const doubt = (fact: Fact, from: number | Origin) => {
      if (this.facts.has(fact) || typeof from === "number" && ignores?.(fact, from)) return;
      this.facts.set(fact, from);
      if (!this.#isHeld(fact)) reach(trace.readers(fact), from);
    };
    for (const members of seed.contexts ?? []) reach(members, seed.origin);
    for (const fact of seed.facts ?? []) doubt(fact, seed.origin);
    for (const number of queue) {
      const context = trace.context(number);
      reach(context.reaches, number);
      for (const fact of context.writes) doubt(fact, number);
      if (!seed.keepsKeys) { for (const fact of context.rekeys) doubt(fact, number); }
    }
  }

  /**
   * Follows a change to the libraries' state, if there was one. It reaches those that use the
   * libraries, and does not make their imports raise or their start-up code act on the process.
   */
  followLibraries(): void {
    const from = this.facts.get(facts.LIBRARIES);
    if (from === undefined) return;
    const origin: Origin = { ...this.chain(from).origin, step: "library" };
    this.follow({ origin, contexts: [this.#trace.readers(facts.LIBRARIES)], afterImport: true });
  }

  /** The change behind a link, and the contexts from it to there. */
  chain(from: number | Origin): Chain {
    const through = [];
    for (; typeof from === "number"; from = this.contexts.get(from)!) through.push(from);
    return { origin: from, through: through.reverse() };
  }
}
