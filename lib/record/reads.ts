import { entryOf } from "../document/sets.ts";
import * as facts from "../trace/facts.ts";
import type { Fact } from "../trace/facts.ts";
import { keepsRegistries } from "../trace/libraries.ts";
import { cellOf, type Effects } from "../trace/meaning/effects.ts";
import type { Project } from "../trace/meaning/names.ts";
import { enclosing, type Module, type Statement, walk } from "../trace/python/module.ts";

const words = (text: string): ReadonlySet<string> => new Set(text.split(" "));

const HINT_READERS = words(
  "get_type_hints __annotations__ signature get_annotations getfullargspec",
);
const NOTE_READERS = words("__doc__ getdoc help pydoc render_doc doctest");
const LINE_READERS = words("f_lineno tb_lineno co_firstlineno");

/** Gives the facts that running a statement reads, as far as its syntax shows them. */
export class Reads {
  readonly #effects: Effects;
  readonly #project: Project;
  readonly #functions = new Set<string>();
  readonly #handled = new Set<string>();
  readonly #known = new Map<Statement, Fact[]>();
  #readsHints = false;

  constructor(effects: Effects, project: Project, modules: readonly Module[]) {
    this.#effects = effects;
    this.#project = project;
    for (const { body } of modules) {
      walk(body, ({ kind, name, uses }) => {
        if (kind === "def") this.#functions.add(name);
        for (const each of uses.handled) this.#handled.add(each);
        this.#readsHints ||= [...uses.reads, ...uses.attributes].some((each) =>
          HINT_READERS.has(each)
        );
      });
    }
  }

  /** Whether anything may look at a statement's annotations. */
  #hintsCount(path: string, statement: Statement): boolean {
    const { names } = this.#effects;
    const owner = enclosing(statement);
    if (this.#readsHints || !statement.atImport || statement.kind === "class") return true;
    if (statement.kind !== "def") {
      return owner !== undefined && names.openness(path, owner) !== undefined;
    }
    return names.openness(path, statement) !== undefined ||
      !owner && this.#handled.has(statement.name);
  }

  /** The facts of one statement. `inTests` is whether its file holds tests. */
  of(path: string, statement: Statement, inTests: boolean): readonly Fact[] {
    return entryOf(this.#known, statement, () => {
      const { uses, imported } = statement;
      const names = uses.hints.length > 0 && this.#hintsCount(path, statement)
        ? uses.reads.concat(uses.hints)
        : uses.reads;
      const read = [
        facts.anyName(path),
        ...names.map((name) => facts.name(path, name)),
        ...uses.cells.map((name) => cellOf(path, statement, name)),
        ...uses.attributes.map(facts.attribute),
        ...uses.handled.filter((name) => this.#functions.has(name)).map(facts.handled),
      ];
      if (uses.readsAll) read.push(facts.namespace(path));
      if (uses.reflects || uses.readsAll) read.push(facts.REFLECTS);
      for (const name of [...uses.reads, ...uses.attributes]) {
        if (HINT_READERS.has(name) || NOTE_READERS.has(name)) read.push(facts.INTROSPECTS);
        if (LINE_READERS.has(name) || inTests && name === "lineno") read.push(facts.LINE_NUMBERS);
      }
      const library = imported && this.#effects.names.imported(path, imported).library;
      if (library && keepsRegistries(library, this.#project.standard)) read.push(facts.LIBRARIES);
      return [...new Set(read)];
    });
  }
}
