import { type Reference, referenceTo } from "./reference.ts";
import {
  capturedBy,
  forEachTarget,
  ownerOf,
  parameterName,
  type Scope,
  targetOf,
} from "./scope.ts";
import { child, dottedParts, namedChildren, type Node, plainString, unwrapped } from "./syntax.ts";

/** A call, a decorator or a base class. */
export interface Call {
  readonly callee: Reference;
  /** The last name before the parentheses. */
  readonly name: string;
  /** A `discarded` call is made for its effects alone. */
  readonly use: "value" | "discarded" | "decorator" | "base";
  /** Whether a base is given as the metaclass. */
  readonly asMetaclass?: boolean;
  /** The arguments that are paths. */
  readonly given: readonly Reference[];
  /** What the lambdas among the arguments call. */
  readonly deferred: readonly Reference[];
  readonly keywords: ReadonlyMap<string, Node>;
  /** The first argument, if it is a string. */
  readonly key: string | undefined;
}

/** A change to an object, or to a name outside the function. */
export interface Store {
  readonly target: Reference;
  readonly how: "rebind" | "attribute" | "item";
  /** Whether it is an operator such as `+=`, which changes only a container in place. */
  readonly ifContainer?: true;
  /** The attribute, or a key that is a string. */
  readonly key: string | undefined;
  /** Whether the key is the module's own name. */
  readonly own?: boolean;
}

/** What one statement's own expressions do, apart from the blocks inside it. */
export interface Uses {
  /** Global names. */
  readonly reads: string[];
  /** Global names in annotations. */
  readonly hints: string[];
  readonly cells: string[];
  /** The names that it binds in a module or class; `*` if they cannot be told. */
  readonly binds: string[];
  readonly attributes: string[];
  /** The attributes that it assigns to without reading them. */
  readonly assigned: string[];
  /** Names and attributes that are used other than by calling them. */
  readonly handled: string[];
  readonly calls: Call[];
  readonly stores: Store[];
  /** Whether it may look up an attribute without spelling it. */
  reflects: boolean;
  /** Whether it gives `getattr` or its kin a computed name, which the tracer's second pass sees. */
  looksUp: boolean;
  /** Whether it may read any of its module's names. */
  readsAll: boolean;
}

const BY_NAME = new Set(["getattr", "hasattr", "setattr", "delattr", "getattr_static"]);
const REFLECTIVE = new Set(
  ("dir vars __dict__ __getattribute__ getmembers getmembers_static attrgetter methodcaller " +
    "create_autospec autospec spec spec_set format_map __abstractmethods__").split(" "),
);
const COMPREHENSIONS = new Set(
  "list_comprehension set_comprehension dictionary_comprehension generator_expression".split(" "),
);
const DOTTED = /^[\w.:]{1,200}$/;
const FORMAT_FIELD = /\{\w*((?:\.\w+)+)/g;

/** Gathers the {@link Uses} of one statement. */
export class UseFinder {
  readonly uses: Uses = {
    reads: [],
    hints: [],
    cells: [],
    binds: [],
    attributes: [],
    assigned: [],
    handled: [],
    calls: [],
    stores: [],
    reflects: false,
    looksUp: false,
    readsAll: false,
  };
  readonly #scope: Scope | undefined;
  /** Whether assignments bind names in a module or class. */
  readonly #declares: boolean;
  /** The variables of the comprehensions and lambdas that the walk is in. */
  readonly #inner: string[] = [];
  #hinting = false;

  constructor(scope: Scope | undefined, declares: boolean) {
    this.#scope = scope;
    this.#declares = declares;
  }

  #reference(node: Node): Reference | undefined {
    const found = referenceTo(node, this.#scope);
    return found && !this.#inner.includes(found.names[0]!) ? found : undefined;
  }

  #read(name: string, called: boolean): void {
    if (this.#inner.includes(name)) return;
    const owner = ownerOf(name, this.#scope);
    if (!owner) (this.#hinting ? this.uses.hints : this.uses.reads).push(name);
    else if (owner !== this.#scope || owner.defaults.has(name)) this.uses.cells.push(name);
    if (!called && !this.#hinting && (!owner || owner.imports.has(name))) {
      this.uses.handled.push(name);
    }
    if (owner) return;
    if (REFLECTIVE.has(name) || BY_NAME.has(name) && !called) this.uses.reflects = true;
    if (
      name === "globals" || /^(eval|exec)$/.test(name) && !called ||
      this.#declares && /^(locals|vars|dir)$/.test(name)
    ) {
      this.uses.readsAll = true;
    }
  }

  #mention(attribute: string, called: boolean): void {
    this.uses.attributes.push(attribute);
    if (!called) this.uses.handled.push(attribute);
    if (REFLECTIVE.has(attribute)) this.uses.reflects = true;
  }

  /** Notes that the statement binds a name. */
  bind(name: string): void {
    if (this.#declares) this.uses.binds.push(name);
    else if (!this.#scope?.locals.has(name)) {
      const root = ownerOf(name, this.#scope) ? "cell" : "global";
      this.uses.stores.push({ target: { root, names: [name] }, how: "rebind", key: undefined });
    }
  }

  #store(object: Node, how: Store["how"], key: string | undefined, own = false): void {
    const target = this.#reference(object);
    if (target) this.uses.stores.push({ target, how, key, own });
  }

  #assign(target: Node, augmented: boolean, deletes: boolean): void {
    const [object, part] = namedChildren(target) as [Node, Node];
    if (target.type === "identifier") {
      this.bind(target.text);
      if (!augmented) return;
      // `+=` changes a list in place, under whatever other names it has.
      if (this.#declares) this.#store(target, "item", undefined);
      else if (this.#scope?.aliases.has(target.text)) {
        const alias = this.#reference(target);
        if (alias?.root === "global") {
          this.uses.stores.push({ target: alias, how: "item", key: undefined, ifContainer: true });
        }
      }
      this.#read(target.text, false);
    } else if (target.type === "attribute") {
      this.#store(object, "attribute", part.text);
      this.uses.assigned.push(part.text);
      this.visit(augmented || deletes || REFLECTIVE.has(part.text) ? target : object, target);
    } else {
      this.#store(object, "item", plainString(part), part.text === "__name__");
      this.visit(target, target);
    }
  }

  /** Notes a call of `callee`, with the list of its arguments if it has one. */
  call(callee: Node, list: Node | undefined, use: Call["use"]): void {
    callee = unwrapped(callee);
    const all = !list ? [] : list.type === "argument_list" ? namedChildren(list) : [list];
    const name = child(callee, "attribute")?.text ?? callee.text;
    const keywords = new Map<string, Node>();
    const given = [];
    const deferred = [];
    for (const argument of all) {
      const keyword = argument.type === "keyword_argument" && child(argument, "name")!.text;
      const value = keyword ? child(argument, "value")! : argument;
      if (keyword) keywords.set(keyword, value);
      if (keyword && REFLECTIVE.has(keyword)) this.uses.reflects = true;
      const reference = this.#reference(value);
      if (reference && reference.then !== "call") given.push(reference);
      // Patching, importing and getattr all take names as strings.
      const text = plainString(value);
      if (text && DOTTED.test(text)) this.#mention(text.split(/[.:]/).at(-1)!, false);
      const known = this.uses.calls.length;
      this.visit(value, argument);
      if (value.type === "lambda") {
        deferred.push(...this.uses.calls.slice(known).map((each) => each.callee));
      }
    }
    const key = plainString(all[0]);
    if (BY_NAME.has(name) && all[1]) {
      const isBuiltin = callee.type === "identifier" && name !== "getattr_static";
      if (plainString(all[1]) === undefined) this.uses[isBuiltin ? "looksUp" : "reflects"] = true;
      if (callee.type === "identifier" && /^(set|del)/.test(name)) {
        this.#store(all[0]!, "attribute", plainString(all[1]));
      }
    } else if (callee.text === "next" && all[0]) this.#store(all[0], "item", undefined);
    else if (/^(eval|exec)$/.test(callee.text)) {
      // Given a namespace of its own, the code sees nothing of this module.
      this.uses.readsAll ||= !all[1] || all[1].type === "none" ||
        all[1].type === "keyword_argument";
    } // pytest evaluates a condition that is a string among the module's names.
    else if (/^(skipif|xfail)$/.test(name) && key !== undefined) this.uses.readsAll = true;
    const reference = this.#reference(callee);
    if (reference) {
      this.uses.calls.push({ callee: reference, name, use, given, deferred, keywords, key });
    }
    if (use === "base") this.visit(callee, callee);
    else if (callee.type === "identifier") this.#read(callee.text, true);
    else if (callee.type === "attribute") {
      this.#mention(name, true);
      const object = child(callee, "object")!;
      // `x.__dict__.get("key")` looks at that key alone, and no class's can be updated.
      const isKeyed = (key !== undefined || name === "update") &&
        child(object, "attribute")?.text === "__dict__";
      this.visit(isKeyed ? child(object, "object")! : object, callee);
    } else this.visit(callee, callee);
  }

  /** Walks an expression whose value is used as `use` says. */
  expression(node: Node, use: Call["use"]): void {
    node = unwrapped(node);
    if (node.type === "call") this.call(child(node, "function")!, child(node, "arguments"), use);
    else if (use === "decorator" || use === "base") this.call(node, undefined, use);
    else if (
      use === "discarded" && /^(await|boolean_operator|list_comprehension)$/.test(node.type)
    ) {
      const first = this.uses.calls.length;
      this.visit(node, node);
      const calls = this.uses.calls;
      for (let at = first; at < calls.length; at++) calls[at] = { ...calls[at]!, use };
    } else this.visit(node, node);
  }

  #within(names: readonly string[], walk: () => void): void {
    this.#inner.push(...names);
    walk();
    this.#inner.length -= names.length;
  }

  /** Walks the defaults and annotations of some parameters. */
  parameters(list: Node | undefined): void {
    for (const parameter of list?.children ?? []) {
      for (const part of parameter.children) {
        if (part.field === "value" || part.field === "type") this.visit(part, parameter);
      }
    }
  }

  #comprehension(node: Node): void {
    const clauses = node.children.filter((each) => each.type === "for_in_clause");
    const names: string[] = [];
    for (const clause of clauses) {
      forEachTarget(child(clause, "left")!, ({ text }) => names.push(text));
    }
    // The first iterable is evaluated outside, where a variable's name may be a global's.
    for (const each of clauses[0]!.children) if (each.field === "right") this.visit(each, node);
    const first = clauses[0];
    this.#within(
      names,
      () => node.children.forEach((each) => each !== first && this.visit(each, node)),
    );
  }

  #string(node: Node): void {
    if (this.#hinting) {
      this.uses.hints.push(...plainString(node)?.match(/[\p{L}_][\p{L}\d_]*/gu) ?? []);
    } else if (node.children.length === 0 && node.text.includes("{")) {
      for (const [, path] of node.text.matchAll(FORMAT_FIELD)) {
        for (const attribute of path!.slice(1).split(".")) this.#mention(attribute, false);
      }
    }
  }

  /** Walks any node that is not a block. */
  visit(node: Node, parent: Node): void {
    if (!node.named) return;
    switch (node.type) {
      case "identifier":
      case "splat_pattern":
      case "dotted_name": {
        const captured = capturedBy(node, parent);
        const [first, ...rest] = node.type === "identifier" ? [node.text] : dottedParts(node);
        if (captured) this.bind(captured);
        else if (parent.type === "keyword_pattern" && node.type === "identifier") {
          this.#mention(node.text, false);
        } else if (first) this.#read(first, false);
        return rest.forEach((attribute) => this.#mention(attribute, false));
      }
      case "attribute":
        // An instance's own attributes hold no member of its class.
        if (
          child(node, "object")!.text !== "self" || child(node, "attribute")!.text !== "__dict__"
        ) {
          this.#mention(child(node, "attribute")!.text, false);
        }
        return this.visit(child(node, "object")!, node);
      case "call":
        return this.expression(node, "value");
      case "lambda": {
        const list = child(node, "parameters");
        this.parameters(list);
        const names = (list ? namedChildren(list) : []).map((each) => parameterName(each) ?? "");
        return this.#within(names, () => this.visit(child(node, "body")!, node));
      }
      case "type":
        if (parent.type === "type_alias_statement" || this.#hinting) break;
        this.#hinting = true;
        for (const each of node.children) this.visit(each, node);
        this.#hinting = false;
        return;
      case "string":
        this.#string(node);
    }
    if (COMPREHENSIONS.has(node.type)) return this.#comprehension(node);
    const target = targetOf(node);
    if (target) {
      forEachTarget(
        target,
        (each) => this.#assign(each, node.type === "augmented_assignment", target === node),
      );
    }
    if (target === node) return;
    for (const each of node.children) {
      if (each !== target && each.type !== "block" && !isClause(each)) this.visit(each, node);
    }
  }
}

const CLAUSES = new Set(
  "elif else except except_group finally case".split(" ").map((word) => `${word}_clause`),
);

/** Whether a node is a later part of a compound statement, such as `else`. */
export function isClause(node: Node): boolean {
  return CLAUSES.has(node.type);
}
