import { entryOf } from "../document/sets.ts";
import { wholeHash } from "../trace/align.ts";
import * as facts from "../trace/facts.ts";
import type { Fact } from "../trace/facts.ts";
import type {
  Context,
  Meaning,
  Members,
  Recorded,
  RecordedModule,
  Role,
  TraceContent,
} from "../trace/format/model.ts";
import type { Analysis } from "../trace/meaning/analysis.ts";
import { sharedAttributesOf } from "../trace/meaning/stores.ts";
import { isCollected, moduleEffects } from "../trace/meaning/units.ts";
import { isConftest } from "../trace/paths.ts";
import { type Module, type Statement, walk } from "../trace/python/module.ts";
import type { Draft, Ledger } from "./ledger.ts";
import { MemberSets, NOBODY } from "./members.ts";
import type { Reads } from "./reads.ts";

const distinct = (list: Iterable<Fact>): Fact[] => [...new Set(list)].sort((a, b) => a - b);

/** Turns a ledger around: from what each context did to who depends on each statement and fact. */
class Indexer {
  readonly #ledger: Ledger;
  readonly #analysis: Analysis;
  readonly #roles: ReadonlyMap<string, Role>;
  readonly #sets: MemberSets;
  readonly #ran = new Map<Statement, Members>();
  readonly #parts = new Map<Fact, Members[]>();
  readonly #reaches = new Map<Draft, Members>();

  constructor(
    ledger: Ledger,
    analysis: Analysis,
    roles: ReadonlyMap<string, Role>,
    drafts: readonly Draft[],
    reads: Reads,
  ) {
    this.#ledger = ledger;
    this.#analysis = analysis;
    this.#roles = roles;
    this.#sets = new MemberSets(drafts.length);
    const members: number[][] = ledger.atoms.map(() => []);
    drafts.forEach((draft, number) => {
      draft.number = number;
      for (const atom of draft.atoms) {
        const list = members[atom]!;
        if (list[list.length - 1] !== number) list.push(number);
      }
      draft.atoms.length = 0;
    });
    ledger.atoms.forEach((atom, number) => {
      const set = this.#sets.intern(members[number]!);
      if (set.length === 0) return;
      if (typeof atom === "number") return void entryOf(this.#parts, atom, () => []).push(set);
      this.#ran.set(atom.statement, set);
      for (const fact of reads.of(atom.path, atom.statement, isCollected(roles.get(atom.path)!))) {
        const parts = entryOf(this.#parts, fact, () => []);
        if (parts[parts.length - 1] !== set) parts.push(set);
      }
    });
  }

  readers(): Map<Fact, Members> {
    return new Map(Array.from(this.#parts, ([fact, parts]) => [fact, this.#sets.union(parts)]));
  }

  context(draft: Draft): Context {
    const { kind, path, line, key, writes, rekeys } = draft;
    return {
      kind: kind as Context["kind"],
      path,
      line,
      key,
      writes: distinct(writes),
      rekeys: distinct(rekeys).filter((fact) => !writes.has(fact)),
      reaches: this.#reaches.get(draft) ?? NOBODY,
    };
  }

  #carried(statement: Statement): Members {
    const numbers = this.#ledger.carried.get(statement)?.map(({ number }) => number);
    if (!numbers) return NOBODY;
    return this.#sets.intern(distinct(numbers.filter((number) => number >= 0)));
  }

  /** The attributes that a function was seen to change only on objects that did not last. */
  #passingAttributes({ kind, body }: Statement): Fact[] {
    const [passing, lasting] = [new Set<Fact>(), new Set<Fact>()];
    walk(kind === "def" ? body : [], (each) => {
      if (!this.#ran.has(each) && !this.#ledger.carried.has(each)) return;
      const found = this.#ledger.stored.has(each) ? lasting : passing;
      for (const fact of sharedAttributesOf(each)) found.add(fact);
    });
    return [...passing].filter((fact) => !lasting.has(fact));
  }

  #statement(module: Module, statement: Statement): Recorded {
    const { path } = module;
    const { effects, imports } = this.#analysis;
    const { kind, hash, name, notes, atImport } = statement;
    const body = statement.body.map((each) => this.#statement(module, each));
    const clauses = statement.clauses.map((each) => this.#statement(module, each));
    const inner = [...body, ...clauses];
    const ran = this.#sets.union(
      [
        this.#ran.get(statement) ?? NOBODY,
        this.#carried(statement),
        ...inner.map((each) => each.ran),
      ],
    );
    const unit = this.#ledger.units.get(statement);
    if (unit) this.#reaches.set(unit, ran);
    const writes = ran.length === 0 ? [] : distinct(
      atImport ? this.#passingAttributes(statement) : [
        ...effects.writesInFunction(path, statement),
        ...this.#ledger.stored.get(statement) ?? [],
      ],
    );
    const isUniform = (each: Recorded): boolean =>
      (each.ran === ran || each.kind === "silent") && each.writes.length === 0 && !each.imports &&
      each.body.every(isUniform) && each.clauses.every(isUniform);
    const collapses = kind === "def" && (ran.length === 0 || body.every(isUniform));
    return {
      kind,
      hash,
      ran,
      body: collapses ? [] : body,
      clauses,
      writes,
      context: unit?.number ?? -1,
      name: name ? facts.attribute(name) : 0,
      notes,
      text: statement.text,
      whole: collapses ? wholeHash(statement.body) : 0,
      dormant: atImport && !this.#ledger.executed.has(statement),
      plain: effects.names.isPlain(path, statement),
      binding: statement.binding,
      imports: imports.target(module, statement),
    };
  }

  #meanings(module: Module): Map<Fact, Meaning> {
    const { names } = this.#analysis.effects;
    const meanings = new Map<Fact, Meaning>();
    for (const name of names.bindings(module).keys()) {
      const meaning = names.global(module.path, name);
      const own = facts.name(module.path, name);
      const { holds = [], ...rest } = meaning ?? {};
      const isOwn = holds.length === 2 && holds[0] === own;
      const notable = Object.entries(rest).filter(([key, value]) =>
        key === "calls" || `${value}` !== ""
      );
      if (!isOwn || notable.length > 0) {
        meanings.set(own, { ...Object.fromEntries(notable), holds: isOwn ? [] : holds });
      }
    }
    return meanings;
  }

  #effectsOf(statement: Statement): Fact[] {
    const unit = this.#ledger.executed.has(statement) && this.#ledger.units.get(statement);
    return unit ? [...unit.writes, ...unit.rekeys] : [];
  }

  module(
    path: string,
    starredBy: readonly string[],
    importedBy: readonly string[],
  ): RecordedModule {
    const source = this.#analysis.project.source(path);
    const role = this.#roles.get(path)!;
    return {
      role,
      prologue: source?.prologue ?? 0,
      body: source?.body.map((each) => this.#statement(source, each)) ?? [],
      meanings: source && role !== "tests" ? this.#meanings(source) : new Map(),
      stars: this.#analysis.effects.names.stars(path),
      starredBy,
      effects: source && role !== "tests"
        ? moduleEffects(source, (unit) => this.#effectsOf(unit))
        : [],
      importedBy,
    };
  }
}

/** Enough to tell, for nearly every edit, that another file still imports a module. */
const IMPORTERS_KEPT = 3;

function earlyImporters(
  { imports }: Analysis,
  roles: ReadonlyMap<string, Role>,
): Map<string, string[]> {
  const starts = [...roles].filter(([path, role]) => isCollected(role) || isConftest(path));
  const importers = new Map(starts.map(([path]) => [path, [path]]));
  for (const path of importers.keys()) {
    for (const target of imports.direct(path)) {
      const found = entryOf(importers, target, () => []);
      if (found.length < IMPORTERS_KEPT) found.push(path);
    }
  }
  return importers;
}

/** Indexes a finished ledger. `roles` has the files in their order, and `tests` the ids in theirs. */
export function buildContent(
  ledger: Ledger,
  analysis: Analysis,
  roles: ReadonlyMap<string, Role>,
  tests: readonly string[],
  reads: Reads,
): Omit<TraceContent, "index"> {
  const units: Draft[] = [];
  const starredBy = new Map<string, string[]>();
  for (const path of roles.keys()) {
    for (const star of analysis.effects.names.stars(path)) {
      entryOf(starredBy, star, () => []).push(path);
    }
    walk(analysis.project.source(path)?.body ?? [], (statement) => {
      const unit = ledger.units.get(statement);
      if (unit) units.push(unit);
      return statement.kind !== "def";
    });
  }
  const others = [...ledger.others.keys()].sort().map((key) => ledger.others.get(key)!)
    .filter(({ atoms, kind }) => atoms.length > 0 || kind === "session");
  const contexts = [...units, ...others];
  const drafts = [...tests.map((id) => ledger.tests.get(id)!.draft), ...contexts];
  const indexer = new Indexer(ledger, analysis, roles, drafts, reads);
  const importers = earlyImporters(analysis, roles);
  const modules = [...roles.keys()].map((path) =>
    indexer.module(path, starredBy.get(path) ?? [], importers.get(path) ?? [])
  );
  return {
    modules,
    contexts: contexts.map((draft) => indexer.context(draft)),
    readers: indexer.readers(),
    libraryNames: ledger.libraryNames,
  };
}
