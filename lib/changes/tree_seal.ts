import { ProberError } from "../document/error.ts";
import { digest } from "../document/seal.ts";
import { sortedSet } from "../document/sets.ts";
import { quote } from "../document/text.ts";
import { join } from "../io/path.ts";
import { type ChangeSet, leavesRoot } from "./change_set.ts";
import { forEachFile, readContent, withLf } from "./content.ts";
import { type Outputs, outputTest } from "./left_out.ts";
import type { TreeSeal } from "./schema.ts";
import { type GitView, readGitTree, type Tree } from "./tree.ts";

async function hashFiles(root: string, paths: readonly string[]): Promise<TreeSeal["files"]> {
  const hashes = new Map<string, string>();
  await forEachFile(paths, async (path) => {
    const content = await readContent(join(root, path));
    if (content) hashes.set(path, await digest(withLf(content.bytes)));
  });
  return paths.map((path) => ({ path, content_hash: hashes.get(path) ?? null }));
}

function hashRest({ sealed }: GitView, except: readonly string[]): Promise<string> {
  const omitted = new Set(except);
  const paths = [...sealed.keys()].filter((path) => !omitted.has(path)).sort();
  return digest(paths.map((path) => `${sealed.get(path)} ${path}\0`).join(""));
}

function changedFiles(tree: Tree, { paths, folders, outer }: ChangeSet): string[] {
  const changed = new Set([...folders, ...outer].map((folder) => folder.replace(/\/?$/, "/")));
  const inChangedFolder = (path: string): boolean => {
    for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1)) {
      if (changed.has(path.slice(0, end + 1))) return true;
    }
    return changed.has("./") && !leavesRoot(path);
  };
  return sortedSet([
    ...paths,
    ...outer.filter((path) => !path.endsWith("/")),
    ...changed.size > 0 ? [...tree.files.keys()].filter(inChangedFolder) : [],
  ]);
}

/** Seals the tree for a plan. Staging or committing the changes afterwards keeps the seal valid. */
export async function sealTree(
  given: Tree | Promise<Tree>,
  changes: ChangeSet,
): Promise<TreeSeal> {
  const tree = await given;
  const paths = changedFiles(tree, changes);
  const [tree_hash, files] = await Promise.all([
    tree.git instanceof ProberError ? null : hashRest(tree.git, paths),
    hashFiles(tree.root, paths),
  ]);
  return { tree_hash, files };
}

function stale(cause: string): ProberError {
  return new ProberError(
    "stale",
    `The plan is stale: ${cause}`,
    "Make a fresh plan for this tree with `tevprober plan`",
  );
}

function some(paths: readonly string[]): string {
  const more = paths.length > 3 ? ` and ${paths.length - 3} more` : "";
  return paths.slice(0, 3).map(quote).join(", ") + more;
}

async function describeDrift(git: GitView, seal: TreeSeal, paths: string[]): Promise<string> {
  const known = new Set(paths);
  const unknown = (found: readonly string[]) => sortedSet(found.filter((path) => !known.has(path)));
  if (await hashRest(git, [...paths, ...git.untrackedCode]) === seal.tree_hash) {
    return `${some(unknown(git.untrackedCode))} appeared after sealing`;
  }
  const suspects = unknown(git.edited).filter((path) => git.sealed.has(path));
  return "it was made for another tree" +
    (suspects.length > 0 ? `; here there are also edits to ${some(suspects)}` : "");
}

/**
 * Throws a `stale` error unless the files at `root` are those that were sealed. Where git cannot be
 * used, only the changed files are checked, and `usedGit` is false.
 */
export async function checkTree(
  root: string,
  seal: TreeSeal,
  outputs: Outputs = [],
): Promise<{ readonly usedGit: boolean }> {
  const paths = seal.files.map(({ path }) => path);
  const [tree, files] = await Promise.all([
    seal.tree_hash === null ? null : readGitTree(root, outputs),
    hashFiles(root, paths),
  ]);
  const git = tree instanceof ProberError ? undefined : tree?.git;
  const isOutput = outputTest(root, outputs);
  const differing = files.filter(({ path, content_hash }, index) =>
    content_hash !== seal.files[index]!.content_hash && !isOutput(path) &&
    // A copy of the project alone, as in a container, has nothing above its root.
    (git || content_hash !== null || !leavesRoot(path))
  );
  if (differing.length > 0) {
    throw stale(`${some(differing.map(({ path }) => path))} changed after sealing`);
  }
  if (git && await hashRest(git, paths) !== seal.tree_hash) {
    throw stale(await describeDrift(git, seal, paths));
  }
  return { usedGit: git !== undefined };
}
