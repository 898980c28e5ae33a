import * as facts from "../trace/facts.ts";
import type { Fact } from "../trace/facts.ts";
import { isCache } from "../trace/libraries.ts";
import type { Effects } from "../trace/meaning/effects.ts";
import { cacheDecorator } from "../trace/meaning/names.ts";
import { attributeOf, fillsNewObject, stateName, storesOf } from "../trace/meaning/stores.ts";
import { enclosing, type Module, outermost, type Statement, walk } from "../trace/python/module.ts";
import type { Reference } from "../trace/python/reference.ts";
import type { Store } from "../trace/python/uses.ts";

/** Where the tracer should look more closely in one file, by line. */
export interface Sites {
  /** Local paths to objects that the line changes, each with the attribute that it sets. */
  readonly probes: Record<number, [path: readonly string[], attribute: string, memo: boolean][]>;
  /** Where a store's work begins: its function's line and, for a memo, how many calls to follow. */
  readonly stores: Record<number, [line: number, budget: number]>;
  /** Names of empty tables, whose keys are followed one by one. */
  readonly tables: string[];
}

/** A memo's calls to follow beyond the first few of each test: in a module or class, and in an object. */
const [SHARED_CALLS, OBJECT_CALLS] = [3000, 300];

function firstRunning(definition: Statement): Statement | undefined {
  return definition.body.find(({ kind }) => kind !== "silent");
}

/** The functions that a statement hands to a cache, by name or called in a lambda. */
function cachedBy({ uses: { calls } }: Statement): Reference[] {
  return calls.flatMap(({ callee, given, deferred }) => {
    const name = callee.names.at(-1)!;
    if (!isCache(name)) return [];
    // A method or class that only has such a name, as a parser's for CACHE does, is given values.
    const isFunction = callee.root === "global" && !/^[A-Z]/.test(name);
    const isValue = given[0]?.root === "local" && given[0].names[0] !== "self" && !isFunction;
    return given.length === 1 && !isValue ? given : deferred;
  });
}

/** The places whose objects must be looked at while they run. */
export function probeSites(module: Module): Sites {
  const sites: Sites = { probes: {}, stores: {}, tables: [] };
  walk(module.body, (statement) => {
    const first = cacheDecorator(statement)?.endsWith("property") && firstRunning(statement);
    if (first) (sites.probes[first.line] ??= []).push([["self"], statement.name, true]);
    for (const store of statement.atImport ? [] : storesOf(statement)) {
      const { target: { root, names }, how } = store;
      if (root === "global" || how === "rebind" || fillsNewObject(statement, store)) continue;
      (sites.probes[statement.line] ??= []).push([
        names,
        attributeOf(store),
        names[0] === "self" && isMemo(statement, store),
      ]);
    }
  });
  return sites;
}

function mentions({ uses }: Statement, name: string): boolean {
  return [uses.reads, uses.cells, uses.attributes].some((names) => names.includes(name));
}

function computes(statement: Statement, deep: boolean): boolean {
  let found = false;
  walk([statement], ({ uses }) => {
    found ||= uses.calls.length > 0 || uses.reads.length > 0;
    return deep;
  });
  return found;
}

/**
 * The first statement that runs only when a store's value must be worked out: after the function's
 * look at the state, if it takes one, and otherwise the function's first.
 */
function triggerOf(store: Statement, name: string): { trigger: Statement; guarded: boolean } {
  const definition = enclosing(store)!;
  const way: { statement: Statement; deep: boolean }[] = [];
  for (let step = store; step !== definition; step = step.parent!) {
    const { body, type } = step.parent!;
    const place = body.indexOf(step);
    // An `except` clause follows its `try` block; other clauses are instead of the block before.
    const earlier = place >= 0 ? body.slice(0, place) : type === "try_statement" ? body : [];
    way.unshift(...earlier.map((statement) => ({ statement, deep: true })), {
      statement: step,
      deep: false,
    });
  }
  const looks = ({ statement, deep }: typeof way[number]) => {
    let found = false;
    walk([statement], (each) => {
      found ||= each !== store && mentions(each, name);
      return deep;
    });
    return found;
  };
  const guard = way.findIndex(looks);
  const after = way.slice(guard + 1).filter(({ statement }) => statement.kind !== "silent");
  const calls = after.some(({ statement }) =>
    statement.uses.calls.length + statement.body.length > 0
  );
  const work = after.find(({ statement, deep }) =>
    statement.type !== "else_clause" && computes(statement, deep)
  );
  const trigger =
    guard >= 0 && (calls || !way.slice(0, guard).some((each) => computes(each.statement, true)))
      ? work?.statement ?? store
      : firstRunning(definition)!;
  return { trigger, guarded: guard >= 0 };
}

const conditions = new WeakMap<Statement, ReadonlySet<string>>();

/** The names and attributes that the conditions among some statements look at. */
function testedIn(statements: readonly Statement[]): Set<string> {
  const names = new Set<string>();
  walk(statements, ({ type, uses }) => {
    if (!/^(if|elif|while)_/.test(type)) return;
    for (const name of [...uses.reads, ...uses.attributes]) names.add(name);
  });
  return names;
}

/** Whether a store to an object is looked for first: in its function, or if private in its class. */
function isMemo(statement: Statement, store: Store): boolean {
  const name = stateName(store);
  if (enclosing(statement)!.kind !== "def") return false;
  if (isCache(name) || triggerOf(statement, name).guarded) return true;
  if (store.target.names[0] !== "self" || !name.startsWith("_")) return false;
  const owner = outermost(statement);
  if (!conditions.has(owner)) conditions.set(owner, testedIn(owner.body));
  return conditions.get(owner)!.has(name);
}

function givesResult(definition: Statement): boolean {
  let found = false;
  walk(definition.body, ({ type, uses, values, name }) => {
    found ||= type === "return_statement" &&
      values.length + uses.calls.length + uses.attributes.length > 0;
    return !name;
  });
  return found;
}

/** Decides which calls count as work whose result is kept, and what keeps it. */
export class StoreFinder {
  readonly #effects: Effects;
  /** The names, as facts, of functions that are handed to a cache without a decorator. */
  readonly #wrapped = new Set<Fact>();

  constructor(effects: Effects, modules: readonly Module[]) {
    this.#effects = effects;
    for (const { path, body } of modules) {
      walk(body, (statement) => {
        for (const wrapped of cachedBy(statement)) {
          // A bare global, such as `set` for a default, is not a method of that name.
          if (wrapped.root !== "global" || wrapped.names.length > 1) {
            this.#wrapped.add(facts.attribute(wrapped.names.at(-1)!));
          }
          if (wrapped.root === "global") {
            this.#wrapped.add(effects.names.resolve(path, wrapped).meaning.holds[0] ?? 0);
          }
        }
      });
    }
  }

  /** What keeps a function's results if a cache wraps it: its name, as its callers spell it. */
  cacheOf(path: string, definition: Statement): Fact[] {
    const { name } = definition;
    const owner = enclosing(definition);
    // An abstract class remembers its answer for each other class.
    if (name === "__subclasshook__") return facts.binding(path, outermost(definition).name);
    const decorator = cacheDecorator(definition);
    const wrapped = this.#wrapped.has(owner ? facts.attribute(name) : facts.name(path, name));
    if (decorator ? decorator.endsWith("property") && !decorator.includes("class") : !wrapped) {
      return [];
    }
    if (owner?.kind === "class") return [facts.attribute(name)];
    return facts.binding(path, outermost(definition).name);
  }

  /** A file's sites for the second pass. `keeps` tells the stores that the first showed to last. */
  sites(module: Module, keeps: (statement: Statement, store?: Store) => boolean): Sites {
    const sites = probeSites(module);
    const tested = testedIn(module.body);
    const open = (definition: Statement, at: Statement | undefined, budget: number) => {
      for (let line = at?.line ?? 1; at && line <= at.lastLine; line++) {
        sites.stores[line] = [definition.line, Math.max(budget, sites.stores[line]?.[1] ?? 0)];
      }
    };
    walk(module.body, (statement) => {
      if (statement.literal === "empty table" && statement.atImport) {
        sites.tables.push(...statement.uses.binds);
      }
      const first = cacheDecorator(statement) || statement.kind === "def"
        ? firstRunning(statement)
        : undefined;
      if (
        first &&
        (this.cacheOf(module.path, statement).length > 0 ||
          cacheDecorator(statement) && keeps(first))
      ) {
        open(statement, first, SHARED_CALLS);
      }
      for (
        const store of statement.atImport || enclosing(statement)!.kind !== "def"
          ? []
          : storesOf(statement)
      ) {
        const kept = store.target.root === "global"
          ? this.#effects.store(module.path, statement, store).some((fact) =>
            isKeptState(fact, store)
          )
          : keeps(statement, store);
        if (!kept) continue;
        const name = stateName(store);
        // A method with such a name that takes a local, as a parser's for CACHE does, wraps nothing.
        const isLocal = store.target.root === "local";
        const memo = isLocal
          ? isCache(name) ||
            store.target.names[0] === "self" && isMemo(statement, store) &&
              givesResult(enclosing(statement)!)
          : isMemo(statement, store) || tested.has(name);
        const budget = !memo ? 0 : isLocal && !isCache(name) ? OBJECT_CALLS : SHARED_CALLS;
        for (const at of [triggerOf(statement, name).trigger, statement]) {
          open(enclosing(statement)!, at, budget);
        }
      }
    });
    return sites;
  }
}

/** Whether what a test writes is state that another may be handed, not a setting it puts back. */
export function isKeptState(fact: Fact, store?: Store): boolean {
  if (fact === facts.LIBRARIES) return store === undefined || isCache(store.target.names.at(-1)!);
  return fact !== facts.PROCESS && fact !== facts.ANY_VARIABLE;
}
