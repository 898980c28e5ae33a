import * as facts from "../facts.ts";
import type { Fact } from "../facts.ts";
import type { Meaning } from "../format/model.ts";
import {
  addsVirtualBase,
  changesProcess,
  importsByName,
  isCache,
  isHarmless,
  isMutator,
  isProcessObject,
  isReadNatively,
  keepsRegistries,
  registers,
  returnsShared,
} from "../libraries.ts";
import { enclosing, outermost, type Statement, walk } from "../python/module.ts";
import type { Reference } from "../python/reference.ts";
import type { Call, Store } from "../python/uses.ts";
import { Names, type Project, type Summary } from "./names.ts";

const CONSTRUCTORS = /^__(init|new|post_init|init_subclass|call|set_name)__$/;
const LOGGING = /^(debug|info|warning|warn|error|exception|critical|log)$/;
const CACHE_READS = /^(get|has_key|keys|items|values|copy|cache_info|cache_clear)$/;

/** A variable that a closure shares, as a fact. */
export function cellOf(path: string, statement: Statement, name: string): Fact {
  return facts.cell(path, `${outermost(statement).name}.${name}`);
}

/** A statement's stores, with the calls of methods whose names say that they store. */
export function storesOf({ uses }: Statement): (Store & { readonly call?: Call })[] {
  const stores: (Store & { readonly call?: Call })[] = [...uses.stores];
  for (const call of uses.calls) {
    const { callee, name, key } = call;
    const names = callee.then ? callee.names : callee.names.slice(0, -1);
    if (names.length === 0 || call.use === "base") continue;
    if (isMutator(name) || isCache(names.at(-1)!) && !callee.then && !CACHE_READS.test(name)) {
      stores.push({ target: { ...callee, names }, how: "item", key, call });
    }
  }
  return stores;
}

/** For each attribute that a statement sets or changes on some local object, that it may be shared. */
export function sharedAttributesOf(statement: Statement): Fact[] {
  return storesOf(statement).flatMap((store) => {
    const name = store.target.root === "local" && !fillsNewObject(statement, store) &&
      attributeOf(store);
    return name ? facts.sharedAttribute(name) : [];
  });
}

/** Whether a store sets an attribute of the object that its function constructs. */
export function fillsNewObject(statement: Statement, { target: { names }, how }: Store): boolean {
  return names.length === 1 && names[0] === "self" && how === "attribute" &&
    /^__(init|new|post_init)__$/.test(enclosing(statement)!.name);
}

/** The name by which code looks at what a store changes. */
export function stateName({ target, how, key }: Store): string {
  return how === "attribute" && key !== undefined ? key : target.names.at(-1)!;
}

/** That name if it is an attribute's, and otherwise "". */
export function attributeOf(store: Store): string {
  return store.how === "attribute" || store.target.names.length > 1 ? stateName(store) : "";
}

/** Works out which state a statement can change, from its syntax and what its names stand for. */
export class Effects {
  readonly names: Names;
  readonly #project: Project;

  constructor(project: Project) {
    this.#project = project;
    this.names = new Names(project, (path, definition) => this.#summary(path, definition));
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

  /** What one store changes, where that can be told without running it. */
  store(path: string, statement: Statement, store: Store & { call?: Call }): readonly Fact[] {
    const { target, how, key, call } = store;
    const [first] = target.names as [string];
    if (target.root === "local") return [];
    if (target.root === "cell") return [cellOf(path, statement, first)];
    if (target.root === "class") return facts.binding(path, outermost(statement).name);
    if (how === "rebind") return facts.rebinding(path, first);
    const { meaning, rest } = this.names.resolve(path, target);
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
      const changed = rest.length > 0 && (use !== "value" || foreign) ? holds : [];
      return [...handed, ...changed];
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

  #callees(
    path: string,
    statement: Statement,
  ): { meaning: Meaning; isMethod: boolean; call: Call }[] {
    return statement.uses.calls.filter(({ callee }) => callee.root === "global").map((call) => {
      const { meaning, rest } = this.names.resolve(path, call.callee);
      return { meaning, isMethod: rest.length > 0, call };
    });
  }

  /** What the project's functions that a statement calls may write, to any depth. */
  writesBeneath(path: string, statement: Statement): Fact[] {
    return this.#callees(path, statement).flatMap(({ meaning, isMethod, call }) =>
      (isMethod
        ? meaning.writes
        : call.use === "base" && !call.callee.then
        ? meaning.derives
        : meaning.calls) ?? []
    );
  }

  /** The state that a changed statement in a function reaches, with that of calls made for effect. */
  writesInFunction(path: string, statement: Statement): Fact[] {
    const called = this.#callees(path, statement)
      .filter(({ call, isMethod }) => call.use === "discarded" && !isMethod);
    return [
      ...this.writes(path, statement),
      ...called.flatMap(({ meaning }) => meaning.writes ?? []),
    ];
  }

  #summary(path: string, definition: Statement): Summary {
    const writes = new Set<Fact>();
    const [calls, derives] = [new Set<Fact>(), new Set<Fact>()];
    const isMetaclass = definition.uses.calls.some(({ use, name }) =>
      use === "base" && /^type$|Meta|(Model|Enum)(Base|Type)$/.test(name)
    );
    for (const part of definition.kind === "def" ? [definition] : definition.body) {
      const runs = part === definition || CONSTRUCTORS.test(part.name);
      walk(part.kind === "def" ? part.body : [], (statement) => {
        const own = this.writes(path, statement);
        for (const fact of own) writes.add(fact);
        if (!runs) return;
        const deeper = [
          ...this.writesAtImport(path, statement),
          ...this.writesBeneath(path, statement),
        ];
        const isHook = isMetaclass ? part.name !== "__call__" : part.name === "__init_subclass__";
        for (const fact of [...own, ...deeper]) {
          calls.add(fact);
          if (isHook) derives.add(fact);
        }
      });
    }
    return { calls: [...calls], derives: [...derives], writes: [...writes] };
  }
}
