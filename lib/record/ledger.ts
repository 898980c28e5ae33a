import { entryOf } from "../document/sets.ts";
import type { Fact } from "../trace/facts.ts";
import type { Always, Context } from "../trace/format/model.ts";
import type { Statement } from "../trace/python/module.ts";

/** The number of a statement that ran or of a fact that was read. */
export type Atom = number;

/** A context while it is being gathered. */
export class Draft {
  readonly atoms: Atom[] = [];
  readonly writes = new Set<Fact>();
  readonly rekeys = new Set<Fact>();
  /** Its place in the trace, once all are known. */
  number = -1;

  constructor(
    readonly kind: Context["kind"] | "test",
    readonly path: string,
    readonly line = 0,
    readonly key = 0,
  ) {}

  /** Adds atoms, however many. */
  add(atoms: Iterable<Atom>): void {
    for (const atom of atoms) this.atoms.push(atom);
  }

  /** Adds facts that change when this does. */
  write(written: Iterable<Fact>, to = this.writes): void {
    for (const fact of written) to.add(fact);
  }
}

/** A test while it is being gathered. */
export interface TestDraft {
  readonly draft: Draft;
  durationMs: number;
  always?: Always | undefined;
}

/** A statement with its file. */
export interface Located {
  readonly path: string;
  readonly statement: Statement;
}

/** Everything that recordings and earlier traces say, before it is indexed. */
export class Ledger {
  /** What each atom stands for. */
  readonly atoms: (Located | Fact)[] = [];
  readonly tests = new Map<string, TestDraft>();
  readonly units = new Map<Statement, Draft>();
  readonly others = new Map<string, Draft>();
  /** The statements at import that ran. */
  readonly executed = new Set<Statement>();
  /** What statements were seen to change, beyond what their syntax says. */
  readonly stored = new Map<Statement, Set<Fact>>();
  /** Those that changed an object which may have lasted, or was only not yet collected. */
  readonly lingering = new Set<Statement>();
  /** Those that ran a statement according to an earlier trace, which has their facts too. */
  readonly carried = new Map<Statement, Draft[]>();
  /** Each file whose code ran, and whether it was ever imported. */
  readonly modules = new Map<string, boolean>();
  /** The names, as facts, of the tables whose keys were followed one by one. */
  readonly tables = new Set<Fact>();
  /** The paths that were read, listed (with a last slash) or looked for, and those written. */
  readonly used = new Set<string>();
  readonly written = new Set<string>();
  readonly missing = new Set<string>();
  readonly roots = new Set<string>();
  readonly collected = new Set<string>();
  readonly uncollected = new Set<string>();
  /** The project's classes, as facts, that no library took notice of, and their library bases. */
  readonly unnoticed = new Set<Fact>();
  readonly plainBases = new Set<string>();
  readonly libraryNames = new Set<number>();
  /** The installed copy of each of the project's files that was used in its place. */
  readonly copies = new Map<string, string>();
  readonly #numbers = new Map<Statement | Fact, Atom>();

  /** The atom of a fact. */
  readonly fact = (fact: Fact): Atom => this.#numbers.get(fact) ?? this.#add(fact, fact);

  /** The atom of a statement. */
  statement(path: string, statement: Statement): Atom {
    return this.#numbers.get(statement) ?? this.#add(statement, { path, statement });
  }

  #add(key: Statement | Fact, value: Located | Fact): Atom {
    this.#numbers.set(key, this.atoms.length);
    return this.atoms.push(value) - 1;
  }

  /** The context of a statement at import. */
  unit(path: string, statement: Statement): Draft {
    return entryOf(this.units, statement, () => new Draft("statement", path, statement.line));
  }

  /** The one context of a kind, file and key. */
  context(kind: Context["kind"], path = "", key = 0, line = 0): Draft {
    return entryOf(this.others, `${kind} ${key} ${path}`, () => new Draft(kind, path, line, key));
  }

  /** Notes that a file's code ran. */
  ran(path: string, imported: boolean): void {
    this.modules.set(path, imported || (this.modules.get(path) ?? false));
  }
}
