import * as facts from "../facts.ts";
import type { Fact } from "../facts.ts";
import { type Statement, walk } from "../python/module.ts";
import type { Reference } from "../python/reference.ts";
import type { Call, Store } from "../python/uses.ts";
import { storesOf } from "./stores.ts";

const isOwn = ({ root, names }: Reference): boolean => root === "class" || names[0] === "self";

/** A statement's changes to its method's own object or class. */
export function ownStores(statement: Statement): Store[] {
  return storesOf(statement).filter(({ target }) => isOwn(target));
}

/** The methods that a statement calls on its own object or class, for their effects or not. */
export function ownCalls({ uses }: Statement): Call[] {
  return uses.calls.filter(({ callee }) =>
    isOwn(callee) && !callee.then && callee.names.length > 1
  );
}

/** Whether a store goes through its object to another, which that may have been given. */
export function reachesThrough({ target, how }: Store): boolean {
  return target.names.length + Number(how === "attribute") > 2;
}

/** A function, with the methods that it calls on its own object. Names are attributes. */
export class Method {
  readonly name: Fact;
  readonly statements: Statement[] = [];
  readonly callees: Fact[] = [];

  constructor(readonly definition: Statement) {
    this.name = facts.attribute(definition.name);
    walk(definition.body, (statement) => {
      this.statements.push(statement);
      for (const { name } of ownCalls(statement)) this.callees.push(facts.attribute(name));
    });
  }

  /** All that it runs among the methods of its class, and what it calls that is not there. */
  withCallees(methods: readonly Method[]): { statements: Statement[]; inherited: Fact[] } {
    const found = new Set<Method>([this]);
    const inherited = [];
    for (const { callees } of found) {
      for (const callee of callees) {
        const named = methods.filter(({ name }) => name === callee);
        if (named.length === 0) inherited.push(callee);
        for (const each of named) found.add(each);
      }
    }
    return { statements: [...found].flatMap(({ statements }) => statements), inherited };
  }
}

/** Adds to some methods' names those of all that call them. */
export function spreadToCallers(names: Set<Fact>, methods: readonly Method[]): void {
  for (let size = 0; size < names.size;) {
    size = names.size;
    for (const { name, callees } of methods) {
      if (callees.some((each) => names.has(each))) names.add(name);
    }
  }
}

/** The values in a class's body that its objects share, as no method gives them their own. */
export function sharedFields(owner: Statement, methods: readonly Method[]): Set<string> {
  // An annotated value that is no literal describes a field, of which each object has its own.
  const isShared = ({ kind, literal, uses }: Statement) =>
    literal ? literal !== "scalar" : kind === "plain" && uses.hints.length === 0;
  const fields = new Set(
    owner.body.filter(isShared).flatMap(({ uses }) => uses.binds),
  );
  for (const { statements } of fields.size > 0 ? methods : []) {
    for (const name of statements.flatMap(({ uses }) => uses.assigned)) fields.delete(name);
  }
  return fields;
}
