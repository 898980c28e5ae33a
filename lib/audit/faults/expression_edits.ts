import { child, namedChildren, type Node, stringParts } from "../../trace/python/syntax.ts";
import type { Edit } from "./fault.ts";

const OTHER_OPERATOR: Readonly<Record<string, string>> = {
  "==": "!=",
  "!=": "==",
  "<": "<=",
  "<=": "<",
  ">": ">=",
  ">=": ">",
  "is": "is not",
  "is not": "is",
  "in": "not in",
  "not in": "in",
  "and": "or",
  "or": "and",
  "+": "-",
  "-": "+",
  "*": "+",
  "/": "//",
  "//": "/",
  "|": "&",
  "&": "|",
  "<<": ">>",
  ">>": "<<",
  "+=": "=",
  "-=": "+=",
  "|=": "&=",
};

/** The edit that puts `text` in place of a node. */
export function replacing({ start, end }: Node, kind: string, text: string): Edit {
  return { kind, start, end, text };
}

/** A node's text. */
export function sourceOf({ start, end }: Node, source: string): string {
  return source.slice(start, end);
}

/** The edit that takes one item, and a comma beside it, out of a list. */
export function removing(items: readonly Node[], at: number, kind: string, source: string): Edit {
  const { start, end } = items[at]!;
  const comma = /^\s*,/.exec(source.slice(end, end + 80))?.[0] ?? "";
  return { kind, start, end: items[at + 1]?.start ?? end + comma.length, text: "" };
}

/** The edit that makes two nodes change places. */
export function swapping(first: Node, second: Node, kind: string, source: string): Edit {
  const text = sourceOf(second, source) + source.slice(first.end, second.start) +
    sourceOf(first, source);
  return { kind, start: first.start, end: second.end, text };
}

/** Another value of a literal's type, if the node is a literal. */
export function otherLiteral(node: Node): string | undefined {
  if (node.type === "true") return "False";
  if (node.type === "false") return "True";
  if (node.type === "integer" && /^\d+$/.test(node.text)) return String(BigInt(node.text) + 1n);
  if (node.type === "float" && /^\d+\.\d+$/.test(node.text)) return `1${node.text}`;
  if (node.type !== "string") return undefined;
  const [prefix, body] = stringParts(node);
  const closing = (node.text.length - prefix.length - body.length) / 2;
  return `${node.text.slice(0, -closing)}x${node.text.slice(-closing)}`;
}

function operatorEdits(node: Node, source: string): Edit[] {
  const [left, right] = namedChildren(node) as [Node, Node];
  const gap = source.slice(left.end, right.start);
  const other = OTHER_OPERATOR[gap.trim()];
  if (other === undefined) return [];
  const text = gap.replace(gap.trim(), ` ${other} `).replace(/^ +| +$/g, " ");
  return [{ kind: "operator", start: left.end, end: right.start, text }];
}

function argumentEdits(call: Node, source: string): Edit[] {
  const list = child(call, "arguments")!;
  const items = list.type === "argument_list" ? namedChildren(list) : [];
  const isPlain = (item?: Node) => item !== undefined && !/^keyword_|_splat$/.test(item.type);
  return items.flatMap((item, at) => {
    if (item.type === "keyword_argument") return [removing(items, at, "argument", source)];
    const next = items[at + 1];
    return isPlain(item) && isPlain(next) ? [swapping(item, next!, "argument", source)] : [];
  });
}

function tableEdits(table: Node, source: string): Edit[] {
  const items = namedChildren(table);
  if (items.length < 2) return [];
  const edits = items.map((_, at) => removing(items, at, "table entry", source));
  const values = items.map((item) => item.type === "pair" ? child(item, "value")! : item);
  if (table.type === "set") return edits;
  return edits.concat(
    values.slice(1).map((value, at) => swapping(values[at]!, value, "table entry", source)),
  );
}

/** The slips that a programmer could make in this expression, but not in those inside it. */
export function expressionEdits(node: Node, source: string): Edit[] {
  switch (node.type) {
    case "comparison_operator":
    case "boolean_operator":
    case "binary_operator":
    case "augmented_assignment":
      return operatorEdits(node, source);
    case "not_operator":
      return [replacing(node, "condition", sourceOf(child(node, "argument")!, source))];
    case "conditional_expression": {
      const [yes, , no] = namedChildren(node);
      return [swapping(yes!, no!, "condition", source)];
    }
    case "call":
      return argumentEdits(node, source);
    case "dictionary":
    case "list":
    case "set":
    case "tuple":
      return tableEdits(node, source);
    default: {
      const other = otherLiteral(node);
      if (other === undefined) return [];
      return [replacing(node, node.type === "string" ? "string" : "constant", other)];
    }
  }
}
