import { child, namedChildren, type Node } from "./syntax.ts";

const words = (text: string): ReadonlySet<string> => new Set(text.split(" "));

const LEAVES = words(
  "integer float true false none ellipsis pass_statement keyword_separator positional_separator " +
    "list_splat_pattern dictionary_splat_pattern",
);
const CONTAINERS = words(
  "expression_statement list tuple expression_list parenthesized_expression concatenated_string " +
    "dictionary parameters lambda_parameters decorated_definition decorator type",
);
const BUILTINS = words(
  "int float str bytes bool list dict set tuple object type property staticmethod classmethod",
);

/**
 * Whether running a statement at import surely succeeds, given the names that are `bound`.
 * It knows literals, names and plain definitions; anything else may raise.
 */
export function cannotRaise(node: Node, bound: ReadonlySet<string>, lazyHints: boolean): boolean {
  const safe = (each: Node | undefined): boolean => {
    if (!each?.named || LEAVES.has(each.type)) return true;
    if (lazyHints && each.type === "type") return true;
    if (each.type === "decorator") return BUILTINS.has(namedChildren(each)[0]!.text);
    if (CONTAINERS.has(each.type)) {
      const isList = each.type.endsWith("parameters");
      return each.children.every((part) => isList && part.type === "identifier" || safe(part));
    }
    switch (each.type) {
      case "identifier":
        return bound.has(each.text) || BUILTINS.has(each.text);
      case "string":
        return each.children.length === 0;
      case "unary_operator":
        return each.children[1]!.type === "integer";
      case "pair":
        return /^(string|integer)$/.test(child(each, "key")!.type) && each.children.every(safe);
      case "assignment":
        return child(each, "left")!.type === "identifier" && safe(child(each, "type")) &&
          safe(child(each, "right"));
      case "typed_parameter":
      case "default_parameter":
      case "typed_default_parameter":
        return safe(child(each, "type")) && safe(child(each, "value"));
      case "lambda":
      case "function_definition":
        return safe(child(each, "parameters")) && safe(child(each, "return_type"));
      default:
        return false;
    }
  };
  return safe(node);
}
