import { fingerprint, mix, mixNumber } from "../hash.ts";
import { fingerprintOf } from "./fingerprint.ts";
import {
  type Binding,
  BINDINGS,
  type Module,
  type Statement,
  type StatementKind,
  walk,
} from "./module.ts";
import { cannotRaise } from "./raising.ts";
import { type Reference, referenceTo } from "./reference.ts";
import { importsOf, parameterName, type Scope, scopeOf } from "./scope.ts";
import { child, namedChildren, type Node, unwrapped } from "./syntax.ts";
import { isClause, UseFinder, type Uses } from "./uses.ts";

interface Place {
  readonly scope: Scope | undefined;
  readonly parent: Statement | undefined;
  /** Whether it is directly in a module or class. */
  readonly declares: boolean;
  readonly forTypes?: boolean;
}

type Draft = { -readonly [Key in keyof Statement]: Statement[Key] };

const SILENT = new Set(["global_statement", "nonlocal_statement"]);
const SCALARS = /^(integer|float|string|concatenated_string|true|false|none|ellipsis)$/;
const COLLECTIONS = /^(list|set|dictionary|tuple|expression_list|pair)$/;
const ENCODING = /^(?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)/;

const isInner = (node: Node): boolean => node.type === "block" || isClause(node);
const isAnnotation = (node: Node): boolean => node.field === "type" || node.field === "return_type";

/** A hash of a definition's docstring, and of its annotations with the names that they are for. */
function notesOf(definition: Node, docstring: Node | undefined): number {
  let hash = docstring ? fingerprintOf(docstring) : 0;
  for (const part of [definition, ...child(definition, "parameters")?.children ?? []]) {
    const annotation = part.children.find(isAnnotation);
    if (annotation) {
      hash = mixNumber(mix(hash, parameterName(part) ?? ""), fingerprintOf(annotation));
    }
  }
  return hash >>> 0;
}

function docstringOf(block: Node): Node | undefined {
  const first = block.children[0];
  if (first?.type !== "expression_statement" || first.children.length !== 1) return;
  const value = unwrapped(first.children[0]!);
  const parts = value.type === "concatenated_string" ? value.children : [value];
  const isText = (part: Node) => part.type === "string" && /^[rRuU]?["']/.test(part.text);
  return parts.every(isText) ? first : undefined;
}

/** What a statement assigns or returns. */
function valueOf(node: Node): Node | undefined {
  if (node.type === "return_statement") return namedChildren(node)[0];
  if (node.type !== "expression_statement" || node.children[0]!.type !== "assignment") return;
  let value: Node | undefined = node.children[0];
  while (value?.type === "assignment") value = child(value, "right");
  return value && unwrapped(value);
}

function referencesIn(value: Node, scope: Scope | undefined): Reference[] {
  if (COLLECTIONS.test(value.type)) {
    return value.children.flatMap((each) => referencesIn(each, scope));
  }
  const reference = referenceTo(value, scope);
  return reference ? [reference] : [];
}

function literalOf(value: Node): Statement["literal"] {
  if (value.type === "dictionary" && value.children.length === 2) return "empty table";
  return SCALARS.test(value.type)
    ? "scalar"
    : COLLECTIONS.test(value.type)
    ? "collection"
    : undefined;
}

function isSilent(node: Node): boolean {
  if (node.type !== "expression_statement") return SILENT.has(node.type);
  const first = unwrapped(node.children[0]!);
  return first.type === "assignment" ? !child(first, "right") : SCALARS.test(first.type);
}

function bindingOf(definition: Node, { calls }: Uses): Binding {
  const decorators = definition.children.filter(({ type }) => type === "decorator");
  if (calls.length !== decorators.length || calls.length > 1) return "";
  if (calls.length === 0) return "bare";
  return BINDINGS.slice(2).find((name) => name === namedChildren(decorators[0]!)[0]!.text) ?? "";
}

/** An inner function's hash, with the outer variables that it takes if it can list its own. */
function withVisibleCells({ hash, body }: Statement): number {
  const cells = new Set<string>();
  let lists = false;
  walk(body, ({ uses }) => {
    lists ||= uses.reads.some((name) => /^(locals|vars|dir|eval|exec)$/.test(name));
    for (const name of uses.cells) cells.add(name);
  });
  return lists ? [...cells].sort().reduce(mix, hash) >>> 0 : hash;
}

/** Makes statements of the nodes of one source. */
export class Builder {
  readonly #lineStarts = [0];
  /** The module's names so far. */
  readonly #bound = new Set<string>();
  #prologue: number;
  #lazyHints = false;
  /** The hash of the statement that names the modules to be imported lazily, if there was one. */
  #lazyModules = "";
  readonly #source: string;

  constructor(source: string) {
    this.#source = source;
    for (let at = 0; (at = source.indexOf("\n", at) + 1);) this.#lineStarts.push(at);
    this.#prologue = fingerprint(ENCODING.exec(source)?.[1]?.replace(/^utf-?8$/i, "") ?? "");
  }

  /** The line of an offset, from 1. */
  lineAt(offset: number): number {
    let low = 0;
    for (let high = this.#lineStarts.length; high - low > 1;) {
      const middle = low + high >> 1;
      if (this.#lineStarts[middle]! <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  #draft(node: Node, place: Place, uses: Uses, kind: StatementKind, hash: number): Draft {
    // A name that turns from global to local, or into an alias, changes a statement whose text is the same.
    if (place.scope) {
      for (const name of uses.reads) hash = mix(hash, name);
      for (const name of uses.cells) hash = mix(mixNumber(hash, 1), name);
      const paths = [
        ...uses.stores.map(({ target }) => target),
        ...uses.calls.map(({ callee }) => callee),
      ];
      for (const { root, names, given, source } of paths) {
        if (source?.then === "subscript") hash = mix(hash, source.names.at(-1)!);
        hash = mix(mix(hash, given ? `given ${root}` : root), names[0]!);
      }
    }
    return {
      kind,
      type: node.type,
      name: "",
      hash: hash >>> 0,
      notes: 0,
      text: 0,
      binding: "",
      line: this.lineAt(node.start),
      lastLine: this.lineAt(node.end - 1),
      uses,
      imported: undefined,
      values: [],
      literal: undefined,
      atImport: !place.scope,
      inert: !place.scope && cannotRaise(node, this.#bound, this.#lazyHints),
      forTypes: place.forTypes ?? false,
      parent: place.parent,
      body: [],
      clauses: [],
    };
  }

  /** Ends a statement's own lines where the first statement inside it begins. */
  #endHeader(draft: Draft, node: Node, first: Node | undefined): void {
    const header = node.children.filter((each) => each.named && !isInner(each)).at(-1);
    if (!first) return;
    draft.lastLine = Math.max(this.lineAt(first.start) - 1, this.lineAt(header?.end ?? node.start));
  }

  #imports(node: Node, place: Place): Statement[] {
    const isLazy = this.#source.startsWith("lazy", node.start);
    const laziness = isLazy ? "lazy" : place.scope ? "" : this.#lazyModules;
    return importsOf(node).map((imported) => {
      const finder = new UseFinder(place.scope, place.declares);
      finder.bind(imported.as);
      if (imported.name && imported.name !== imported.as) finder.uses.handled.push(imported.name);
      const { level, module, name = "", as } = imported;
      const hash = fingerprint(`${level}`, module.join("."), name, as, laziness);
      const draft = this.#draft(node, place, finder.uses, "import", hash);
      return { ...draft, imported: { ...imported, lazy: laziness !== "" } };
    });
  }

  #definition(whole: Node, place: Place): Statement {
    const node = child(whole, "definition") ?? whole;
    const block = child(node, "body")!;
    const name = child(node, "name")!.text;
    const finder = new UseFinder(place.scope, place.declares);
    finder.bind(name);
    for (const each of whole.children) {
      if (each.type === "decorator") finder.expression(namedChildren(each)[0]!, "decorator");
    }
    finder.parameters(child(node, "parameters"));
    for (const each of node.children) {
      if (each.field === "return_type" || each.field === "type_parameters") {
        finder.visit(each, node);
      }
    }
    for (const base of namedChildren(child(node, "superclasses") ?? { ...node, children: [] })) {
      const value = base.type === "keyword_argument" ? child(base, "value")! : base;
      const inherits = value === base || child(base, "name")!.text === "metaclass";
      const { calls } = finder.uses;
      finder.expression(value, inherits ? "base" : "value");
      if (inherits && value !== base && calls.at(-1)?.use === "base") {
        calls.push({ ...calls.pop()!, asMetaclass: true });
      }
    }
    const scope = node.type === "function_definition" ? scopeOf(node, place.scope) : undefined;
    const signature = withoutAnnotations(whole);
    const hash = mixNumber(fingerprintOf(signature), Number(scope?.generator));
    const draft = this.#draft(whole, place, finder.uses, scope ? "def" : "class", hash);
    const docstring = docstringOf(block);
    const statements = block.children.slice(docstring ? 1 : 0);
    draft.name = name;
    // A generator or a coroutine can be called without any of it running.
    const isResumed = scope?.generator || node.children[0]!.type === "async";
    if (scope && !place.scope && !isResumed) draft.binding = bindingOf(whole, finder.uses);
    draft.notes = notesOf(node, docstring);
    this.#endHeader(draft, node, statements.find((each) => each.named));
    draft.body = this.#block(statements, {
      scope: scope ?? place.scope,
      parent: draft,
      declares: !scope,
      forTypes: draft.forTypes,
    });
    if (scope && place.scope) draft.hash = withVisibleCells(draft);
    return draft;
  }

  #plain(node: Node, place: Place): Statement {
    const finder = new UseFinder(place.scope, place.declares);
    const silent = isSilent(node);
    if (node.type === "expression_statement") {
      for (const each of node.children) finder.expression(each, "discarded");
    } else if (node.type === "type_alias_statement") this.#typeAlias(node, finder);
    else if (!silent) finder.visit(node, node);
    const inner = node.children.filter(isInner).flatMap((each) => (
      each.type === "block" ? each.children : [each]
    ));
    const clauses = inner.filter(isClause);
    let hash = fingerprintOf(node, isInner);
    // Any clause of a `try` changes where an exception goes, for all that enter it.
    if (node.type === "try_statement") { for (const { type } of clauses) hash = mix(hash, type); }
    const draft = this.#draft(node, place, finder.uses, silent ? "silent" : "plain", hash);
    const value = valueOf(node);
    if (
      value &&
      (place.declares || node.type === "return_statement" || finder.uses.assigned.length > 0)
    ) {
      draft.values = referencesIn(value, place.scope);
      draft.literal = literalOf(value);
    }
    if (inner.length === 0) return draft;
    this.#endHeader(draft, node, inner.find((each) => each.named));
    const within = { ...place, parent: draft };
    const condition = node.type === "if_statement" ? child(node, "condition")! : node;
    const forTypes = draft.forTypes ||
      (child(condition, "attribute") ?? condition).text === "TYPE_CHECKING";
    draft.body = this.#block(inner.filter((each) => !isClause(each)), { ...within, forTypes });
    draft.clauses = this.#block(clauses, within);
    return draft;
  }

  #typeAlias(node: Node, finder: UseFinder): void {
    const left = child(node, "left")!.children[0]!;
    finder.visit(node, node);
    if (left.type === "identifier" || left.type === "generic_type") {
      return finder.bind((left.children[0] ?? left).text);
    }
    // The grammar takes `type(self).name = value` for a type alias.
    const target = { root: "class", names: ["self", "__class__"] } as const;
    finder.uses.stores.push({ target, how: "attribute", key: child(left, "attribute")?.text });
  }

  #statements(node: Node, place: Place): Statement[] {
    switch (node.type) {
      case "future_import_statement":
        for (const { as } of importsOf(node)) {
          this.#prologue = mix(this.#prologue, as) >>> 0;
          this.#lazyHints ||= as === "annotations";
        }
        return [];
      case "import_statement":
      case "import_from_statement":
        return this.#imports(node, place);
      case "decorated_definition":
      case "function_definition":
      case "class_definition":
        return [this.#definition(node, place)];
      default:
        return [this.#plain(node, place)];
    }
  }

  /** The statements of the whole source. */
  module(tree: Node): Pick<Module, "body" | "prologue"> {
    const body = this.#block(tree.children, {
      scope: undefined,
      parent: undefined,
      declares: true,
    });
    if (docstringOf(tree)) body[0]!.uses.binds.push("__doc__");
    return { body, prologue: this.#prologue };
  }

  /** A definition at import, in the place of its stand-in. */
  definition(node: Node, { parent, forTypes }: Statement): Statement {
    return this.#definition(node, { scope: undefined, parent, declares: true, forTypes });
  }

  #block(nodes: readonly Node[], place: Place): Statement[] {
    const statements = [];
    for (const node of nodes) {
      if (!node.named) continue;
      for (const statement of this.#statements(node, place)) {
        statements.push(statement);
        if (!place.scope && statement.uses.binds.includes("__lazy_modules__")) {
          this.#lazyModules = `${statement.hash}`;
        }
        if (place.parent) continue;
        for (const name of statement.uses.binds) {
          if (statement.type === "delete_statement" || statement.kind === "silent") continue;
          this.#bound.add(name);
        }
      }
    }
    return statements;
  }
}

/** A definition's header as it would be with no annotations, and without its body. */
function withoutAnnotations(node: Node): Node {
  if (node.type === "typed_parameter") return node.children[0]!;
  if (node.field === "value" || node.type === "decorator" || node.children.length === 0) {
    return node;
  }
  const children = node.children
    .filter((each) =>
      !isInner(each) && !isAnnotation(each) && each.type !== ":" && each.type !== "->"
    )
    .map(withoutAnnotations);
  return { ...node, type: node.type.replace(/^typed_/, ""), children };
}
