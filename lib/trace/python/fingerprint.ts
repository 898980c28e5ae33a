import { mix, mixNumber } from "../hash.ts";
import { namedChildren, type Node, stringParts } from "./syntax.ts";

const words = (text: string): ReadonlySet<string> => new Set(text.split(" "));

const TUPLES = words("tuple expression_list tuple_pattern pattern_list");
/** In these a last comma means nothing. Elsewhere a lone one makes a tuple. */
const FREE_COMMAS = words(
  "argument_list parameters lambda_parameters list set dictionary with_clause dict_pattern " +
    "list_pattern class_pattern",
);
/** Parentheses around these never group. */
const ATOMS = words(
  "identifier integer float string concatenated_string true false none ellipsis attribute call " +
    "subscript list set dictionary tuple list_comprehension set_comprehension " +
    "dictionary_comprehension generator_expression parenthesized_expression",
);
/** The grammar nests these as Python does, so their place in the tree says all. */
const ORDINARY = words("binary_operator boolean_operator not_operator comparison_operator");
/** The grammar's precedence for these differs from Python's, so their parentheses are kept. */
const DOUBTFUL_OPERATORS = words("& | ^ **");
const DOUBTFUL_PARENTS = words(
  "await unary_operator list_splat dictionary_splat named_expression as_pattern lambda " +
    "conditional_expression for_in_clause if_clause",
);

function hasDoubtfulOperator(node: Node): boolean {
  return node.type === "binary_operator" && DOUBTFUL_OPERATORS.has(node.children[1]!.type);
}

function onlyGroups(inner: Node, parent: Node): boolean {
  if (ATOMS.has(inner.type)) return true;
  if (inner.type === "named_expression" || inner.type === "list_splat") return false;
  if (ORDINARY.has(parent.type)) {
    if (parent.type !== "binary_operator" && inner.type === "binary_operator") return true;
    return ORDINARY.has(inner.type) && !hasDoubtfulOperator(parent) && !hasDoubtfulOperator(inner);
  }
  return !DOUBTFUL_PARENTS.has(parent.type);
}

const typeHashes = new Map<string, number>();

function mixType(state: number, type: string): number {
  let hash = typeHashes.get(type);
  if (hash === undefined) typeHashes.set(type, hash = mix(0, type));
  return mixNumber(state, hash);
}

function mixChildren(state: number, node: Node, skip?: (node: Node) => boolean): number {
  const { children, type } = node;
  const bare = TUPLES.has(type) || type === "with_clause";
  let commas = 0;
  let pending = false;
  for (const each of children) {
    if (each.type === ",") {
      pending = true;
      commas++;
    } else if (!(bare && (each.type === "(" || each.type === ")")) && !skip?.(each)) {
      if (pending && each.type !== ")" && each.type !== "]" && each.type !== "}") {
        state = mixType(state, ",");
      }
      pending = false;
      state = mixNode(state, each, node, skip);
    }
  }
  const lone = commas === 1 && !FREE_COMMAS.has(type) &&
    children.filter((each) => each.named && each.field !== "value").length === 1;
  return mixType(lone ? mixType(state, ",") : state, "end");
}

function mixNode(state: number, node: Node, parent: Node, skip?: (node: Node) => boolean): number {
  const { type } = node;
  if (!node.named) return mixType(state, type);
  if (node.field === "superclasses" && namedChildren(node).length === 0) return state;
  if (type === "parenthesized_expression") {
    const inner = namedChildren(node)[0]!;
    if (onlyGroups(inner, parent)) return mixNode(state, inner, parent, skip);
  }
  state = mixType(state, TUPLES.has(type) ? "tuple" : type);
  if (type === "string") {
    const [prefix, body] = stringParts(node);
    return mix(mix(state, prefix), body);
  }
  return node.children.length === 0 ? mix(state, node.text) : mixChildren(state, node, skip);
}

/**
 * A fingerprint of what a piece of syntax means to Python: comments, layout, the kind of quotes,
 * grouping parentheses and optional commas do not count. Nodes that `skip` accepts are left out.
 */
export function fingerprintOf(node: Node, skip?: (node: Node) => boolean): number {
  return mixNode(0, node, node, skip) >>> 0;
}
