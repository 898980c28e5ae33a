import { child, dottedParts, namedChildren, type Node } from "./syntax.ts";

/** One name that an import statement binds. */
export interface Import {
  /** The number of leading dots. */
  readonly level: number;
  readonly module: readonly string[];
  /** What `from` takes out of the module, or `*`. */
  readonly name?: string;
  /** The name that it binds, or `*`. */
  readonly as: string;
  /** Whether `as` is the module's first package, as in `import a.b`. */
  readonly top?: true;
  /** Whether the module may load only when the name is first used. */
  readonly lazy?: boolean;
}

/** The names of one function. */
export interface Scope {
  readonly locals: ReadonlySet<string>;
  readonly globals: ReadonlySet<string>;
  readonly imports: ReadonlyMap<string, Import>;
  /** Locals that were given the value of a name or attribute, and so may be the same object. */
  readonly aliases: ReadonlyMap<string, Node>;
  /** Locals that were given what a call returned, or an item of something. */
  readonly sources: ReadonlyMap<string, Node>;
  /** Parameters whose default is one object for all calls. */
  readonly defaults: ReadonlySet<string>;
  /** Parameters that may hold the caller's own object, as they are not replaced outright. */
  readonly given: ReadonlySet<string>;
  readonly generator: boolean;
  readonly parent: Scope | undefined;
}

/** The names that an import statement binds. */
export function importsOf(node: Node): Import[] {
  const source = child(node, "module_name");
  const [prefix, dotted] = source?.type === "relative_import"
    ? source.children
    : [undefined, source];
  const level = prefix?.children.length ?? 0;
  const module = dotted ? dottedParts(dotted) : [];
  if (node.children.some((each) => each.type === "wildcard_import")) {
    return [{ level, module, name: "*", as: "*" }];
  }
  return node.children.filter((each) => each.field === "name").map((each) => {
    const alias = child(each, "alias")?.text;
    const parts = dottedParts(child(each, "name") ?? each);
    if (source) return { level, module, name: parts[0]!, as: alias ?? parts[0]! };
    return alias
      ? { level, module: parts, as: alias }
      : { level, module: parts, as: parts[0]!, top: true };
  });
}

/** Calls `visit` with each name, attribute and subscript that a target assigns to. */
export function forEachTarget(node: Node, visit: (target: Node) => void): void {
  if (node.type === "identifier" || node.type === "attribute" || node.type === "subscript") {
    visit(node);
  } else for (const each of node.children) if (each.named) forEachTarget(each, visit);
}

/** The name of a parameter, if the node is one. */
export function parameterName(node: Node): string | undefined {
  if (node.type === "identifier") return node.text;
  const first = node.children.find((each) => each.named);
  return first && parameterName(first);
}

/** The name that a node of a `case` pattern captures, if it does. */
export function capturedBy(node: Node, parent: Node): string | undefined {
  if (node.type === "splat_pattern") return namedChildren(node)[0]?.text;
  if (node.type === "identifier" && parent.type === "as_pattern" && node !== parent.children[0]) {
    return node.text;
  }
  const captures = node.type === "dotted_name" && node.children.length === 1 &&
    parent.type !== "class_pattern";
  return captures ? node.children[0]!.text : undefined;
}

/** The part of a statement or expression that it assigns to. */
export function targetOf(node: Node): Node | undefined {
  switch (node.type) {
    case "assignment":
    case "augmented_assignment":
    case "for_statement":
      return child(node, "left");
    case "named_expression":
      return child(node, "name");
    case "as_pattern":
      return child(node, "alias");
    case "delete_statement":
      return node;
  }
}

const NEW_VALUES = /^(call|binary_operator|(list|set|dictionary)(_comprehension)?)$/;
const CONSTANT_DEFAULTS = /^(none|true|false|integer|float|string|tuple|identifier|attribute)$/;

/** Finds the names of a function. */
export function scopeOf(definition: Node, parent: Scope | undefined): Scope {
  const locals = new Set<string>();
  const globals = new Set<string>();
  const outer = new Set<string>();
  const defaults = new Set<string>();
  const imports = new Map<string, Import>();
  const made = new Set<string>();
  const [aliases, sources] = [new Map<string, Node>(), new Map<string, Node>()];
  let generator = false;
  for (const parameter of namedChildren(child(definition, "parameters")!)) {
    const name = parameterName(parameter);
    const value = child(parameter, "value");
    if (name) locals.add(name);
    if (name && value && !CONSTANT_DEFAULTS.test(value.type)) defaults.add(name);
  }
  const given = new Set(locals);
  given.delete("self");
  // Each call gets a dictionary of its own for `**options`.
  const last = namedChildren(child(definition, "parameters")!).at(-1);
  if (last && [last, last.children[0]].some((each) => each?.type === "dictionary_splat_pattern")) {
    given.delete(parameterName(last)!);
  }
  for (const { children: [first] } of child(definition, "body")!.children) {
    if (first?.type === "assignment" && NEW_VALUES.test(child(first, "right")?.type ?? "")) {
      given.delete(child(first, "left")!.text);
    }
  }
  const visit = (node: Node, above: Node): void => {
    switch (node.type) {
      case "identifier":
      case "dotted_name":
      case "splat_pattern": {
        const captured = capturedBy(node, above);
        if (captured) locals.add(captured);
        return;
      }
      case "function_definition":
      case "class_definition":
        locals.add(child(node, "name")!.text);
        return;
      case "lambda":
        return;
      case "global_statement":
      case "nonlocal_statement":
        for (const { text } of namedChildren(node)) {
          (node.type === "global_statement" ? globals : outer).add(text);
        }
        return;
      case "import_statement":
      case "import_from_statement":
        for (const each of importsOf(node)) {
          locals.add(each.as);
          imports.set(each.as, each);
        }
        return;
      case "yield":
        generator = true;
    }
    const target = targetOf(node);
    if (target) {
      forEachTarget(target, ({ type, text }) => type === "identifier" && locals.add(text));
    }
    const value = node.type === "assignment" ? child(node, "right") : undefined;
    if (
      target?.type === "identifier" && (value?.type === "identifier" || value?.type === "attribute")
    ) {
      aliases.set(target.text, value);
    } else if (target?.type === "identifier" && value && /^(call|subscript)$/.test(value.type)) {
      if (!value.children.some(({ type }) => type === "slice")) sources.set(target.text, value);
    }
    if (target?.type === "identifier" && value?.type === "call") made.add(target.text);
    for (const each of node.children) if (each.named) visit(each, node);
  };
  visit(child(definition, "body")!, definition);
  for (const name of [...globals, ...outer]) locals.delete(name);
  // A local that is now a class and now what a call made is changed as the latter.
  for (const name of made) {
    if (/^[A-Z][a-z]/.test(aliases.get(name)?.text ?? "")) aliases.delete(name);
  }
  return { locals, globals, imports, aliases, sources, defaults, given, generator, parent };
}

/** The function that a name is local to, if there is one. */
export function ownerOf(name: string, scope: Scope | undefined): Scope | undefined {
  for (; scope && !scope.globals.has(name); scope = scope.parent) {
    if (scope.locals.has(name)) return scope;
  }
}
