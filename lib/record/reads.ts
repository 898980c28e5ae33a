import { entryOf } from "../document/sets.ts";
import * as facts from "../trace/facts.ts";
import type { Fact } from "../trace/facts.ts";
import { isTransparent, keepsRegistries } from "../trace/libraries.ts";
import { cellOf, type Effects } from "../trace/meaning/effects.ts";
import type { Project } from "../trace/meaning/names.ts";
import { storesOf } from "../trace/meaning/stores.ts";
import { enclosing, type Module, type Statement, walk } from "../trace/python/module.ts";
import type { Located } from "./ledger.ts";

const words = (text: string): ReadonlySet<string> => new Set(text.split(" "));

const HINT_READERS = words("get_type_hints __annotations__ get_annotations");
const NOTE_READERS = words("signature getfullargspec __doc__ getdoc pydoc render_doc doctest");
const ADDERS = words("add append extend update");
const CONTAINERS = words("builtins.set builtins.list builtins.dict weakref.WeakSet");
const LINE_READERS = words("f_lineno tb_lineno co_firstlineno");

/** Gives the facts that running a statement reads, as far as its syntax shows them. */
export class Reads {
  readonly #effects: Effects;
  readonly #project: Project;
  readonly #functions = new Set<string>();
  /** The names of all that is given to a call. */
  readonly #handed = new Set<string>();
  readonly #known = new Map<Statement, Fact[]>();

  constructor(effects: Effects, project: Project, modules: readonly Module[]) {
    this.#effects = effects;
    this.#project = project;
    for (const { body } of modules) {
      walk(body, ({ kind, name, uses }) => {
        if (kind === "def") this.#functions.add(name);
        for (const { names } of uses.calls.flatMap(({ given }) => given)) {
          this.#handed.add(names.at(-1)!);
        }
      });
    }
  }

  /** Whether a file deals in things whose `lineno` is a line of Python. */
  #showsFrames(path: string): boolean {
    return /warn|traceback|inspect|caplog|logging|excinfo/.test(this.#project.source(path)!.source);
  }

  /** Whether a library may look at a statement's annotations. */
  #hintsCount(path: string, statement: Statement): boolean {
    const { names } = this.#effects;
    const owner = enclosing(statement);
    if (!statement.atImport || statement.kind === "class") return true;
    if (statement.kind !== "def") {
      return owner !== undefined &&
        (names.openness(path, owner) !== undefined || this.#handed.has(owner.name));
    }
    const byLibrary = statement.uses.calls.some(({ use, callee }) => {
      const { library, calls } = names.resolve(path, callee).meaning;
      // What the project's own functions look at is seen as they run.
      return use === "decorator" && (library === undefined ? !calls : !isTransparent(library));
    });
    return byLibrary || !owner && this.#handed.has(statement.name);
  }

  /** Whether a decorator's statement passes what it was given to something that may be a library's. */
  #handsOn(work: Located | Fact): boolean {
    return typeof work !== "number" && work.statement.uses.calls.some(({ callee, name, given }) => {
      if (!given.some((each) => each.given) || ADDERS.has(name)) return false;
      if (callee.root !== "global") return !this.#functions.has(name);
      const { meaning: { library, calls }, rest } = this.#effects.names.resolve(work.path, callee);
      return library === undefined ? !calls || rest.length > 0 : !isTransparent(library);
    });
  }

  /**
   * What a statement at import reads, and the `idle` rest, which can make it raise but changes
   * nothing that it binds: annotations that no library looks at, and defaults, which calls read.
   * `work` is all that ran beneath it.
   */
  atImport(
    path: string,
    statement: Statement,
    inTests: boolean,
    work: readonly (Located | Fact)[],
  ): Record<"read" | "idle", Fact[]> {
    const { uses: { hints, reads }, binding } = statement;
    const isHandedOn = hints.length > 0 && work.some((each) => this.#handsOn(each));
    const hintsCount = isHandedOn || hints.length > 0 && this.#hintsCount(path, statement);
    const defaults = binding && !inTests
      ? reads.filter((name) => !hintsCount || !hints.includes(name))
      : [];
    const idle = [...hintsCount ? [] : hints, ...defaults].map((name) => facts.name(path, name));
    const isDefault = (fact: Fact) => defaults.length > 0 && idle.includes(fact);
    const read = this.of(path, statement, inTests).filter((fact) => !isDefault(fact));
    if (isHandedOn) read.push(...hints.map((name) => facts.name(path, name)));
    return { read, idle };
  }

  /** The built-in container that a statement only adds to, so that what is in it does not matter. */
  #filled(path: string, statement: Statement): string | undefined {
    const [store, another] = storesOf(statement);
    if (!store || another || store.how !== "item" || statement.type !== "expression_statement") {
      return;
    }
    const { target: { root, names: [name, inner], imported, then }, call } = store;
    if (root !== "global" || inner || imported || then) return;
    if (!call || call.use !== "discarded" || !ADDERS.has(call.name)) return;
    const { names } = this.#effects;
    const isContainer = ({ literal, values: [value] }: Statement) =>
      literal === "collection" || literal === "empty table" ||
      value?.then === "call" && CONTAINERS.has(names.resolve(path, value).meaning.library ?? "");
    const isOnce = statement.uses.reads.filter((each) => each === name).length === 1;
    const bindings = names.bindings(this.#project.source(path)!).get(name!);
    return isOnce && bindings?.every(isContainer) ? name : undefined;
  }

  /** The facts of one statement. `inTests` is whether its file holds tests. */
  of(path: string, statement: Statement, inTests: boolean): readonly Fact[] {
    return entryOf(this.#known, statement, () => {
      const { uses, imported } = statement;
      const names = uses.hints.length > 0 && this.#hintsCount(path, statement)
        ? uses.reads.concat(uses.hints)
        : uses.reads;
      const filled = this.#filled(path, statement);
      const defaults = statement.parent?.binding ? statement.parent.uses.reads : [];
      const read = [
        facts.anyName(path),
        ...names.map((name) => (name === filled ? facts.identity : facts.name)(path, name)),
        ...defaults.map((name) => facts.name(path, name)),
        ...uses.assigned.map(facts.attribute).map(facts.assigned),
        ...uses.cells.map((name) => cellOf(path, statement, name)),
        ...uses.attributes.map(facts.attribute),
        ...uses.handled.filter((name) => this.#functions.has(name)).map(facts.handled),
      ];
      if (uses.readsAll) read.push(facts.namespace(path), facts.SEARCHES_MODULES);
      if (uses.reflects || uses.readsAll) read.push(facts.REFLECTS);
      if (uses.reads.includes("help")) read.push(facts.INTROSPECTS);
      for (const name of [...uses.reads, ...uses.attributes]) {
        if (HINT_READERS.has(name) || NOTE_READERS.has(name)) read.push(facts.INTROSPECTS);
        if (HINT_READERS.has(name)) read.push(facts.HINTS);
        if (LINE_READERS.has(name) || name === "lineno" && inTests && this.#showsFrames(path)) {
          read.push(facts.lineNumbers(inTests ? "" : path));
        }
      }
      const library = imported && this.#effects.names.imported(path, imported).library;
      if (library && keepsRegistries(library, this.#project.standard)) read.push(facts.LIBRARIES);
      return [...new Set(read)];
    });
  }
}
