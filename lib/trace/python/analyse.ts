import { Builder } from "./builder.ts";
import { type Module, type Statement, type Unparsable, walk } from "./module.ts";
import { outline, type Piece, without } from "./outline.ts";
import { child, type Node, type Parse } from "./syntax.ts";

type Draft = { -readonly [Key in keyof Statement]: Statement[Key] };

const DEFERRED = ["hash", "notes", "binding", "uses", "body"] as const;

function build(path: string, source: string, parse: Parse): Module | Unparsable {
  const builder = new Builder(source);
  const tree = parse(source);
  if (typeof tree !== "number") return { path, source, ...builder.module(tree) };
  return { path, problem: `its syntax is not understood at line ${builder.lineAt(tree)}` };
}

function lastLineOf(statement: Statement): number {
  const last = statement.clauses.at(-1) ?? statement.body.at(-1);
  return last ? lastLineOf(last) : statement.lastLine;
}

/** Calls `visit` with each definition at import that begins where a piece does. */
function eachPiece(
  module: Module,
  pieces: readonly Piece[],
  visit: (statement: Draft, piece: Piece) => unknown,
): void {
  const byLine = new Map(pieces.map((piece) => [piece.line, piece]));
  walk(module.body, (statement) => {
    const piece = byLine.get(statement.line);
    const descends = piece?.name === statement.name ? visit(statement, piece) : true;
    return Boolean(descends) && statement.kind !== "def";
  });
}

/** Has a definition that was left out parsed when something first asks for more than its name. */
function defer(statement: Draft, piece: Piece, parse: Parse): void {
  let parsed: Statement | undefined;
  const read = (): Statement => {
    const source = "\n".repeat(piece.line - (piece.indent ? 2 : 1)) + (piece.indent && "if 1:\n") +
      piece.text;
    // The same text parsed when it was recorded.
    const [first] = (parse(source) as Node).children as [Node];
    const node = piece.indent ? child(first, "consequence")!.children[0]! : first;
    return new Builder(source).definition(node, statement);
  };
  for (const key of DEFERRED) {
    Object.defineProperty(statement, key, { get: () => (parsed ??= read())[key] });
  }
  Object.assign(statement, { text: piece.hash, inert: false, deferred: true });
}

/**
 * Reads a file's bytes as Python. `known` are the hashes of texts that were recorded as definitions:
 * those are not parsed unless they are looked into, which is what makes planning quick.
 */
export function analyse(
  path: string,
  bytes: Uint8Array,
  parse: Parse,
  known: ReadonlySet<number> = new Set(),
): Module | Unparsable {
  let source;
  try {
    source = new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    return { path, problem: "it is not UTF-8" };
  }
  const lines = source.split("\n");
  const pieces = outline(lines, (hash) => known.has(hash));
  const unchanged = pieces.filter(({ hash }) => known.has(hash));
  const quick = unchanged.length > 0 && build(path, without(lines, unchanged), parse);
  if (quick && "body" in quick) {
    let found = 0;
    eachPiece(
      quick,
      unchanged,
      (statement, piece) => void (defer(statement, piece, parse), found++),
    );
    // Otherwise one of them was no definition, but part of a string or a function.
    if (found === unchanged.length) return { ...quick, source };
  }
  const module = build(path, source, parse);
  if ("body" in module) {
    eachPiece(module, pieces, (statement, { lastLine, hash }) => {
      if (lastLineOf(statement) === lastLine) statement.text = hash;
      return true;
    });
  }
  return module;
}
