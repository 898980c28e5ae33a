import * as facts from "../facts.ts";
import type { Fact } from "../facts.ts";
import type { Trace } from "../format/model.ts";
import type { Analysis } from "../meaning/analysis.ts";
import { FOR_EFFECTS } from "../meaning/imports.ts";
import { likelyEffects } from "../meaning/units.ts";
import { baseOf } from "../paths.ts";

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
