import { entryOf } from "../../document/sets.ts";
import * as facts from "../facts.ts";
import type { Meaning, RecordedModule } from "../format/model.ts";
import { isCache, isTransparent, type Libraries, registers, returnsShared } from "../libraries.ts";
import { inside } from "../paths.ts";
import { type Module, type Statement, walk } from "../python/module.ts";
import type { Reference } from "../python/reference.ts";
import type { Import } from "../python/scope.ts";
import type { Call } from "../python/uses.ts";
import type { ModuleFinder } from "./modules.ts";

/** The project's Python, from source where that is at hand and otherwise from a trace. */
export interface Project extends Libraries {
  readonly finder: ModuleFinder;
  source(path: string): Module | undefined;
  recorded(path: string): RecordedModule | undefined;
}

/** What a path leads to, and the attributes after the last step that could be followed. */
export interface Resolved {
  readonly meaning: Meaning;
  readonly rest: readonly string[];
}

/** What running a definition's own code can write: directly, and through all that it calls. */
export type Summary = Pick<
  Meaning,
  "calls" | "derives" | "writes" | "mutators" | "fills" | "fillers" | "meta"
>;

/** Works that out for a definition in a file, given what is true of any of its bases. */
export type Summarise = (path: string, definition: Statement, bases: Meaning) => Summary;

const NOTHING: Meaning = { holds: [] };
/** Deeper than real chains of aliases and calls go. It also keeps the stack safe. */
const MAX_DEPTH = 40;
const LISTS = ["holds", "calls", "derives", "writes", "mutators", "fillers", "returns"] as const;
const SUBCLASS_HOOKS = /^__(init_subclass|class_getitem)__$/;

/** Whether a name is of the kind that Python itself looks for. */
export const isSpecial = (name: string): boolean => /^__.*__$/.test(name);

/** What is true of any of several meanings. */
function either(meanings: readonly Meaning[]): Meaning {
  if (meanings.length <= 1) return meanings[0] ?? NOTHING;
  const merged: { -readonly [Key in keyof Meaning]: Meaning[Key] } = Object.assign({}, ...meanings);
  for (const list of LISTS) {
    const all = [...new Set(meanings.flatMap((each) => each[list] ?? []))];
    if (all.length > 0 || list === "holds") merged[list] = all;
  }
  if (meanings.some(({ open }) => open === "registered")) merged.open = "registered";
  return merged;
}

/** The call that makes a function a pytest fixture, if it is one. */
export function fixtureCall({ uses }: Statement): Call | undefined {
  return uses.calls.find(({ name, use }) => use === "decorator" && name.endsWith("fixture"));
}

/** The name of a function's decorator that keeps its results, if it has one. */
export function cacheDecorator({ kind, uses }: Statement): string | undefined {
  const call = uses.calls.find(({ use, callee }) =>
    use === "decorator" && isCache(callee.names.at(-1)!)
  );
  return kind === "def" ? call?.callee.names.at(-1) : undefined;
}

/** Whether a path ends at a method that changes its object or some other state. */
export function mutates({ meaning, rest }: Resolved): boolean {
  return rest.length === 1 && (meaning.mutators ?? []).includes(facts.attribute(rest[0]!));
}

/** Whether a fixture acts without being asked for. */
export function isAutouse(fixture: Call): boolean {
  return (fixture.keywords.get("autouse")?.type ?? "false") !== "false";
}

/** Follows names through imports, aliases and inheritance, by scope and not by spelling. */
export class Names {
  readonly #project: Project;
  readonly #summarise: Summarise;
  readonly #bindings = new Map<string, Map<string, Statement[]>>();
  readonly #meanings = new Map<string, Map<string, Meaning | null>>();
  readonly #classes = new Map<Statement, Meaning["open"] | null>();
  #depth = 0;

  constructor(project: Project, summarise: Summarise) {
    this.#project = project;
    this.#summarise = summarise;
  }

  /** The statements that bind each of a module's top-level names. */
  bindings(module: Module): ReadonlyMap<string, readonly Statement[]> {
    return entryOf(this.#bindings, module.path, () => {
      const found = new Map<string, Statement[]>();
      walk(module.body, (statement) => {
        for (const name of statement.name ? [statement.name] : statement.uses.binds) {
          entryOf(found, name, () => []).push(statement);
        }
        return !statement.name;
      });
      return found;
    });
  }

  /** The project's files that a file takes every name from. */
  stars(path: string): readonly string[] {
    const source = this.#project.source(path);
    if (!source) return this.#project.recorded(path)?.stars ?? [];
    return (this.bindings(source).get("*") ?? []).flatMap(({ imported }) =>
      imported && this.#project.finder.loadedBy(imported, path) || []
    );
  }

  /** The meaning of a top-level name, or `null` if the file is not known to bind it. */
  global(path: string, name: string): Meaning | null {
    const known = entryOf(this.#meanings, path, () => new Map());
    if (known.has(name)) return known.get(name);
    const own: Meaning = { holds: facts.binding(path, name) };
    if (this.#depth >= MAX_DEPTH) return own;
    // What leads back to itself finds this.
    known.set(name, own);
    this.#depth++;
    const source = this.#project.source(path);
    const found = source
      ? this.bindings(source).get(name)?.map((each) => this.#bound(path, each, own))
      : this.#recorded(path, own);
    const meanings = found?.length
      ? found
      : this.stars(path).flatMap((star) =>
        this.global(star, name) ??
          (this.#project.source(star) ? [] : { holds: facts.binding(star, name) })
      );
    this.#depth--;
    const meaning = meanings.length > 0 ? either(meanings) : null;
    known.set(name, meaning);
    return meaning;
  }

  #recorded(path: string, own: Meaning): Meaning[] {
    const stored = this.#project.recorded(path)?.meanings.get(own.holds[0]!);
    if (!stored) return [];
    // A trace leaves out that a value holds its own name.
    const isValue = stored.holds.length === 0 && (stored.module ?? stored.library) === undefined;
    return [isValue ? { ...stored, ...own } : stored];
  }

  #member(module: string, name: string): Meaning {
    const { finder } = this.#project;
    const file = finder.fileOf(module);
    const bound = file === undefined ? null : this.global(file, name);
    const inner = inside(module, name);
    if (bound?.module === undefined && bound?.calls === undefined && finder.exists(inner)) {
      return { ...bound ?? NOTHING, module: inner };
    }
    if (bound) return bound;
    return file === undefined ? NOTHING : { holds: facts.binding(file, name) };
  }

  /** The meaning of the name that an import binds. */
  imported(path: string, imported: Import): Meaning {
    const { level, name, top } = imported;
    const parts = top ? imported.module.slice(0, 1) : imported.module;
    const module = this.#project.finder.find({ level, module: parts }, path);
    if (module !== undefined) return name ? this.#member(module, name) : { module, holds: [] };
    const inner = name && this.#project.finder.loadedBy(imported, path);
    if (inner) return { module: inner.replace(/(\/__init__)?\.py$/, ""), holds: [] };
    return { library: [...parts, ...name ? [name] : []].join("."), holds: [] };
  }

  /** Follows a path whose first name is global. */
  resolve(path: string, { names, imported }: Reference): Resolved {
    let meaning = imported ? this.imported(path, imported) : this.global(path, names[0]!) ??
      this.#unbound(path, names[0]!);
    let at = 1;
    for (; at < names.length && meaning.module !== undefined; at++) {
      meaning = this.#member(meaning.module, names[at]!);
    }
    if (meaning.library === undefined) return { meaning, rest: names.slice(at) };
    const library = [meaning.library, ...names.slice(at)].join(".");
    return { meaning: { ...meaning, library }, rest: [] };
  }

  /** A name that no statement at import binds: a builtin, or one that a function or `*` brings. */
  #unbound(path: string, name: string): Meaning {
    const source = this.#project.source(path);
    const star = source && this.bindings(source).get("*")
      ?.find(({ imported }) => imported && !this.#project.finder.loadedBy(imported, path));
    const library = `${
      star && /^[A-Z]/.test(name) ? star.imported!.module.join(".") : "builtins"
    }.${name}`;
    return { library, holds: facts.binding(path, name) };
  }

  /** Whether code that is not a class's own may look through its members, or keep the class. */
  openness(path: string, definition: Statement): Meaning["open"] {
    if (!this.#classes.has(definition)) {
      this.#classes.set(definition, null);
      const found = this.#wrappers(path, definition).map(({ meaning, call }) => {
        if (meaning.library !== undefined) {
          if (isTransparent(meaning.library)) return undefined;
          return registers(meaning.library, this.#project) ? "registered" : "inspected";
        }
        const isBase = call.use === "base" && call.callee.root === "global" && !call.callee.then;
        if (definition.kind === "def" && /^[sg]etter$|^deleter$/.test(call.name)) return undefined;
        return meaning.open ?? (isBase && meaning.calls ? undefined : "inspected");
      });
      const hooked = definition.body.some(({ name }) => SUBCLASS_HOOKS.test(name));
      const open = found.includes("registered") ? "registered" : found.find(Boolean);
      this.#classes.set(definition, open ?? (hooked ? "inspected" : null));
    }
    return this.#classes.get(definition) ?? undefined;
  }

  /** Whether it is a function at import that Python does not look for, and no decorator keeps. */
  isPlain(path: string, statement: Statement): boolean {
    const { kind, atImport, name } = statement;
    return kind === "def" && atImport && !isSpecial(name) && !this.openness(path, statement);
  }

  /** A definition's decorators, bases and metaclass. */
  #wrappers(path: string, { uses }: Statement): { meaning: Meaning; call: Call }[] {
    return uses.calls.filter(({ use }) => use === "decorator" || use === "base").map((call) => ({
      call,
      meaning: call.callee.root === "global" ? this.resolve(path, call.callee).meaning : NOTHING,
    }));
  }

  #definition(path: string, definition: Statement, own: Meaning): Meaning {
    const bases = this.#wrappers(path, definition).filter(({ call }) => call.use === "base")
      // Whatever is given as a metaclass is called for each class, though it may not look like one.
      .map(({ meaning, call }) =>
        call.asMetaclass && !meaning.meta ? { ...meaning, derives: meaning.calls ?? [] } : meaning
      );
    const summary = this.#summarise(path, definition, either(bases));
    // A cache hands out the same object each time, which nothing but its own name holds.
    const returns = cacheDecorator(definition) ? [...own.holds] : [];
    walk(definition.kind === "def" ? definition.body : [], ({ values, type }) => {
      for (const value of type === "return_statement" ? values : []) {
        if (value.root !== "global" || value.then === "call") continue;
        returns.push(...this.resolve(path, value).meaning.holds);
      }
    });
    const open = definition.kind === "class" && this.openness(path, definition);
    const fixture = fixtureCall(definition);
    const ambient = fixture && (isAutouse(fixture) || fixture.keywords.has("name"));
    return {
      ...own,
      ...summary,
      ...returns.length > 0 && { returns: [...new Set(returns)] },
      ...open && { open },
      ...ambient && { ambient },
    };
  }

  #value(path: string, statement: Statement, value: Reference): Meaning {
    if (value.root !== "global") return NOTHING;
    const { meaning, rest } = this.resolve(path, value);
    if (value.then !== "call") {
      const isAlias = statement.literal === undefined && rest.length === 0;
      if (isAlias) return meaning;
      const writes = mutates({ meaning, rest }) ? [...meaning.holds, ...meaning.writes ?? []] : [];
      return { holds: meaning.calls ? [] : meaning.holds, writes };
    }
    const given = statement.uses.calls.flatMap((call) => call.given)
      .flatMap((each) => each.root === "global" ? this.resolve(path, each).meaning : []);
    if (meaning.library === undefined) {
      const filled = given.flatMap(({ holds, calls }) => meaning.fills && !calls ? holds : []);
      const { returns = [], writes = [], mutators = [], fillers = [] } = meaning;
      return { holds: returns, writes: [...writes, ...filled], mutators, fillers };
    }
    if (meaning.library === "functools.partial") {
      return { holds: [], writes: given.flatMap(({ calls = [] }) => calls) };
    }
    if (returnsShared(meaning.library)) return { holds: [facts.PROCESS] };
    if (!registers(meaning.library, this.#project)) return NOTHING;
    // What a class makes is new; a function may hand out an object that the library keeps.
    const isClass = /\.[A-Z]\w*$/.test(meaning.library);
    return { holds: isClass ? [] : [facts.LIBRARIES], foreign: true, open: "registered" };
  }

  #bound(path: string, statement: Statement, own: Meaning): Meaning {
    if (statement.imported) return this.imported(path, statement.imported);
    const [recorded] = statement.deferred ? this.#recorded(path, own) : [];
    if (recorded) return recorded;
    if (statement.name) return this.#definition(path, statement, own);
    if (statement.literal && statement.literal !== "scalar") own = { ...own, container: true };
    return either([own, ...statement.values.map((value) => this.#value(path, statement, value))]);
  }
}
