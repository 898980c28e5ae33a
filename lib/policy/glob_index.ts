import { entryOf } from "../document/sets.ts";
import { Effort } from "./effort.ts";
import { GLOBSTAR, parseGlob } from "./glob.ts";
import { hasWildcard } from "./wildcard.ts";
import { WildcardMap } from "./wildcard_map.ts";

/** A place that some globs reach after the same segments. Most hold one field, so all are lazy. */
interface Node {
  names?: Map<string, Node>;
  wildcards?: WildcardMap<Node>;
  /** Where a `**` in the middle leads. */
  globstar?: Node;
  /** Whether this is such a place, which any further folder leaves one in. */
  loops?: true;
  /** The globs that end here. */
  ending?: string[];
  /** The globs that end here with `/**`. */
  below?: string[];
}

/** How globs relate to a path that may stand for a whole folder. */
export interface Matches {
  /** The globs that match the file, or that could match something in the folder. */
  readonly some: ReadonlySet<string>;
  /** The globs that match the file, or everything in the folder. */
  readonly all: ReadonlySet<string>;
}

/**
 * Many globs in one tree of segments. A path is walked once and meets only the globs that share
 * its literal parts, and each place at most once per segment, so nothing backtracks.
 */
export class GlobIndex {
  /** The work done so far. Matching throws an `input` error once it is out of proportion. */
  readonly effort: Effort = new Effort();
  readonly #root: Node = {};

  /** Throws a `GlobError` for a faulty glob. */
  constructor(globs: Iterable<string>) {
    for (const glob of new Set(globs)) {
      for (const segments of parseGlob(glob)) this.#add(glob, segments);
    }
  }

  #add(glob: string, segments: string[]): void {
    if (segments.at(-1) === "*" && segments.at(-2) === GLOBSTAR) segments.pop();
    const isTree = segments.at(-1) === GLOBSTAR;
    if (isTree) segments.pop();
    let node = this.#root;
    for (const segment of segments) {
      if (segment === GLOBSTAR) node = node.globstar ??= { loops: true };
      else if (hasWildcard(segment)) {
        node = (node.wildcards ??= new WildcardMap()).entry(segment, newNode);
      } else node = entryOf(node.names ??= new Map(), segment, newNode);
    }
    const field = isTree ? "below" : "ending";
    if (node[field]) node[field].push(glob);
    else node[field] = [glob];
  }

  /** The globs that match a file's path. */
  matchFile(path: string): Set<string> {
    const found = new Set<string>();
    for (const node of this.#walk(path.split("/"), found)) addAll(found, node.ending);
    this.effort.spend(found.size);
    return found;
  }

  /** How the globs relate to a file, or, given a last `/`, to all that a folder may hold. */
  match(path: string): Matches {
    if (!path.endsWith("/")) {
      const found = this.matchFile(path);
      return { some: found, all: found };
    }
    const names = path === "./" ? [] : path.slice(0, -1).split("/");
    const all = new Set<string>();
    const reached = this.#walk(names, all);
    for (const node of reached) addAll(all, node.below);
    // A glob that spells the folder's name means the folder; `*` only happens to fit that name.
    const named = names.reduce<Node | undefined>(
      (node, name) => node?.names?.get(name),
      this.#root,
    );
    addAll(all, named?.ending);
    const some = new Set(all);
    for (const node of reached) {
      addAll(some, node.ending);
      addAll(some, node.below);
      for (const [name, child] of node.names ?? []) if (name !== "..") reached.add(child);
      for (const child of node.wildcards?.values() ?? []) reached.add(child);
      if (node.globstar) reached.add(node.globstar);
    }
    this.effort.spend(reached.size + some.size);
    return { some, all };
  }

  /** The places that `names` lead to. Globs whose final `**` takes the rest go into `found`. */
  #walk(names: readonly string[], found: Set<string>): Set<Node> {
    let reached = new Set<Node>();
    const enter = (node: Node | undefined): void => {
      if (node === undefined) return;
      reached.add(node);
      if (node.globstar) reached.add(node.globstar);
    };
    enter(this.#root);
    this.effort.addPath();
    for (const name of names) {
      const current = reached;
      reached = new Set();
      for (const node of current) {
        enter(node.names?.get(name));
        // No wildcard leaves a folder: a glob must spell out each "..".
        if (name === "..") continue;
        addAll(found, node.below);
        if (node.loops) reached.add(node);
        if (node.wildcards) this.effort.spend(node.wildcards.forEachMatch(name, enter));
      }
    }
    return reached;
  }
}

const newNode = (): Node => ({});

function addAll(set: Set<string>, values: readonly string[] | undefined): void {
  if (values) { for (const value of values) set.add(value); }
}
