import { entryOf } from "../document/sets.ts";
import { fileOf } from "../policy/test_ids.ts";
import * as facts from "../trace/facts.ts";
import { fingerprint } from "../trace/hash.ts";
import { isInTry } from "../trace/meaning/units.ts";
import { enclosing, type Statement } from "../trace/python/module.ts";
import type { Sources } from "../trace/sources.ts";
import { type Entry, rootOf } from "./glossary.ts";
import { type Atom, Draft, type Ledger } from "./ledger.ts";
import { type Definition, type Log, PYTEST } from "./log.ts";

/** What one test, or one setup or teardown of a fixture, did in one pass. */
export class Visit {
  readonly draft: Draft;
  /** What it did that says nothing about work being done once. */
  readonly aside: Atom[] = [];
  /** The stores that were opened in it, and wrote something. */
  readonly stores: Stored[] = [];
  readonly fixtureNames = new Set<string>();
  ended = false;

  /** `name` is a test's id or a fixture's key, and `place` counts the tests of its process. */
  constructor(
    kind: Draft["kind"],
    readonly name: string,
    readonly place: number,
    readonly time: number,
  ) {
    this.draft = new Draft(kind, fileOf(name));
  }
}

/** One call of a function that stored something, with all that ran beneath it. */
export interface Stored {
  readonly draft: Draft;
  readonly definition: Statement | undefined;
}

/** Adds what a store wrote by its source to what it was seen to write, once its call has ended. */
export type Settle = (stored: Stored) => void;

/** What one process did. */
export interface Replayed {
  readonly log: Log;
  /** What it did outside any test, fixture, collector or import. */
  readonly base: Draft;
  readonly visits: readonly Visit[];
  readonly stores: readonly Stored[];
  /** The contexts in which each of its children was started. */
  readonly children: ReadonlyMap<string, readonly Draft[]>;
}

/** Something that is open: a test, fixture or collector, an import, or a store. */
type Scope =
  & { readonly number: number }
  & (
    | { readonly kind: "base"; readonly draft: Draft; readonly visit?: Visit }
    | {
      readonly kind: "module";
      readonly path: string;
      readonly threaded: boolean;
      units: readonly Statement[];
    }
    | { readonly kind: "store"; readonly atoms: Set<Atom>; readonly visit?: Visit | undefined }
      & Stored
  );

/** Walks one log, and credits each entry to the scopes that were open. */
class Replay {
  readonly base = new Draft("session", "");
  readonly visits: Visit[] = [];
  readonly stores: Stored[] = [];
  readonly children = new Map<string, Draft[]>();
  readonly #ledger: Ledger;
  readonly #sources: Sources;
  readonly #imported = new Set<string>();
  #scopes: Scope[] = [];
  #place = 0;
  #collecting = false;
  readonly #settle: Settle;
  readonly #isPytest: boolean;
  /** What the present drafts have been given already. */
  #credited = new Set<Atom>();
  /** Where entries go now: the innermost import's statements or else the base. */
  #drafts: Draft[] = [this.base];
  #module: Extract<Scope, { kind: "module" }> | undefined;
  #visit: Visit | undefined;
  /** The innermost gathers the entries, and hands them on as it ends. */
  #open: Extract<Scope, { kind: "store" }>[] = [];
  /** The test that may have another thread running during an import. */
  #bystander: Visit | undefined;
  #lastStatements: readonly Statement[] = [];

  constructor(ledger: Ledger, sources: Sources, settle: Settle, isPytest: boolean) {
    this.#isPytest = isPytest;
    this.#settle = settle;
    this.#ledger = ledger;
    this.#sources = sources;
  }

  #aim(): void {
    const at = this.#scopes.findLastIndex(({ kind }) => kind !== "store");
    const owner = this.#scopes[at];
    const base = this.#scopes.findLast((scope) => scope.kind === "base");
    const module = this.#module = owner?.kind === "module" ? owner : undefined;
    this.#visit = module ? undefined : base?.visit;
    this.#bystander = module?.threaded ? base?.visit : undefined;
    this.#open = this.#scopes.slice(at + 1).filter((scope) => scope.kind === "store");
    const own = !module
      ? [base?.draft ?? this.base]
      : module.units.length > 0
      ? module.units.map((unit) => this.#ledger.unit(module.path, unit))
      : [this.#ledger.context("import", module.path)];
    if (own.length > 1 || this.#drafts.length > 1 || own[0] !== this.#drafts[0]) {
      this.#credited = new Set();
    }
    this.#drafts = own;
  }

  #scope([number, , kind, name, detail, threaded]: Definition): Scope {
    const ledger = this.#ledger;
    if (kind === "module") {
      ledger.ran(name, true);
      // Whoever imports a module a second time does so to see what it does.
      if (this.#imported.has(name)) this.#credit([ledger.fact(facts.namespace(name))]);
      this.#imported.add(name);
      const root = rootOf(name, detail);
      if (root !== undefined) ledger.roots.add(root);
      return { number, kind, path: name, threaded, units: [] };
    }
    if (kind === "store") {
      const definition = this.#sources.at(name, detail).findLast(({ kind }) => kind === "def");
      const draft = new Draft(kind, name, detail);
      return { number, kind, draft, definition, atoms: new Set(), visit: this.#visit };
    }
    if (kind === "collector") return { number, kind: "base", draft: ledger.context(kind, name) };
    const visit = new Visit(kind, name, kind === "test" ? ++this.#place : this.#place, detail);
    this.visits.push(visit);
    return { number, kind: "base", draft: visit.draft, visit };
  }

  #end(number: number): void {
    const at = this.#scopes.findLastIndex((scope) => scope.number === number);
    const scope = this.#scopes[at];
    if (!scope) return;
    if (scope.kind === "base" && scope.visit) scope.visit.ended = true;
    // Stores that were left open end with what they were opened in.
    for (let inner = this.#scopes.length - 1; scope.kind !== "store" && inner > at; inner--) {
      if (this.#scopes[inner]!.kind === "store") this.#close(inner);
    }
    this.#close(at);
  }

  #close(at: number): void {
    const [scope] = this.#scopes.splice(at, 1);
    if (scope?.kind !== "store") return;
    const { atoms, draft, definition, visit } = scope;
    // One that is still open, such as a generator's, has gathered for this one too.
    for (const inner of this.#scopes.slice(at)) {
      if (inner.kind !== "store") break;
      for (const atom of inner.atoms) atoms.add(atom);
    }
    const outer = this.#scopes[at - 1];
    if (outer?.kind === "store") { for (const atom of atoms) outer.atoms.add(atom); }
    const stored = { draft, definition };
    draft.add(atoms);
    this.#settle(stored);
    if (draft.writes.size === 0) return;
    this.stores.push(stored);
    visit?.stores.push(stored);
  }

  /** Ends what is still open at the end of the log. */
  finish(): void {
    for (let at = this.#scopes.length - 1; at >= 0; at--) this.#close(at);
  }

  #credit(atoms: readonly Atom[]): void {
    if (this.#collecting && this.#drafts[0] === this.base && this.#isPytest) return;
    for (const atom of atoms) {
      this.#open.at(-1)?.atoms.add(atom);
      if (this.#credited.has(atom)) continue;
      this.#credited.add(atom);
      for (const draft of this.#drafts) draft.atoms.push(atom);
      this.#bystander?.aside.push(atom);
    }
  }

  /** An import statement takes each name for one of its own, so that the others stay apart. */
  #importName({ path, name, atoms }: Extract<Entry, { kind: "name" }>): boolean {
    const module = this.#module;
    if (!module?.units.length || this.#open.length > 0) return false;
    if (!module.units.every(({ imported }) => imported)) return false;
    const ledger = this.#ledger;
    const star = module.units.some(({ imported }) => imported!.name === "*");
    const takers = module.units.filter(({ imported }) => imported!.name === name);
    if (name === "__spec__") {
      if (isInTry(module.units[0]!)) return false;
      ledger.context("import", module.path).add(atoms);
    } else if (takers.length > 0) {
      for (const unit of takers) ledger.unit(module.path, unit).add(atoms);
    } else if (!star || name === "__all__") return false;
    else if (name !== "__dict__") {
      const alias = ledger.context(
        "statement",
        module.path,
        fingerprint(path, name),
        module.units[0]!.line,
      );
      alias.add(atoms);
      alias.write(facts.binding(module.path, name));
    }
    return true;
  }

  #write({ writes, table, probed }: Omit<Extract<Entry, { kind: "write" }>, "kind">): void {
    const own = this.#open.findLast(({ definition }) =>
      this.#lastStatements.some((each) => enclosing(each) === definition)
    );
    (probed ? own : this.#open.at(-1))?.draft.write(writes);
    if (!probed) own?.draft.write(writes);
    for (const draft of this.#drafts) {
      if (draft.kind !== "statement") continue;
      draft.write(writes);
      if (!table) continue;
      draft.writes.add(facts.absentEntry(...table));
      draft.rekeys.add(facts.anyEntry(...table));
    }
    for (const statement of probed ? this.#lastStatements : []) {
      if (statement.uses.stores.length + statement.uses.calls.length === 0) continue;
      const stored = entryOf(this.#ledger.stored, statement, () => new Set());
      for (const fact of writes) stored.add(fact);
    }
  }

  /** Notes that the object which the last line changed was still alive after its test. */
  lasted(attribute: string, isSure: boolean): void {
    if (!isSure) return this.#lastStatements.forEach((each) => this.#ledger.lingering.add(each));
    const [statement] = this.#lastStatements;
    const name = attribute || (statement && enclosing(statement)?.name) || "";
    // What a constructor fills becomes part of its result.
    if (name !== "__new__" && name !== "__init__") {
      this.#write({ writes: [facts.attribute(name)], probed: true });
    }
  }

  take(entry: Entry): void {
    switch (entry.kind) {
      case "atoms":
        if (entry.statements) this.#lastStatements = entry.statements;
        return this.#credit(entry.atoms);
      case "body": {
        const module = this.#module;
        const units = entry.statements.filter(({ atImport }) => atImport);
        if (!module || units.length === 0) return this.#credit(entry.atoms);
        // The whole body at once, from a Python that cannot follow lines: its place comes apart.
        if (entry.path === "") return;
        if (entry.path !== module.path) return this.#credit(entry.atoms);
        module.units = units;
        return this.#aim();
      }
      case "name":
        // What is stored in a module later cannot change what it saw of itself as it was imported.
        if (entry.name === "__dict__" && entry.path === this.#module?.path) {
          this.#credit([this.#ledger.fact(facts.bindings(entry.path))]);
        } else if (!this.#importName(entry)) this.#credit(entry.atoms);
        return;
      case "aside":
        for (const atom of entry.atoms) this.#open.at(-1)?.atoms.add(atom);
        for (const draft of this.#drafts) {
          if (draft === this.#visit?.draft) this.#visit.aside.push(...entry.atoms);
          else draft.add(entry.atoms);
        }
        return;
      case "write":
        return this.#write(entry);
      case "collecting":
        return void (this.#collecting = entry.starts);
      case "fixture name":
        return void this.#visit?.fixtureNames.add(entry.name);
      case "child":
        // What a plugin starts for the session as a whole is no work of the project's.
        if (entry.byProject || this.#drafts[0] !== this.base) {
          this.children.set(entry.token, [
            ...this.#drafts,
            ...this.#open.map(({ draft }) => draft),
          ]);
        }
        return;
      case "begin":
        this.#scopes.push(this.#scope(entry.definition));
        return this.#aim();
      case "end":
        this.#end(entry.definition[2]);
        return this.#aim();
    }
  }
}

/** Works out what was done in which scope of one process. */
export function replay(
  log: Log,
  read: (number: number) => Entry,
  ledger: Ledger,
  sources: Sources,
  settle: Settle,
): Replayed {
  const lasted = new Map<number, [string, boolean][]>();
  for (const [, kind, position, attribute, isSure] of log.definitions) {
    if (kind === "lasted") entryOf(lasted, position, () => []).push([attribute, isSure]);
  }
  const positions = Uint32Array.from(lasted.keys()).sort();
  const walk = new Replay(ledger, sources, settle, log.token === PYTEST);
  const entries = log.entries();
  for (let at = 0, next = 0; at < entries.length; at++) {
    walk.take(read(entries[at]!));
    if (at !== positions[next]) continue;
    for (const survivor of lasted.get(at)!) walk.lasted(...survivor);
    next++;
  }
  walk.finish();
  return {
    log,
    base: walk.base,
    visits: walk.visits,
    stores: walk.stores,
    children: walk.children,
  };
}
