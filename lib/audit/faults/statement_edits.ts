import { child, namedChildren, type Node } from "../../trace/python/syntax.ts";
import { otherLiteral, removing, replacing, sourceOf, swapping } from "./expression_edits.ts";
import type { Edit } from "./fault.ts";

/** Members that change how instances behave although no code names them. */
const SPECIAL_MEMBERS = [
  "def __bool__(self): return False",
  "def __eq__(self, other): return type(self) is type(other)",
  "def __str__(self): return type(self).__name__",
  "def __getattr__(self, name): return None",
  "__hash__ = None",
];

/** Builtins that an import can hide, each with one that takes the same arguments. */
const LOOKALIKES = Object.entries({
  all: "any",
  any: "all",
  bool: "id",
  float: "int",
  int: "float",
  list: "tuple",
  max: "min",
  min: "max",
  repr: "str",
  reversed: "iter",
  set: "list",
  sorted: "list",
  str: "repr",
  tuple: "list",
});

/** The edit that adds a statement after another, if that one has a line to itself. */
function insertingAfter(statement: Node, kind: string, added: string, source: string): Edit[] {
  const { start, end } = statement;
  const indent = source.slice(source.lastIndexOf("\n", start) + 1, start);
  if (!/^[ \t]*$/.test(indent)) return [];
  const newline = source[source.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
  return [{ kind, start: end, end, text: newline + indent + added }];
}

function renaming(name: Node | undefined): Edit[] {
  return name?.type === "identifier" ? [replacing(name, "renamed member", `${name.text}_`)] : [];
}

/** The name that a statement defines or assigns. */
function boundName(statement: Node): Node | undefined {
  const definition = child(statement, "definition") ?? statement;
  if (definition.type.endsWith("_definition")) return child(definition, "name");
  const first = statement.children[0];
  const target = first?.type === "assignment" ? child(first, "left") : undefined;
  return target?.type === "identifier" ? target : undefined;
}

function memberNames(definition: Node): string[] {
  return namedChildren(child(definition, "body")!).flatMap((each) => boundName(each)?.text ?? []);
}

/** Members that a class could gain: special ones, and overrides of its bases' in the same file. */
export function addedMembers(
  definition: Node,
  classes: ReadonlyMap<string, Node>,
  source: string,
): Edit[] {
  const own = new Set(memberNames(definition));
  const overrides = (child(definition, "superclasses")?.children ?? [])
    .flatMap((base) => classes.has(base.text) ? memberNames(classes.get(base.text)!) : [])
    .filter((name) => !own.has(name) && !name.startsWith("__"))
    .slice(0, 2 * SPECIAL_MEMBERS.length).map((name) => `${name} = None`);
  const last = namedChildren(child(definition, "body")!).at(-1);
  return [...SPECIAL_MEMBERS, ...overrides]
    .flatMap((member) => last ? insertingAfter(last, "added member", member, source) : []);
}

/** Imports that a module could gain, which hide a builtin that it calls. */
export function addedImports(module: Node, source: string): Edit[] {
  const last = namedChildren(module).at(-1);
  if (!last) return [];
  return LOOKALIKES.filter(([name]) => new RegExp(`[^\\w.]${name}\\(`).test(source))
    .map(([name, other]) => `from builtins import ${other} as ${name}`)
    .flatMap((added) => insertingAfter(last, "added member", added, source));
}

function baseEdits(definition: Node, source: string): Edit[] {
  const list = child(definition, "superclasses");
  const bases = list ? namedChildren(list) : [];
  const edits = bases.map((_, at) => removing(bases, at, "base", source));
  const swaps = bases[1] !== undefined && bases[1].type !== "keyword_argument";
  return swaps ? [...edits, swapping(bases[0]!, bases[1]!, "base", source)] : edits;
}

function importEdits(statement: Node, source: string): Edit[] {
  const names = statement.children.filter(({ field }) => field === "name");
  const edits = [replacing(statement, "import", "pass")];
  if (statement.type === "import_statement") return edits;
  const original = (name: Node) => sourceOf(child(name, "name") ?? name, source);
  return edits.concat(
    names.slice(1).map((name, at) => {
      const bound = sourceOf(child(name, "alias") ?? name, source);
      return replacing(name, "import", `${original(names[at]!)} as ${bound}`);
    }),
  );
}

function simpleEdits(statement: Node, inFunction: boolean, source: string): Edit[] {
  const deletion = replacing(statement, "deleted statement", "pass");
  const first = statement.children[0]!;
  if (first.type === "assignment" && !child(first, "right")) return [];
  if (!inFunction) return [deletion, ...renaming(boundName(statement))];
  return [deletion, ...insertingAfter(statement, "inserted statement", "return", source)];
}

/** The slips that a programmer could make in this statement or clause, but not in its parts. */
export function statementEdits(node: Node, inFunction: boolean, source: string): Edit[] {
  switch (node.type) {
    case "expression_statement":
      return simpleEdits(node, inFunction, source);
    case "raise_statement":
    case "break_statement":
    case "continue_statement":
    case "delete_statement":
    case "global_statement":
    case "nonlocal_statement":
      return [replacing(node, "deleted statement", "pass")];
    case "return_statement":
      return namedChildren(node).map((value) => replacing(value, "returned value", "None"));
    case "if_statement":
    case "elif_clause":
    case "while_statement": {
      const condition = child(node, "condition")!;
      return [replacing(condition, "condition", `not (${sourceOf(condition, source)})`)];
    }
    case "except_clause": {
      const caught = namedChildren(node)[0]!;
      if (caught.type === "block") return [];
      const type = caught.type === "as_pattern" ? namedChildren(caught)[0]! : caught;
      return [replacing(type, "handler", "FloatingPointError")];
    }
    case "default_parameter":
    case "typed_default_parameter": {
      const value = child(node, "value")!;
      return [
        replacing(value, "default", otherLiteral(value) ?? (value.type === "none" ? "1" : "None")),
      ];
    }
    case "decorated_definition": {
      const parts = namedChildren(node);
      return parts.slice(0, -1).map((_, at) => removing(parts, at, "decorator", source));
    }
    case "function_definition":
      return inFunction ? [] : renaming(child(node, "name"));
    case "class_definition":
      return baseEdits(node, source);
    case "import_statement":
    case "import_from_statement":
      return importEdits(node, source);
    default:
      return [];
  }
}
