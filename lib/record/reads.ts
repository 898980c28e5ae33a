import { entryOf } from "../document/sets.ts";
import * as facts from "../trace/facts.ts";
import type { Fact } from "../trace/facts.ts";
import { keepsRegistries } from "../trace/libraries.ts";
import { cellOf, type Effects, storesOf } from "../trace/meaning/effects.ts";
import type { Project } from "../trace/meaning/names.ts";
import { enclosing, type Module, type Statement, walk } from "../trace/python/module.ts";

const words = (text: string): ReadonlySet<string> => new Set(text.split(" "));

const HINT_READERS = words(
  "get_type_hints __annotations__ signature get_annotations getfullargspec",
);
const NOTE_READERS = words("__doc__ getdoc help pydoc render_doc doctest");
const ADDERS = words("add append extend update");
const CONTAINERS = words("builtins.set builtins.list builtins.dict weakref.WeakSet");
const LINE_READERS = words("f_lineno tb_lineno co_firstlineno");

/** Gives the facts that running a statement reads, as far as its syntax shows them. */
export class Reads {
  readonly #effects: Effects;
  readonly #project: Project;
  readonly #functions = new Set<string>();
  readonly #handled = new Set<string>();
  readonly #known = new Map<Statement, Fact[]>();

  constructor(effects: Effects, project: Project, modules: readonly Module[]) {
    this.#effects = effects;
    this.#project = project;
    for (const { body } of modules) {
      walk(body, ({ kind, name, uses }) => {
        if (kind === "def") this.#functions.add(name);
        for (const each of uses.handled) this.#handled.add(each);
      });
    }
  }

  /** Whether a library may look at a statement's annotations. */
  #hintsCount(path: string, statement: Statement): boolean {
    const { names } = this.#effects;
    const owner = enclosing(statement);
    if (!statement.atImport || statement.kind === "class") return true;
    if (statement.kind !== "def") {
      return owner !== undefined && names.openness(path, owner) !== undefined;
    }
    return names.openness(path, statement) !== undefined ||
      !owner && this.#handled.has(statement.name);
  }

  /** The names in a statement's annotations, if only code that asks for annotations can tell. */
  idleHints(path: string, statement: Statement): Fact[] {
    const { hints } = statement.uses;
    const isIdle = hints.length > 0 && !this.#hintsCount(path, statement);
    return isIdle ? hints.map((name) => facts.name(path, name)) : [];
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
      const read = [
        facts.anyName(path),
        ...names.map((name) => (name === filled ? facts.identity : facts.name)(path, name)),
        ...uses.assigned.map(facts.attribute).map(facts.assigned),
        ...uses.cells.map((name) => cellOf(path, statement, name)),
        ...uses.attributes.map(facts.attribute),
        ...uses.handled.filter((name) => this.#functions.has(name)).map(facts.handled),
      ];
      if (uses.readsAll) read.push(facts.namespace(path));
      if (uses.reflects || uses.readsAll) read.push(facts.REFLECTS);
      for (const name of [...uses.reads, ...uses.attributes]) {
        if (HINT_READERS.has(name) || NOTE_READERS.has(name)) read.push(facts.INTROSPECTS);
        if (HINT_READERS.has(name)) read.push(facts.HINTS);
        if (LINE_READERS.has(name) || inTests && name === "lineno") read.push(facts.LINE_NUMBERS);
      }
      const library = imported && this.#effects.names.imported(path, imported).library;
      if (library && keepsRegistries(library, this.#project.standard)) read.push(facts.LIBRARIES);
      return [...new Set(read)];
    });
  }
}
