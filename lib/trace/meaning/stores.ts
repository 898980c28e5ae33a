import * as facts from "../facts.ts";
import type { Fact } from "../facts.ts";
import { isCache, isMutator } from "../libraries.ts";
import { enclosing, type Statement } from "../python/module.ts";
import type { Call, Store } from "../python/uses.ts";

const REORDERS = /^(heap(ify|push|pop|replace|pushpop)|shuffle|insort(_left|_right)?)$/;
const CACHE_READS = /^(get|has_key|keys|items|values|copy|cache_info|cache_clear)$/;

/** A statement's stores, with the calls of methods whose names say that they store. */
export function storesOf({ uses }: Statement): (Store & { readonly call?: Call })[] {
  const stores: (Store & { readonly call?: Call })[] = [...uses.stores];
  for (const call of uses.calls) {
    const { callee, name, key, given: [first] } = call;
    if (first && REORDERS.test(name)) {
      stores.push({ target: first, how: "item", key: undefined, call });
    }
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
