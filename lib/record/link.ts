import { entryOf } from "../document/sets.ts";
import * as facts from "../trace/facts.ts";
import type { Fact } from "../trace/facts.ts";
import type { Role } from "../trace/format/model.ts";
import { fingerprint } from "../trace/hash.ts";
import type { Analysis } from "../trace/meaning/analysis.ts";
import { FOR_EFFECTS } from "../trace/meaning/imports.ts";
import { storesOf } from "../trace/meaning/stores.ts";
import { isCollected, isInTry, likelyEffects, linkOf, unitWrites } from "../trace/meaning/units.ts";
import { baseOf, folderOf, isConftest } from "../trace/paths.ts";
import { enclosing, type Module, type Statement, walk } from "../trace/python/module.ts";
import type { Atom, Ledger, Located } from "./ledger.ts";
import type { Reads } from "./reads.ts";

const TEST_FILE = /^tests?(_.*)?\.py$|_tests?\.py$/;

/** The role of each file whose code ran, sorted by path. */
export function rolesOf(ledger: Ledger, { project, imports }: Analysis): Map<string, Role> {
  const paths = [...ledger.modules.keys()].sort();
  const imported = new Set<string>();
  for (const path of paths) {
    const source = project.source(path);
    walk(source?.body ?? [], (statement) => void imported.add(imports.target(source!, statement)));
  }
  const roleOf = (path: string): Role => {
    if (!project.source(path)) return "opaque";
    if (!ledger.modules.get(path)) return "script";
    if (!ledger.collected.has(path) || isConftest(path)) return "module";
    return TEST_FILE.test(baseOf(path)) && !imported.has(path) ? "tests" : "shared";
  };
  return new Map(paths.map((path) => [path, roleOf(path)]));
}

/** The attributes that a class statement binds, or that work whose result is shared gave its objects. */
function sharedBy(unit: Statement | undefined, work: readonly (Located | Fact)[]): Fact[] {
  const isField = unit?.kind === "plain" && unit.literal !== "scalar" && enclosing(unit);
  const names = new Set(isField ? unit.uses.binds : []);
  for (const located of work) {
    for (const store of typeof located === "number" ? [] : located.statement.uses.stores) {
      if (store.how === "attribute" && store.key !== undefined) names.add(store.key);
    }
  }
  return [...names].map(facts.sharedAttribute);
}

/** What statements were seen to write, where the tracer saw more exactly than syntax can say. */
export class SeenWrites {
  readonly #ledger: Ledger;
  readonly #analysis: Analysis;
  readonly #known = new Map<Statement, readonly Fact[]>();

  constructor(ledger: Ledger, analysis: Analysis) {
    this.#ledger = ledger;
    this.#analysis = analysis;
  }

  /** A statement's writes, without those through `cls` or to one key of a followed table. */
  of(path: string, statement: Statement): readonly Fact[] {
    return entryOf(this.#known, statement, () => {
      const { effects } = this.#analysis;
      const stores = storesOf(statement).filter((store) => {
        if (store.target.root === "class") return false;
        if (store.how !== "item" || store.target.then) return true;
        return !effects.store(path, statement, store).some((fact) => this.#ledger.tables.has(fact));
      });
      return effects.writes(path, statement, stores);
    });
  }
}

/** Adds to a ledger what follows from the source: what imports read and write, and how they nest. */
export class Linker {
  readonly #ledger: Ledger;
  readonly #analysis: Analysis;
  readonly #roles: ReadonlyMap<string, Role>;
  readonly #reads: Reads;
  readonly #seen: SeenWrites;
  /** The files that imports which did not run would load. */
  readonly #wanted = new Set<string>();
  readonly #loaded = new Map<string, ReadonlySet<Atom>>();
  readonly #beneath = new Map<Atom, readonly Fact[]>();

  constructor(ledger: Ledger, analysis: Analysis, roles: ReadonlyMap<string, Role>, reads: Reads) {
    this.#ledger = ledger;
    this.#analysis = analysis;
    this.#roles = roles;
    this.#reads = reads;
    this.#seen = new SeenWrites(ledger, analysis);
  }

  /** What an atom writes when it runs beneath a statement at import. */
  #writesOf(atom: Atom): readonly Fact[] {
    return entryOf(this.#beneath, atom, () => {
      const located = this.#ledger.atoms[atom]!;
      if (typeof located === "number" || located.statement.atImport) return [];
      const { path, statement } = located;
      return [
        ...this.#seen.of(path, statement),
        ...this.#analysis.effects.writesAtImport(path, statement),
      ];
    });
  }

  /** What an import takes that was not seen to load its module: a lazy one does so on first use. */
  #deferredBy(path: string, statement: Statement, target: string): Fact[] {
    const { name = "", lazy } = statement.imported!;
    const loader = this.#ledger.context("import", path);
    const loads = this.#ledger.fact(facts.loads(target));
    if (!lazy && entryOf(this.#loaded, path, () => new Set(loader.atoms)).has(loads)) return [];
    const isSubmodule = baseOf(target.replace(/(\/__init__)?\.py$/, "")) === name;
    if (lazy || !isSubmodule || isInTry(statement)) {
      return [
        facts.loads(target),
        ...isSubmodule || !name ? [] : [facts.anyName(target), facts.name(target, name)],
      ];
    }
    // A submodule that is loaded already is only taken from its package.
    loader.add([loads]);
    return [];
  }

  #unit(path: string, role: Role, statement: Statement): void {
    const ledger = this.#ledger;
    const { effects } = this.#analysis;
    const { parent, kind } = statement;
    if (statement.forTypes) ledger.executed.delete(statement);
    // A clause such as `else` has no line of its own, and a silent statement may have none.
    if (kind === "silent" && (!parent || ledger.executed.has(parent))) {
      ledger.executed.add(statement);
    }
    walk(statement.name ? [] : statement.body, (each) => {
      if (ledger.executed.has(each) && !each.forTypes) ledger.executed.add(statement);
      return false;
    });
    const unit = ledger.unit(path, statement);
    const atoms = [...new Set(unit.atoms)];
    const work = atoms.map((atom) => ledger.atoms[atom]!);
    for (const atom of atoms) unit.write(this.#writesOf(atom));
    unit.write(unitWrites(effects, path, role, statement));
    // Making a value was seen to leave the process alone, whatever its makers could do.
    const acts = statement.uses.calls.filter(({ use }) => use !== "value");
    unit.write(
      effects.writesBeneath(path, statement).filter((fact) => fact !== facts.PROCESS),
      unit.rekeys,
    );
    unit.write(effects.writesBeneath(path, statement, acts), unit.rekeys);
    const { read, idle } = ledger.executed.has(statement)
      ? this.#reads.atImport(path, statement, isCollected(role), work)
      : { read: [], idle: [] };
    if (parent && !parent.name) read.push(linkOf(path, parent));
    if (idle.length > 0) {
      const hints = ledger.context("hints", path);
      hints.add(idle.map(ledger.fact));
      hints.write([facts.HINTS, facts.loads(path)]);
    }
    read.push(...sharedBy(statement, work));
    // Whatever changes a class's attribute changes the value that it was given.
    const aliased = enclosing(statement) ? effects.aliasedBy(path, statement) : [];
    for (const name of aliased.length > 0 ? statement.uses.binds : []) {
      const alias = ledger.context("store", path, facts.sharedAttribute(name), statement.line);
      alias.add([ledger.fact(facts.sharedAttribute(name))]);
      alias.write(aliased);
    }
    if (isCollected(role) && (kind === "class" || /^test/i.test(statement.imported?.as ?? ""))) {
      read.push(facts.SHOWS_CLASS);
    }
    const target = this.#analysis.imports.target(this.#analysis.project.source(path)!, statement);
    // A Python that cannot follow lines takes every branch of a module to have run.
    const hasRun = ledger.executed.has(statement) && (!parent || ledger.modules.has(target));
    if (target && target !== FOR_EFFECTS && !hasRun) {
      this.#wanted.add(target);
      unit.write([facts.UNLOADED, facts.loads(path)]);
    } else if (target && target !== FOR_EFFECTS) {
      read.push(...this.#deferredBy(path, statement, target));
    }
    if (kind === "class") {
      read.push(linkOf(path, statement));
      if (effects.names.openness(path, statement)) read.push(facts.REFLECTS);
      // isinstance looks for a protocol's members on whatever it is given.
      const isProtocol = statement.uses.reads.concat(statement.uses.attributes).includes(
        "Protocol",
      );
      for (const { uses } of isProtocol ? statement.body : []) {
        for (const name of uses.binds) {
          ledger.libraryNames.add(facts.shortened(facts.attribute(name)));
        }
      }
    }
    unit.add(read.map(ledger.fact));
  }

  #module({ path, body }: Module, role: Role): void {
    const ledger = this.#ledger;
    const loader = ledger.context("import", path);
    loader.add(this.#analysis.project.finder.packagesOf(path).map(facts.loads).map(ledger.fact));
    loader.writes.add(facts.loads(path));
    walk(body, (statement) => {
      this.#unit(path, role, statement);
      return statement.kind !== "def";
    });
  }

  /** What pytest imports to start or to collect a file, it imports again in every run that needs it. */
  #moveLoads(): void {
    const ledger = this.#ledger;
    const loads = new Set([...this.#roles.keys()].map(facts.loads).map(ledger.fact));
    for (const draft of [...ledger.others.values()]) {
      if (draft.kind !== "session" && draft.kind !== "collector") continue;
      const all = draft.atoms.splice(0);
      draft.add(all.filter((atom) => !loads.has(atom)));
      if (draft.kind === "session") continue;
      const loader = ledger.context("import", draft.path);
      loader.add(all.filter((atom) => loads.has(atom)));
      loader.writes.add(facts.loads(draft.path));
    }
  }

  /** What would come of importing the modules that never were, in the packages that were. */
  #linkUnloaded(): void {
    const { project: { finder, source }, effects, imports } = this.#analysis;
    const isLoaded = (path: string) => this.#ledger.modules.get(path) === true;
    const ofTests = new Set([...this.#ledger.collected].map(folderOf));
    const isScript = (path: string) =>
      ofTests.has(folderOf(path)) || baseOf(path) === "__main__.py" ||
      /^if __name__ ==/m.test(source(path)?.source ?? "");
    const inPackages = [...finder.files].filter((path) =>
      !isLoaded(path) && !TEST_FILE.test(baseOf(path)) && finder.packagesOf(path).some(isLoaded) &&
      !isScript(path)
    );
    const context = this.#ledger.context("import");
    context.add([this.#ledger.fact(facts.UNLOADED)]);
    for (const path of imports.closure([...this.#wanted, ...inPackages])) {
      const module = !isLoaded(path) && source(path);
      if (module) context.write(likelyEffects(effects, module));
    }
  }

  /** What each function could spoil, should it begin to change the values that it is given. */
  #linkArguments(): void {
    const ledger = this.#ledger;
    const { effects, project } = this.#analysis;
    const [defined, values] = [new Set<string>(), new Set<Fact>()];
    const ran = ledger.atoms.filter((atom) => typeof atom !== "number");
    for (const path of this.#roles.keys()) {
      walk(project.source(path)?.body ?? [], (statement) => {
        const { name, kind, literal, uses } = statement;
        if (name) defined.add(name);
        else if (kind === "plain" && literal !== "scalar" && !enclosing(statement)) {
          for (const bound of uses.binds) values.add(facts.name(path, bound));
        }
        if (ledger.executed.has(statement)) ran.push({ path, statement });
        return kind !== "def";
      });
    }
    for (const { path, statement } of ran) {
      for (const call of statement.uses.calls.filter(({ name }) => defined.has(name))) {
        const given = effects.argumentsOf(path, call).filter((fact) => values.has(fact));
        if (given.length === 0) continue;
        const context = ledger.context("store", path, fingerprint(call.name), statement.line);
        context.add([ledger.fact(facts.argumentsOf(call.name))]);
        context.write(given);
      }
    }
  }

  /** Links everything. */
  link(): void {
    const ledger = this.#ledger;
    this.#moveLoads();
    for (const [path, role] of this.#roles) {
      const source = this.#analysis.project.source(path);
      if (source && role !== "script") this.#module(source, role);
      else if (role === "opaque") {
        ledger.context("import", path).write([...facts.binding(path, "*"), facts.loads(path)]);
      }
    }
    this.#linkUnloaded();
    this.#linkArguments();
    for (const draft of ledger.others.values()) {
      if (draft.kind === "fixture") {
        draft.add(
          sharedBy(undefined, draft.atoms.map((atom) => ledger.atoms[atom]!)).map(ledger.fact),
        );
      }
      if (draft.kind === "session") draft.writes.add(facts.PROCESS);
      if (draft.kind === "collector") {
        draft.write([facts.under(draft.path), facts.loads(draft.path)]);
      }
    }
  }
}
