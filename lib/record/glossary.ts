import { entryOf } from "../document/sets.ts";
import { fileOf } from "../policy/test_ids.ts";
import * as facts from "../trace/facts.ts";
import type { Fact } from "../trace/facts.ts";
import { fingerprint } from "../trace/hash.ts";
import { inside, isPython } from "../trace/paths.ts";
import type { Statement } from "../trace/python/module.ts";
import type { Sources } from "../trace/sources.ts";
import type { Atom, Ledger } from "./ledger.ts";
import type { Definition, Log } from "./log.ts";

/** What one number in a log means. */
export type Entry =
  /** Lines of a function, or facts that were read. */
  | {
    readonly kind: "atoms";
    readonly atoms: readonly Atom[];
    readonly statements?: readonly Statement[];
  }
  /** A line of a module or class body. */
  | {
    readonly kind: "body";
    readonly path: string;
    readonly atoms: readonly Atom[];
    readonly statements: readonly Statement[];
  }
  | {
    readonly kind: "name";
    readonly path: string;
    readonly name: string;
    readonly atoms: readonly Atom[];
  }
  /** Facts in which the passes can differ without any work being done once. */
  | { readonly kind: "aside"; readonly atoms: readonly Atom[] }
  | {
    readonly kind: "write";
    readonly writes: readonly Fact[];
    readonly table?: readonly [path: string, name: string];
    readonly probed?: true;
  }
  | { readonly kind: "collecting"; readonly starts: boolean }
  | { readonly kind: "fixture name"; readonly name: string }
  | { readonly kind: "child"; readonly token: string; readonly byProject: boolean }
  | { readonly kind: "begin" | "end"; readonly definition: Definition };

const NOTHING: Entry = { kind: "atoms", atoms: [] };

/** Turns the tracer's definitions into atoms, and notes those that hold for a whole recording. */
export class Glossary {
  readonly #ledger: Ledger;
  readonly #sources: Sources;
  readonly #logs: ReadonlyMap<string, Log>;
  readonly #tables = new Map<Log, Definition[]>();

  constructor(ledger: Ledger, sources: Sources, logs: readonly Log[]) {
    this.#ledger = ledger;
    this.#sources = sources;
    this.#logs = new Map(logs.map((log) => [log.name, log]));
    for (const log of logs) for (const definition of log.definitions) this.#note(definition);
  }

  #note([, kind, first, second]: Definition): void {
    const ledger = this.#ledger;
    if (kind === "root") ledger.roots.add(first);
    else if (kind === "copy") ledger.copies.set(first, second);
    else if (kind === "unnoticed") ledger.unnoticed.add(facts.name(first, second));
    else if (kind === "table") ledger.tables.add(facts.name(first, second));
    else if (kind === "library names") {
      for (const name of first) ledger.libraryNames.add(facts.shortened(facts.attribute(name)));
    } else if (kind === "library reads") {
      const library = ledger.context("library", first);
      library.add([facts.name(first, second), facts.anyName(first)].map(ledger.fact));
      library.writes.add(facts.LIBRARIES);
    } else if (kind === "coarse") ledger.context("session").add([ledger.fact(facts.COARSE)]);
    else if (kind === "unwatched") {
      ledger.context("session").add([ledger.fact(facts.namespace(first))]);
    } else if (kind === "extension" || kind === "unseen") {
      ledger.used.add(first);
      ledger.context("session").add([ledger.fact(facts.content(first))]);
    } else if (kind === "begin" && first === "collector") ledger.collected.add(fileOf(second));
  }

  /** Each definition of a log under every number that it covers. */
  #table(log: Log): Definition[] {
    return entryOf(this.#tables, log, () => {
      const parent = this.#logs.get(log.forkedFrom ?? "");
      const table = parent ? this.#table(parent).slice(0, log.definitions[0]![0]) : [];
      for (const definition of log.definitions) {
        const [number, kind, , , size] = definition;
        for (let at = 0; at < (kind === "lines" ? size : 1); at++) table[number + at] = definition;
      }
      return table;
    });
  }

  /** A function that gives the meaning of any number in a log. */
  reader(log: Log): (number: number) => Entry {
    const table = this.#table(log);
    const entries: (Entry | undefined)[] = new Array(table.length);
    return (number) =>
      entries[number] ??= table[number] ? this.#entry(table[number], number) : NOTHING;
  }

  #facts(...read: Fact[]): Entry {
    return { kind: "atoms", atoms: read.map(this.#ledger.fact) };
  }

  #code(path: string, lines: readonly number[], isFunction: boolean, isPlace: boolean): Entry {
    const ledger = this.#ledger;
    // Other code has the name of the file that it was made from, such as a template.
    if (isPython(path)) ledger.ran(path, false);
    ledger.used.add(path);
    if (!this.#sources.module(path)) {
      // Whatever it does is unknown, so it may read any of its names, or any attribute.
      return this.#facts(facts.content(path), facts.namespace(path), facts.REFLECTS);
    }
    const found = new Set(lines.flatMap((line) => this.#sources.at(path, line)));
    // On a line such as `def f(): return 1`, running the definition does not run the body.
    const inFunction = [...found].some(({ atImport }) => !atImport);
    const statements = [...found].filter(({ atImport, parent }) =>
      isFunction
        ? !(atImport && inFunction && isPlace)
        : atImport || parent!.kind !== "def" || !found.has(parent!)
    );
    const atoms = statements.map((statement) => ledger.statement(path, statement));
    if (isFunction) return { kind: "atoms", atoms, statements };
    for (const statement of statements) if (statement.atImport) ledger.executed.add(statement);
    if (isPlace) return { kind: "body", path, atoms, statements };
    return { kind: "body", path: "", atoms, statements };
  }

  #path(kind: "read" | "exists" | "list", path: string): Entry {
    this.#ledger.used.add(kind === "list" ? `${path}/` : path);
    if (kind === "list") return this.#facts(facts.listing(path), facts.existence(path));
    return kind === "exists"
      ? this.#facts(facts.existence(path))
      : this.#facts(facts.content(path), facts.existence(path));
  }

  #entry(definition: Definition, number: number): Entry {
    const [start, kind, first, second, third, fourth] = definition;
    const ledger = this.#ledger;
    switch (kind) {
      case "lines":
        return this.#code(first, [second - 1 + number - start], fourth, true);
      case "call":
        return this.#code(first, second, third, false);
      case "name": {
        const read = [facts.name(first, second)];
        if (second !== "__spec__") read.push(facts.anyName(first));
        if (second === "__dict__") {
          read.push(facts.REFLECTS, facts.INTROSPECTS, facts.SEARCHES_MODULES);
        }
        return { kind, path: first, name: second, atoms: read.map(ledger.fact) };
      }
      case "read":
      case "exists":
      case "list":
        return this.#path(kind, first);
      case "below":
        return this.#facts(facts.below(first));
      case "write":
        ledger.written.add(first);
        return { kind, writes: [facts.content(first), facts.existence(first)] };
      case "missing":
        ledger.missing.add(first);
        return this.#facts(facts.missing(first));
      case "variable":
        return this.#facts(facts.variable(first));
      case "fixture":
        return { kind: "aside", atoms: [ledger.fact(facts.fixture(first))] };
      case "plugin fixture":
        return this.#facts(facts.LIBRARIES);
      case "looked up":
        return { kind: "aside", atoms: [ledger.fact(facts.lookedUp(facts.attribute(first)))] };
      case "unspelled":
        return { kind: "aside", atoms: [ledger.fact(facts.SEARCHES_MODULES)] };
      case "misfit":
        return this.#facts(facts.MISFITS);
      case "inspected": {
        const definition = this.#sources.at(first, second).find(({ kind }) => kind === "def");
        const { reads = [], hints = [] } = definition?.uses ?? {};
        const names = [...reads, ...hints].map((name) => facts.name(first, name));
        return this.#facts(facts.signature(first, definition?.name ?? ""), ...names);
      }
      case "displaced":
        return this.#facts(facts.UNFOLLOWED);
      case "set name":
        return { kind: "write", writes: facts.binding(first, second) };
      case "store":
        return { kind: "write", writes: facts.binding(first, second), probed: true };
      case "get": {
        const read = [facts.entry(first, second, third), facts.anyEntry(first, second)];
        return { kind: "aside", atoms: read.map(ledger.fact) };
      }
      case "absent":
        return { kind: "aside", atoms: [ledger.fact(facts.absentEntry(first, second))] };
      case "set": {
        const any = facts.anyEntry(first, second);
        const keys = [facts.entry(first, second, third), facts.entry(first, second, null)];
        return { kind: "write", writes: third === null ? [any] : keys, table: [first, second] };
      }
      case "collecting":
        return { kind, starts: first };
      case "fixture name":
        return { kind, name: first };
      case "child":
        return { kind, token: first, byProject: second };
      case "begin":
      case "end":
        return { kind, definition };
      default:
        return NOTHING;
    }
  }
}

/** The folder on Python's path from which a file was imported under a name. */
export function rootOf(path: string, name: string): string | undefined {
  const tail = name.replaceAll(".", "/");
  for (const end of [`${tail}.py`, inside(tail, "__init__.py")]) {
    if (path === end) return "";
    if (path.endsWith(`/${end}`)) return path.slice(0, -end.length - 1);
  }
}

/** What tells one store's context from another's. */
export function keyOf(writes: Iterable<Fact>): number {
  return fingerprint([...writes].sort().join());
}
