import { entryOf } from "../document/sets.ts";
import { basename, dirname, isAbsolute, join } from "../io/path.ts";
import { leadsToFolder, lstatOrNull, nameOf, readText } from "../io/read.ts";
import { realTarget } from "../io/write.ts";
import { type ChangeSet, changeSetOf, leavesRoot, mergeChanges } from "./change_set.ts";
import { isProbeFile, type Outputs, outputTest, pathFromRoot } from "./left_out.ts";
import { parsePathList } from "./path_list.ts";

const MAX_LIST_BYTES = 64 * 1024 * 1024;

function attempt<T>(action: () => T, otherwise: T): T {
  try {
    return action();
  } catch {
    // A declared path need not exist, or even be one that this system allows.
    return otherwise;
  }
}

/** The paths in a list file, or on standard input for `-`. */
export async function readPathList(root: string, file: string): Promise<string[]> {
  const text = await readText(file, { what: "the path list", maxBytes: MAX_LIST_BYTES });
  const exists = (path: string) => attempt(() => lstatOrNull(join(root, path)) !== null, false);
  return parsePathList(text, nameOf(file), exists);
}

/** An absolute path from the root if it lies inside, perhaps through a link to the root. */
function relativize(root: string, absolute: string): string {
  const direct = pathFromRoot(root, absolute);
  const linked = (): string =>
    leadsToFolder(absolute)
      ? realTarget(absolute)
      : join(realTarget(dirname(absolute)), basename(absolute));
  const path = leavesRoot(direct) ? pathFromRoot(root, attempt(linked, absolute)) : direct;
  if (leavesRoot(path)) return absolute;
  return `./${path}${/[\\/]$/.test(absolute) ? "/" : ""}`;
}

/** Tells whether a path is a folder, listing each real folder once instead of trying each path. */
function folderTest(root: string): (path: string) => boolean {
  const listings = new Map<string, ReadonlySet<string>>();
  const subfolders = (folder: string): ReadonlySet<string> =>
    new Set(
      attempt(() => [...Deno.readDirSync(join(root, folder))], [])
        .filter(({ name, isDirectory, isSymlink }) =>
          isDirectory || isSymlink && leadsToFolder(join(root, folder, name))
        ).map(({ name }) => name),
    );
  return (path) => {
    let folder = "";
    for (const name of path.split("/")) {
      if (!entryOf(listings, folder, () => subfolders(folder)).has(name)) return false;
      folder += `${name}/`;
    }
    return true;
  };
}

async function untrackedAmong(root: string, paths: readonly string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const { tryGit } = await import("./git.ts");
  // A file that the change deleted is tracked no longer, and is still a change.
  const present = paths.filter((path) => attempt(() => lstatOrNull(join(root, path)), null));
  const listing = await tryGit(root, "ls-files", "-z", "--", "probe-*.json").catch(() => null);
  const tracked = new Set(listing?.stdout.split("\0"));
  return new Set(present.filter((path) => !tracked.has(path)));
}

/** The change set of declared paths, with folders found on disk and outputs left out. */
export async function declaredChanges(
  root: string,
  declared: readonly string[],
  outputs: Outputs,
): Promise<ChangeSet> {
  const changes = changeSetOf(declared.map((given) => {
    const path = Deno.build.os === "windows" ? given.replaceAll("\\", "/") : given;
    return isAbsolute(path) ? relativize(root, path) : path;
  }));
  const isOutput = outputTest(root, outputs);
  const isFolder = folderTest(root);
  const probes = await untrackedAmong(root, changes.paths.filter(isProbeFile));
  const folders = new Set(changes.paths.filter(isFolder));
  const paths = changes.paths.filter((path) =>
    !folders.has(path) && !isOutput(path) && !probes.has(path)
  );
  return mergeChanges({ ...changes, paths }, changeSetOf([...folders].map((path) => `${path}/`)));
}
