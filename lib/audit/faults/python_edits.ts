import { child, namedChildren, type Node } from "../../trace/python/syntax.ts";
import { expressionEdits, sourceOf } from "./expression_edits.ts";
import type { Edit, Place } from "./fault.ts";
import { addedImports, addedMembers, statementEdits } from "./statement_edits.ts";

/** The places that Python code has. */
export type CodePlace = Exclude<Place, "data">;

/** Whether a node is only for type checkers or readers, so that a fault in it would be wasted. */
function isInert(node: Node, source: string): boolean {
  switch (node.type) {
    case "type":
      return true;
    case "expression_statement":
      return ["string", "ellipsis"].includes(node.children[0]!.type);
    case "if_statement":
      return /TYPE_CHECKING$|__main__/.test(sourceOf(child(node, "condition")!, source));
    case "decorated_definition":
      return /\boverload$/.test(sourceOf(node.children[0]!, source).trim());
    default:
      return false;
  }
}

/** Every fault that could be planted in a module, by the scope in which the edited code runs. */
export function pythonEdits(module: Node, source: string): Record<CodePlace, Edit[]> {
  const edits: Record<CodePlace, Edit[]> = { function: [], class: [], module: [] };
  const classes = new Map<string, Node>();
  const add = (place: CodePlace, found: readonly Edit[]) => {
    for (const edit of found) {
      if (edit.text !== source.slice(edit.start, edit.end)) edits[place].push(edit);
    }
  };
  const visit = (node: Node, place: CodePlace): void => {
    if (isInert(node, source)) return;
    const isClass = node.type === "class_definition";
    const classPlace = place === "function" ? place : "class";
    add(isClass ? classPlace : place, statementEdits(node, place === "function", source));
    add(place, expressionEdits(node, source));
    if (isClass) {
      add(classPlace, addedMembers(node, classes, source));
      classes.set(child(node, "name")!.text, node);
    }
    const inside = isClass ? classPlace : node.type === "function_definition" ? "function" : place;
    for (const part of namedChildren(node)) visit(part, part.field === "body" ? inside : place);
  };
  visit(module, "module");
  add("module", addedImports(module, source));
  return edits;
}
