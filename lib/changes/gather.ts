import { type ChangeSet, mergeChanges } from "./change_set.ts";
import { declaredChanges, readPathList } from "./declared.ts";
import type { Outputs } from "./left_out.ts";
import type { Tree } from "./tree.ts";

/** Where changes come from. The change set is the union of all that are given. */
export interface ChangeSources {
  /** Paths from the root, or absolute. */
  readonly paths?: readonly string[] | undefined;
  /** A file that lists paths, or `-` for standard input. */
  readonly listFile?: string | undefined;
  /** A git reference. */
  readonly since?: string | undefined;
  readonly outputs?: Outputs | undefined;
  /** What `readTree` gave for the same outputs, so that git is not asked twice. */
  readonly tree?: Tree | Promise<Tree> | undefined;
}

/** Collects the change set for the project at `root`, which is a real, absolute path. */
export async function gatherChanges(
  root: string,
  { paths = [], listFile, since, outputs = [], tree }: ChangeSources,
): Promise<ChangeSet> {
  const listed = listFile === undefined ? [] : await readPathList(root, listFile);
  const declared = await declaredChanges(root, paths.concat(listed), outputs);
  if (since === undefined) return declared;
  const [{ changesSince }, { readTree }] = await Promise.all([
    import("./since.ts"),
    import("./tree.ts"),
  ]);
  return mergeChanges(declared, await changesSince(root, since, tree ?? readTree(root, outputs)));
}
