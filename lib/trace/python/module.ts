import type { Reference } from "./reference.ts";
import type { Import } from "./scope.ts";
import type { Uses } from "./uses.ts";

/** A `silent` statement may compile to nothing, so its line says nothing about who came by. */
export type StatementKind = "plain" | "silent" | "import" | "def" | "class";

/** The decorators that leave a call as it is, after "" for none of these and "bare" for no decorator. */
export const BINDINGS = ["", "bare", "staticmethod", "classmethod"] as const;

/** One of {@link BINDINGS}. */
export type Binding = typeof BINDINGS[number];

/** One statement, one name of an import, or one later clause such as `else`. */
export interface Statement {
  readonly kind: StatementKind;
  /** The grammar's name for it. */
  readonly type: string;
  /** The name of a function or class. */
  readonly name: string;
  /** Covers its own syntax and where its names live, but not the statements inside it. */
  readonly hash: number;
  /** Covers a definition's docstring and annotations, which `hash` leaves out. */
  readonly notes: number;
  /** Covers the whole text of a larger definition at import, layout and all; else 0. */
  readonly text: number;
  /** Whether that text was recorded, so that nothing but its name has been parsed. */
  readonly deferred?: true;
  /** How a function at import is bound, if its header does nothing but take each call's arguments. */
  readonly binding: Binding;
  /** Its own lines, without those of the statements inside it. */
  readonly line: number;
  readonly lastLine: number;
  readonly uses: Uses;
  readonly imported: Import | undefined;
  /** The objects that it returns or assigns (but to a local), or the functions that make them. */
  readonly values: readonly Reference[];
  /** The kind of literal that it assigns, if it assigns one. */
  readonly literal: "scalar" | "empty table" | "collection" | undefined;
  /** Whether it runs as its module is imported, not in a function. */
  readonly atImport: boolean;
  /** Whether it runs at import and surely does not raise. */
  readonly inert: boolean;
  /** Whether it is under `if TYPE_CHECKING:`, and so never runs. */
  readonly forTypes: boolean;
  readonly parent: Statement | undefined;
  readonly body: readonly Statement[];
  readonly clauses: readonly Statement[];
}

/** A Python file as statements. */
export interface Module {
  readonly path: string;
  readonly source: string;
  readonly body: readonly Statement[];
  /** Covers what changes how the whole file compiles: its encoding and `__future__` imports. */
  readonly prologue: number;
}

/** Why a file could not be read as Python. */
export interface Unparsable {
  readonly path: string;
  readonly problem: string;
}

/** Calls `visit` with some statements and all inside them, except where it returns false. */
export function walk(statements: readonly Statement[], visit: (each: Statement) => unknown): void {
  for (const statement of statements) {
    if (visit(statement) === false) continue;
    walk(statement.body, visit);
    walk(statement.clauses, visit);
  }
}

/** The nearest function or class around a statement. */
export function enclosing(statement: Statement): Statement | undefined {
  let outer = statement.parent;
  while (outer && !outer.name) outer = outer.parent;
  return outer;
}

/** The top-level function or class that a statement is, or is in. */
export function outermost(statement: Statement): Statement {
  for (let outer; (outer = enclosing(statement));) statement = outer;
  return statement;
}
