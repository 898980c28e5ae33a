import * as facts from "../facts.ts";
import type { Fact } from "../facts.ts";
import type { Meaning } from "../format/model.ts";
import {
  addsVirtualBase,
  changesProcess,
  importsByName,
  isCache,
  isHarmless,
  isProcessObject,
  isReadNatively,
  keepsRegistries,
  registers,
  returnsShared,
} from "../libraries.ts";
import { enclosing, outermost, type Statement, walk } from "../python/module.ts";
import type { Reference } from "../python/reference.ts";
import type { Call, Store } from "../python/uses.ts";
import {
  Method,
  ownCalls,
  ownStores,
  reachesThrough,
  sharedFields,
  spreadToCallers,
} from "./methods.ts";
import { mutates, Names, type Project, type Resolved, type Summary } from "./names.ts";
import { storesOf } from "./stores.ts";

const CONSTRUCTORS = /^__(init|new|post_init|init_subclass|call|set_name)__$/;
const METACLASSES = /^type$|Meta|(Model|Enum)(Base|Type)$/;
const LOGGING = /^(debug|info|warning|warn|error|exception|critical|log)$/;

const isDiscarded = ({ use }: Call): boolean => use === "discarded";

/** A variable that a closure shares, as a fact. */
export function cellOf(path: string, statement: Statement, name: string): Fact {
  return facts.cell(path, `${outermost(statement).name}.${name}`);
}

/** Works out which state a statement can change, from its syntax and what its names stand for. */
export class Effects {
  readonly names: Names;
  readonly #project: Project;

  constructor(project: Project) {
    this.#project = project;
    this.names = new Names(project, (...given) => this.#summary(...given));
  }

  #libraryStore(
    path: string,
    library: string,
    { target, key, call }: Store & { call?: Call },
  ): Fact[] {
    if (/^builtins\.(globals|vars|locals)$/.test(library)) return facts.binding(path, key ?? "*");
    if (library.startsWith("builtins.")) return [];
    if (/^os\.environb?$/.test(library)) {
      return key === undefined || isReadNatively(key)
        ? [facts.PROCESS]
        : [facts.variable(key), facts.ANY_VARIABLE];
    }
    // `os.remove(...)` and `urls.reverse(...)` only look like changes to an object.
    const isFunction = call !== undefined && !isCache(target.names.at(-1)!);
    if (keepsRegistries(library, this.#project.standard)) {
      return isFunction && call.use !== "discarded" ? [] : [facts.LIBRARIES];
    }
    if (target.then === "call") return returnsShared(library) ? [facts.PROCESS] : [];
    return !call || isProcessObject(library) ? [facts.PROCESS] : [];
  }

  /** The state that an expression's value may be, or be a part of. */
  #objectOf(path: string, value: Reference): readonly Fact[] {
    if (value.root !== "global") return [];
    const { meaning, rest } = this.names.resolve(path, value);
    if (meaning.library !== undefined) return [];
    if (value.then === "call") return rest.length === 0 ? meaning.returns ?? [] : [];
    return meaning.calls && rest.length === 0 ? [] : meaning.holds;
  }

  /** The state that a statement gives another name, without copying it. */
  aliasedBy(path: string, { values, literal }: Statement): Fact[] {
    return literal ? [] : values.flatMap((value) => this.#objectOf(path, value));
  }

  /** The global containers that a statement in a function hands out, for others to change. */
  exposedBy(path: string, { values, literal }: Statement): Fact[] {
    return values.flatMap((value) => {
      if (literal || value.root !== "global" || value.then) return [];
      const { meaning, rest } = this.names.resolve(path, value);
      return meaning.container && rest.length === 0 ? meaning.holds : [];
    });
  }

  /** What one store changes, where that can be told without running it. */
  store(path: string, statement: Statement, store: Store & { call?: Call }): readonly Fact[] {
    const { target, how, key, call } = store;
    const [first] = target.names as [string];
    if (target.root === "local") return target.source ? this.#objectOf(path, target.source) : [];
    if (target.root === "cell") return [cellOf(path, statement, first)];
    if (target.root === "class") return facts.binding(path, outermost(statement).name);
    if (how === "rebind") return facts.rebinding(path, first);
    const { meaning, rest } = this.names.resolve(path, target);
    if (store.ifContainer && !meaning.container) return [];
    for (let loop = statement.parent; statement.atImport && loop; loop = loop.parent) {
      if (loop.type !== "for_statement" || !loop.uses.binds.includes(first)) continue;
      const items = loop.uses.reads.flatMap((name) => this.names.global(path, name)?.holds ?? []);
      return [...meaning.holds, ...items];
    }
    // A module that puts something else in its own place changes only what its importers get.
    if (meaning.library === "sys.modules" && store.own) {
      return facts.binding(path, "*");
    }
    if (meaning.library !== undefined) {
      return [...meaning.holds, ...this.#libraryStore(path, meaning.library, store)]
        .filter((fact) => target.then !== "call" || !meaning.holds.includes(fact));
    }
    if (meaning.module !== undefined) {
      const file = this.#project.finder.fileOf(meaning.module);
      return call || file === undefined ? [] : facts.rebinding(file, key ?? "*");
    }
    if (target.names.at(-1) === "__dict__" && rest.length === 0) {
      const module = this.names.resolve(path, { ...target, names: target.names.slice(0, -1) });
      const file = this.#project.finder.fileOf(module.meaning.module ?? "");
      if (file !== undefined) return facts.binding(file, key ?? "*");
    }
    return target.then === "call" && rest.length === 0 ? meaning.returns ?? [] : meaning.holds;
  }

  /** The state that a statement changes by itself, wherever it runs, through some of its stores. */
  writes(path: string, statement: Statement, stores = storesOf(statement)): Fact[] {
    const written = stores.flatMap((store) => this.store(path, statement, store));
    for (const { callee, given, use } of statement.uses.calls) {
      const library = callee.root === "global" && this.names.resolve(path, callee).meaning.library;
      if (!library || keepsRegistries(library, this.#project.standard)) continue;
      // A virtual base shows only to those that have the class, which a decorator binds anyway.
      const derived = addsVirtualBase(library)
        ? given.map((each) => each.root === "global" && this.names.resolve(path, each).meaning)
        : [];
      if (addsVirtualBase(library) && use === "decorator") continue;
      if (derived[0] && derived[0].library === undefined) written.push(...derived[0].holds);
      else if (changesProcess(library)) written.push(facts.PROCESS);
    }
    return written;
  }

  #holdsOf(path: string, reference: Reference): readonly Fact[] {
    if (reference.root !== "global") return [];
    const { meaning } = this.names.resolve(path, reference);
    // A function or class that is handed over is kept or called, not changed.
    return meaning.library !== undefined || meaning.calls ? [] : meaning.holds;
  }

  #callAtImport(path: string, call: Call, { uses }: Statement): Fact[] {
    const { callee, use, given } = call;
    if (callee.root !== "global" || LOGGING.test(call.name)) return [];
    const { standard } = this.#project;
    const { meaning, rest } = this.names.resolve(path, callee);
    const { library, holds, foreign, open } = meaning;
    if (use === "base") {
      const registered = library === undefined
        ? open === "registered"
        : registers(library, this.#project);
      return registered ? [facts.LIBRARIES] : [];
    }
    const handed = given.filter((each) =>
      use === "discarded" ||
      each.root === "global" && this.names.resolve(path, each).meaning.foreign
    ).flatMap((each) => this.#holdsOf(path, each));
    if (library === undefined) {
      if (use === "value" && !foreign) return handed;
      if (rest.length > 0 || callee.then === "subscript" && use === "discarded") {
        return [...handed, ...holds];
      }
      return [...handed, ...callee.then ? meaning.returns ?? [] : []];
    }
    if (/^builtins\.(exec|eval)$/.test(library) && uses.readsAll) return facts.binding(path, "*");
    if (importsByName(library)) return [facts.UNLOADED];
    if (use === "value") return handed;
    if (use === "decorator") return registers(library, this.#project) ? [facts.LIBRARIES] : handed;
    if (keepsRegistries(library, standard)) return [facts.LIBRARIES, ...handed];
    if (/^builtins\.(print|isinstance|len)$/.test(library) || addsVirtualBase(library)) return [];
    return isHarmless(library) || callee.then ? handed : [facts.PROCESS, ...handed];
  }

  /** What a statement changes besides, if it runs during an import, where all that it does stays. */
  writesAtImport(path: string, statement: Statement): Fact[] {
    return statement.uses.calls.flatMap((call) => this.#callAtImport(path, call, statement));
  }

  #callees(path: string, calls: readonly Call[]): (Resolved & { call: Call })[] {
    return calls.filter(({ callee }) => callee.root === "global")
      .map((call) => ({ ...this.names.resolve(path, call.callee), call }));
  }

  /** The values at import that a call is given, and so could change. */
  argumentsOf(path: string, { given }: Call): Fact[] {
    return given.flatMap((each) => this.#holdsOf(path, each));
  }

  /** What a call may change of its object and its arguments. */
  #changedBy(path: string, callee: Resolved & { call: Call }): Fact[] {
    const { meaning: { holds, fills, fillers }, rest, call } = callee;
    const isFilled = rest.length === 0 && fills || fillers?.includes(facts.attribute(call.name));
    const isChanged = mutates(callee) || call.name === "cache_clear";
    return [...isChanged ? holds : [], ...isFilled ? this.argumentsOf(path, call) : []];
  }

  /** What the project's functions that a statement calls may write, to any depth. */
  writesBeneath(path: string, { uses }: Statement, made: readonly Call[] = uses.calls): Fact[] {
    return this.#callees(path, made).flatMap((callee) => {
      const { meaning: { calls, derives = [], writes = [], library }, rest, call } = callee;
      const [mapped] = library === "builtins.map" ? call.given : [];
      if (mapped?.root === "global") return this.names.resolve(path, mapped).meaning.calls ?? [];
      if (rest.length === 0 && call.use === "base" && !call.callee.then) return derives;
      return [...rest.length > 0 ? writes : calls ?? writes, ...this.#changedBy(path, callee)];
    });
  }

  /** What the functions and methods that a statement calls for their effects write themselves. */
  #writesOfCalls(path: string, { uses }: Statement): Fact[] {
    return this.#callees(path, uses.calls.filter(isDiscarded)).flatMap((callee) => [
      ...callee.rest.length === 0 || mutates(callee) ? callee.meaning.writes ?? [] : [],
      ...this.#changedBy(path, callee),
    ]);
  }

  /** The state that a changed statement in a function reaches, with that of calls made for effect. */
  writesInFunction(path: string, statement: Statement): Fact[] {
    const written = [...this.writes(path, statement), ...this.#writesOfCalls(path, statement)];
    for (const { name } of ownCalls(statement).filter(isDiscarded)) {
      const method = outermost(statement).body.findLast((each) => each.name === name);
      walk(method?.body ?? [], (each) => void written.push(...this.writes(path, each)));
    }
    return written;
  }

  /** What the methods that a statement calls on its own object may write, inherited or not. */
  writesOfOwnCalls(path: string, statement: Statement): readonly Fact[] {
    const called = ownCalls(statement).map(({ name }) => facts.attribute(name));
    const owner = called.length > 0 ? this.names.global(path, outermost(statement).name) : null;
    return called.some((name) => owner?.mutators?.includes(name)) ? owner!.writes ?? [] : [];
  }

  /** Whether a statement may change an object that its function, or with `outer` one around it, was given. */
  fillsArgument(path: string, statement: Statement, outer = false): boolean {
    const isGiven = ({ given, root }: Reference) => given && (!outer || root === "cell");
    return storesOf(statement).some(({ target }) => isGiven(target)) ||
      statement.uses.calls.some(({ callee, use, name, given }) =>
        isGiven(callee)
          ? use === "discarded" && callee.names.length > 1 && !LOGGING.test(name)
          : callee.root === "global" && given.some(isGiven) &&
            this.names.resolve(path, callee).meaning.fills
      );
  }

  #summary(path: string, definition: Statement, bases: Meaning): Summary {
    const isClass = definition.kind === "class";
    const parts = (isClass ? definition.body : [definition]).filter(({ kind }) => kind === "def");
    const meta = isClass &&
      this.#callees(path, definition.uses.calls).some(({ meaning, call }) =>
        call.use === "base" && !call.asMetaclass && (meaning.meta || METACLASSES.test(call.name))
      );
    const [writes, mutators] = [new Set(bases.writes), new Set(bases.mutators)];
    const [calls, derives] = [new Set(bases.calls), new Set(bases.derives)];
    const fillers = new Set(bases.fillers);
    let fills = bases.fills;
    const methods = parts.map((part) => new Method(part));
    const shared = sharedFields(definition, methods);
    const own = new Map<Statement, Fact[]>();
    for (const method of methods) {
      for (const statement of method.statements) {
        const written = this.writes(path, statement);
        const changed = ownStores(statement);
        if (isClass) written.push(...this.#writesOfCalls(path, statement));
        if (isClass && changed.some(reachesThrough)) fills = true;
        if (isClass && this.fillsArgument(path, statement)) fillers.add(method.name);
        if (changed.some(({ target }) => shared.has(target.names[1]!))) {
          written.push(...facts.binding(path, outermost(definition).name));
        }
        own.set(statement, written);
        for (const fact of written) writes.add(fact);
        if (isClass && written.length + changed.length > 0) mutators.add(method.name);
      }
    }
    spreadToCallers(mutators, methods);
    for (const method of methods) {
      const { name } = method.definition;
      if (isClass && !CONSTRUCTORS.test(name)) continue;
      const isHook = meta ? name !== "__call__" : name === "__init_subclass__";
      const { statements, inherited } = method.withCallees(methods);
      const written = inherited.some((each) => bases.mutators?.includes(each))
        ? [...bases.writes ?? []]
        : [];
      for (const statement of statements) {
        written.push(
          ...own.get(statement)!,
          ...this.writesAtImport(path, statement),
          ...this.writesBeneath(path, statement),
        );
        if (this.fillsArgument(path, statement, !enclosing(statement)!.atImport)) fills = true;
      }
      for (const fact of written) {
        calls.add(fact);
        if (isHook) derives.add(fact);
      }
    }
    return {
      calls: [...calls],
      derives: [...derives],
      writes: [...writes],
      mutators: [...mutators],
      fillers: [...fillers],
      ...fills && { fills },
      ...meta && { meta },
    };
  }
}
