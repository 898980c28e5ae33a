import { Language, Parser, type TreeCursor } from "web-tree-sitter";
import { inOlderSyntax } from "./newer.ts";
import type { Node, Parse } from "./syntax.ts";
import { readWasm } from "./wasm.ts";

/** Deeper than CPython's own parser goes, and shallow enough for the analysis to recurse. */
const MAX_DEPTH = 900;
const NO_CHILDREN: readonly Node[] = [];
const FORMATTED = /^[a-zA-Z]?[fFtT]/;
const NOT_ASCII = /\W/;

class TooDeep extends Error {}

function copier(language: Language): (cursor: TreeCursor, source: string) => Node {
  const types = language.types;
  const named = types.map((_, id) => language.nodeTypeIsNamed(id));
  const tokens = types.map((type): Node => (
    { type, field: "", named: false, text: "", start: 0, end: 0, children: NO_CHILDREN }
  ));
  const copy = (cursor: TreeCursor, source: string, depth: number): Node | undefined => {
    const id = cursor.nodeTypeId;
    if (!named[id]) return tokens[id];
    const type = types[id]!;
    if (type === "comment" || type === "line_continuation") return;
    if (depth > MAX_DEPTH) throw new TooDeep();
    const field = language.fields[cursor.currentFieldId] ?? "";
    const start = cursor.startIndex;
    const end = cursor.endIndex;
    let text = "";
    let children = NO_CHILDREN;
    if (type === "identifier") {
      text = source.slice(start, end);
      if (NOT_ASCII.test(text)) text = text.normalize("NFKC");
    } else {
      if (type === "string") text = source.slice(start, end);
      const opaque = type === "string" && !(FORMATTED.test(text) && /^\w+["']/.test(text));
      if (!opaque && cursor.gotoFirstChild()) {
        const found: Node[] = children = [];
        do {
          const each = copy(cursor, source, depth + 1);
          if (each) found.push(each);
        } while (cursor.gotoNextSibling());
        cursor.gotoParent();
      } else text = source.slice(start, end);
    }
    return { type, field, named: true, text, start, end, children };
  };
  return (cursor, source) => copy(cursor, source, 0)!;
}

function firstError(cursor: TreeCursor): number {
  while (cursor.gotoFirstChild()) {
    while (!cursor.currentNode.hasError && cursor.gotoNextSibling());
    if (cursor.currentNode.isError) break;
  }
  return cursor.startIndex;
}

/** On seeing `process`, tree-sitter starts Deno's Node layer, which takes longer than a whole plan. */
function withoutNode<T>(start: () => T): T {
  const process = Object.getOwnPropertyDescriptor(globalThis, "process");
  if (process) {
    Object.defineProperty(globalThis, "process", { value: undefined, configurable: true });
  }
  try {
    return start();
  } finally {
    if (process) Object.defineProperty(globalThis, "process", process);
  }
}

async function load(): Promise<Parse> {
  const wasm = await readWasm();
  await withoutNode(() => Parser.init({ wasmBinary: wasm.runtime }));
  const language = await Language.load(wasm.python);
  const parser = new Parser().setLanguage(language);
  const copy = copier(language);
  return (source) => {
    let tree = parser.parse(source)!;
    if (tree.rootNode.hasError) {
      tree.delete();
      tree = parser.parse(inOlderSyntax(source))!;
    }
    const cursor = tree.walk();
    try {
      return tree.rootNode.hasError ? firstError(cursor) : copy(cursor, source);
    } catch (error) {
      if (error instanceof TooDeep) return cursor.startIndex;
      throw error;
    } finally {
      cursor.delete();
      tree.delete();
    }
  };
}

let loading: Promise<Parse> | undefined;

/** Loads the Python parser, once. */
export function loadParser(): Promise<Parse> {
  return loading ??= load();
}
