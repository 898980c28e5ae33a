import type { Fact } from "../facts.ts";
import type { Role, Trace } from "../format/model.ts";
import type { Analysis } from "../meaning/analysis.ts";
import type { Module } from "../python/module.ts";
import type { Loading } from "./loading.ts";
import type { Seed } from "./reach.ts";

/** One Python file being compared with its recording, and what has come of that so far. */
export interface Comparison {
  readonly trace: Trace;
  readonly analysis: Analysis;
  readonly loading: Loading;
  readonly module: Module;
  readonly role: Role;
  readonly seeds: Seed[];
  /** Changes in code that did not run, which count if one of the facts wakes that code. */
  readonly asleep: { readonly wakers: readonly Fact[]; readonly seed: Seed }[];
}
