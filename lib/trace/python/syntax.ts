/** A node of tree-sitter's Python grammar, copied out of WebAssembly and without comments. */
export interface Node {
  readonly type: string;
  /** Its role in its parent, or "". */
  readonly field: string;
  /** False for keywords and punctuation, which have no position. */
  readonly named: boolean;
  /** The source of a name, a number or a string; otherwise "". */
  readonly text: string;
  readonly start: number;
  readonly end: number;
  readonly children: readonly Node[];
}

/** Turns source into its tree, or gives the offset of the first syntax error. */
export type Parse = (source: string) => Node | number;

/** The first child with a role. */
export function child(node: Node, field: string): Node | undefined {
  for (const each of node.children) if (each.field === field) return each;
}

/** The children that are not keywords or punctuation. */
export function namedChildren(node: Node): Node[] {
  return node.children.filter((each) => each.named);
}

/** An expression without the parentheses around it. */
export function unwrapped(node: Node): Node {
  while (node.type === "parenthesized_expression") node = namedChildren(node)[0]!;
  return node;
}

const STRING = /^([a-zA-Z]*)("""|'''|"|')/;

/** A string literal's prefix, and what stands between its quotes. */
export function stringParts(node: Node): [prefix: string, body: string] {
  const [start, prefix, quotes] = STRING.exec(node.text) ?? ["", "", ""];
  return [prefix!.toLowerCase(), node.text.slice(start.length, node.text.length - quotes!.length)];
}

/** The text of a string that has no fields, with its escapes left as written. */
export function plainString(node: Node | undefined): string | undefined {
  if (node?.type === "string" && node.children.length === 0) return stringParts(node)[1];
}

/** The parts of a dotted name. */
export function dottedParts(node: Node): string[] {
  return namedChildren(node).map((part) => part.text);
}
