import { type Import, ownerOf, type Scope } from "./scope.ts";
import { child, namedChildren, type Node, unwrapped } from "./syntax.ts";

/** A path to an object, such as `settings.RATES[code]`. */
export interface Reference {
  /** Where its first name lives. A `cell` outlasts the call; `class` is `cls` or `type(self)`. */
  readonly root: "global" | "local" | "cell" | "class";
  /** The first name, and the attributes that follow it directly. */
  readonly names: readonly string[];
  /** The import inside a function that bound the first name. */
  readonly imported?: Import | undefined;
  /** Whether it starts at an object that the function was given. */
  readonly given?: boolean;
  /** For a local, the global function that returned it or the global that it is an item of. */
  readonly source?: Reference | undefined;
  /** The first subscript or call after `names`, beyond which the path is not followed. */
  readonly then?: "subscript" | "call";
}

const MAX_ALIASES = 3;

function rootReference(name: string, scope: Scope | undefined, aliases: number): Reference {
  const owner = ownerOf(name, scope);
  const names = [name];
  if (!owner) return { root: "global", names };
  if (owner.imports.has(name)) return { root: "global", names, imported: owner.imports.get(name) };
  const alias = aliases < MAX_ALIASES && owner.aliases.get(name);
  const aliased = alias && referenceTo(alias, owner, aliases + 1);
  if (aliased && aliased.root === "global") return aliased;
  if (/^(m?cls|mcs|metacls)$/.test(name)) return { root: "class", names };
  const root = owner !== scope || owner.defaults.has(name) ? "cell" : "local";
  const given = owner.given.has(name) || Boolean(aliased && aliased.given);
  const node = aliases === 0 && owner.sources.get(name);
  const source = node && referenceTo(node, owner, MAX_ALIASES);
  return { root, names, given, source: source && source.root === "global" ? source : undefined };
}

/** The path that an expression is, if it starts with a name. */
export function referenceTo(
  node: Node,
  scope: Scope | undefined,
  aliases = 0,
): Reference | undefined {
  node = unwrapped(node);
  if (node.type === "identifier") return rootReference(node.text, scope, aliases);
  if (node.type !== "attribute" && node.type !== "subscript" && node.type !== "call") return;
  const [first, second] = namedChildren(node) as [Node, Node];
  if (node.type === "call" && first.text === "type") {
    const instance = namedChildren(second)[0];
    if (instance?.text === "self") return { root: "class", names: ["self", "__class__"] };
  }
  const base = referenceTo(first, scope, aliases);
  if (!base || base.then) return base;
  if (node.type !== "attribute") return { ...base, then: node.type };
  const name = child(node, "attribute")!.text;
  const root = name === "__class__" && base.root === "local" ? "class" : base.root;
  return { ...base, root, names: [...base.names, name] };
}
