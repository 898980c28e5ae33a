import { forEachFile, readContent, snapshotValue } from "../changes/content.ts";
import type { Tree } from "../changes/tree.ts";
import { digest } from "../document/seal.ts";
import { join } from "../io/path.ts";
import { statOrNull } from "../io/read.ts";
import { shortId, type Trace } from "./format/model.ts";
import { foldersOf, isPython } from "./paths.ts";
import type { Module, Unparsable } from "./python/module.ts";

/** A trace, with the project as it is now. This is all that planning needs of the disk. */
export interface Observation {
  readonly trace: Trace;
  /** The short id of each present file, and of each path that the trace watches. */
  readonly files: ReadonlyMap<string, string>;
  /** A present Python file as statements. */
  analysed(path: string): Module | Unparsable;
}

async function watchedId(
  root: string,
  path: string,
  seen: () => ReadonlySet<string>,
): Promise<string> {
  const place = join(root, path);
  const info = statOrNull(place);
  if (!info) return "";
  if (!info.isDirectory) {
    const content = await readContent(Deno.realPathSync(place));
    return content ? shortId(await snapshotValue(content, "SHA-1")) : "special";
  }
  if (!path.endsWith("/")) return "folder";
  const names = Array.from(Deno.readDirSync(place), ({ name }) => name)
    .filter((name) => name !== "__pycache__" && !seen().has(path + name));
  if (names.length === 0 && seen().has(path.slice(0, -1))) return "";
  return shortId(await digest(names.sort().join("/")));
}

/**
 * The short ids of paths that git does not see; "" where there is nothing. A listing ends in `/`,
 * and covers the names in it that git does not see.
 */
export async function watchedIds(
  { root, files }: Pick<Tree, "root" | "files">,
  paths: readonly string[],
): Promise<[string, string][]> {
  let all: ReadonlySet<string> | undefined;
  const seen = () => all ??= new Set([...files.keys(), ...foldersOf(files.keys())]);
  const ids = new Map<string, string>();
  await forEachFile(paths, async (path) => void ids.set(path, await watchedId(root, path, seen)));
  return paths.map((path) => [path, ids.get(path)!]);
}

/** Each path whose id differs between a trace and the present files, with both ids. */
export function differences(
  { index }: Trace,
  files: ReadonlyMap<string, string>,
): Map<string, [before: string, after: string]> {
  const found = new Map<string, [string, string]>();
  const recorded = new Map([...index.watched, ...index.tree]);
  for (const [path, before] of recorded) {
    const after = files.get(path) ?? "";
    if (before !== after) found.set(path, [before, after]);
  }
  for (const [path, after] of files) if (!recorded.has(path)) found.set(path, ["", after]);
  return found;
}

/** Looks at a tree for a trace. The parser is loaded only if a Python file may have changed. */
export async function observe(trace: Trace, tree: Tree): Promise<Observation> {
  const files = new Map(Array.from(tree.files, ([path, id]) => [path, shortId(id)]));
  const unseen = trace.index.watched.map(([path]) => path).filter((path) => !files.has(path));
  for (const [path, id] of await watchedIds(tree, unseen)) if (id) files.set(path, id);
  // What is written by the command that is now running is no change.
  for (const [path, id] of trace.index.tree) {
    if (!files.has(path) && tree.isOutput(path)) files.set(path, id);
  }
  if (![...differences(trace, files).keys()].some(isPython)) {
    return { trace, files, analysed: (path) => ({ path, problem: "it was not read" }) };
  }
  const [{ loadParser }, { Sources }] = await Promise.all([
    import("./python/parser.ts"),
    import("./sources.ts"),
  ]);
  return { trace, files, analysed: new Sources(tree.root, await loadParser(), trace).analysed };
}
