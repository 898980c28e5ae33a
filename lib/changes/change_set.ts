import { sortedSet } from "../document/sets.ts";

/** What git was asked to compare. */
export interface Comparison {
  /** The reference as it was given, such as `origin/main`. */
  readonly ref: string;
  /** The merge base of that reference and HEAD; `null` before the first commit. */
  readonly base: string | null;
  /** HEAD's commit; `null` before the first commit. */
  readonly head: string | null;
}

/** What changed. Each list is a sorted set of paths from the root, with `/` between folders. */
export interface ChangeSet {
  /** Files inside the root. They need not exist. */
  readonly paths: readonly string[];
  /** Folders and submodules, which stand for everything under them. The root itself is `.`. */
  readonly folders: readonly string[];
  /** What changed in the repository above the root, such as `../Makefile` or `../vendor/`. */
  readonly outer: readonly string[];
  /** Declared paths that leave the root. */
  readonly escaping: readonly string[];
  readonly compared: Comparison | null;
}

/** A path without `.`, empty or inner `..` segments, or a last slash. The root is `.`. */
export function normalizePath(path: string): string {
  if (!/(^|\/)\.{0,2}(\/|$)/.test(path)) return path;
  const segments: string[] = [];
  for (const segment of path.split("/")) {
    if (segment === "" || segment === ".") continue;
    if (segment === ".." && (segments.at(-1) ?? "..") !== "..") segments.pop();
    else segments.push(segment);
  }
  return (path.startsWith("/") ? "/" : "") + segments.join("/") || ".";
}

/** Whether a normalised path is absolute or lies above the root. */
export function leavesRoot(path: string): boolean {
  return /^(\/|\.\.(\/|$)|[A-Za-z]:[\\/])/.test(path);
}

/** Whether a path is `folder` or lies under it. */
export function isWithin(path: string, folder: string): boolean {
  return folder === "." ? !leavesRoot(path) : path === folder || path.startsWith(`${folder}/`);
}

function sortPaths(given: Iterable<string>, outside: "outer" | "escaping"): ChangeSet {
  const [paths, folders, others]: [string[], string[], string[]] = [[], [], []];
  for (const spelled of given) {
    const path = normalizePath(spelled);
    const isFolder = /(^|\/)\.{0,2}$/.test(spelled);
    if (leavesRoot(path)) others.push(isFolder && path !== "/" ? `${path}/` : path);
    else (isFolder ? folders : paths).push(path);
  }
  return {
    paths: sortedSet(paths),
    folders: sortedSet(folders),
    outer: [],
    escaping: [],
    [outside]: sortedSet(others),
    compared: null,
  };
}

/** The change set of paths that a user declared. One that ends in `/` is a folder. */
export function changeSetOf(declared: Iterable<string>): ChangeSet {
  return sortPaths(declared, "escaping");
}

/** The change set of paths found in the repository, where those above the root are `outer`. */
export function observedChanges(
  found: Iterable<string>,
  compared: Comparison | null = null,
): ChangeSet {
  return { ...sortPaths(found, "outer"), compared };
}

/** Everything in any of the sets, with the first comparison among them. */
export function mergeChanges(...sets: readonly ChangeSet[]): ChangeSet {
  return {
    paths: sortedSet(sets.flatMap((set) => set.paths)),
    folders: sortedSet(sets.flatMap((set) => set.folders)),
    outer: sortedSet(sets.flatMap((set) => set.outer)),
    escaping: sortedSet(sets.flatMap((set) => set.escaping)),
    compared: sets.find((set) => set.compared)?.compared ?? null,
  };
}

/** Every change as a plan lists it, with a last slash on each folder. */
export function changedPaths({ paths, folders, outer, escaping }: ChangeSet): string[] {
  return sortedSet([...paths, ...folders.map((folder) => `${folder}/`), ...outer, ...escaping]);
}
