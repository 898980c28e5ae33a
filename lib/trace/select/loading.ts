import { walkRecorded } from "../align.ts";
import * as facts from "../facts.ts";
import type { Fact } from "../facts.ts";
import type { Trace } from "../format/model.ts";
import type { Analysis } from "../meaning/analysis.ts";
import { FOR_EFFECTS } from "../meaning/imports.ts";
import { likelyEffects } from "../meaning/units.ts";
import { baseOf } from "../paths.ts";
import { Reach } from "./reach.ts";

/** Says what changes because a module is now imported, or no longer is. */
export class Loading {
  readonly #trace: Trace;
  readonly #analysis: Analysis;

  constructor(trace: Trace, analysis: Analysis) {
    this.#trace = trace;
    this.#analysis = analysis;
  }

  /** What importing a file changes outside itself. */
  effectsOf(path: string): readonly Fact[] {
    const { project, effects } = this.#analysis;
    const recorded = this.#trace.module(path);
    if (recorded && recorded.role !== "script") return recorded.effects;
    const source = project.source(path);
    return source ? likelyEffects(effects, source) : [facts.PROCESS];
  }

  /** For a new import. `early` is whether it runs at import, and so perhaps before every test. */
  added(target: string, early: boolean): Fact[] {
    if (target === FOR_EFFECTS) return [facts.LIBRARIES];
    const found = new Set(target ? [target] : []);
    const written: Fact[] = [];
    for (const path of found) {
      const recorded = this.#trace.module(path);
      if (recorded && (!early || recorded.importedBy.length > 0)) continue;
      written.push(...this.effectsOf(path));
      for (const next of this.#analysis.imports.direct(path)) found.add(next);
    }
    return written;
  }

  /** What is written by more than one of the modules that some imports bring, so that order counts. */
  contested(targets: readonly string[]): Fact[] {
    const closures = targets.map((target) => this.#analysis.imports.closure([target]));
    const [seen, contested] = [new Set<Fact>(), new Set<Fact>()];
    for (const path of new Set(closures.flatMap((closure) => [...closure]))) {
      if (closures.every((closure) => closure.has(path))) continue;
      for (const fact of this.effectsOf(path)) (seen.has(fact) ? contested : seen).add(fact);
    }
    return [...contested];
  }

  /**
   * The statements of a file that look at what importing `target` does, and so can tell whether
   * that comes before them or after. `others` are the imports that come before them either way.
   */
  onlookers(path: string, target: string, others: readonly string[]): number[] {
    const [trace, { imports }] = [this.#trace, this.#analysis];
    const candidates: number[] = [];
    walkRecorded(trace.module(path)?.body ?? [], ({ kind, context }) => {
      if (kind === "plain") candidates.push(context);
      return kind !== "def";
    });
    if (candidates.length === 0 || !trace.module(target)) return [];
    const loaded = imports.closure([path, ...others], path);
    const written = [...imports.closure([target], path)]
      .flatMap((each) => loaded.has(each) ? [] : this.effectsOf(each));
    const reach = new Reach(trace, (fact) => fact === facts.LIBRARIES || fact === facts.PROCESS);
    reach.follow({ origin: { path, line: 0, step: "state" }, facts: written, afterImport: true });
    return candidates.filter((context) => reach.contexts.has(context));
  }

  /** For an import that is gone. `lost` tells the files that may no longer import what they did. */
  removed(target: string, lost: (path: string) => boolean): Fact[] {
    if (target === FOR_EFFECTS) return [facts.LIBRARIES];
    const { imports, project } = this.#analysis;
    const gone = new Set<string>();
    const written: Fact[] = [];
    const queue = target ? [target] : [];
    for (const path of queue) {
      const importers = this.#trace.module(path)?.importedBy;
      if (gone.has(path) || !importers) continue;
      // Whether an importer stays is not asked in turn: those that the target imports do not count.
      const beneath = imports.closure([path]);
      const stays = (each: string) =>
        each === path || !lost(each) && !gone.has(each) &&
          (!beneath.has(each) || project.finder.packagesOf(path).includes(each));
      if (importers.some(stays)) continue;
      gone.add(path);
      written.push(...this.effectsOf(path));
      // A submodule is an attribute of its package only once something has imported it.
      const [holder] = project.finder.packagesOf(path);
      const name = baseOf(path.replace(/(\/__init__)?\.py$/, ""));
      if (holder) written.push(facts.name(holder, name));
      queue.push(...imports.direct(path));
    }
    return written;
  }
}
