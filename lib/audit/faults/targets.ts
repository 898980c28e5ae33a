import type { Target } from "./planter.ts";

/** What a plain run of the suite showed of the project's files. No trace has a part in it. */
export interface Usage {
  readonly imported: readonly string[];
  readonly opened: readonly string[];
  /** The files that hold tests. */
  readonly testFiles: readonly string[];
}

const MOST_BYTES = 1024 * 1024;

/** Settings, licences and whatever a project keeps in dot folders are not data of its tests. */
const NOT_DATA = /(^|\/)\.|^[^/]*$|\.(py[ic]?|typed)$/;

/** Gives a group of files a share of the chances, each file by the root of its size. */
function share(files: readonly [string, number][], part: number, isCode: boolean): Target[] {
  const total = files.reduce((sum, [, size]) => sum + Math.sqrt(size), 0);
  return files.map(([path, size]) => ({ path, isCode, weight: part * Math.sqrt(size) / total }));
}

/**
 * The files to plant in, given each one's size. Most faults go where the suite was seen to look.
 * Some go elsewhere, because a child process or a C library can use a file unseen.
 */
export function chooseTargets(sizes: ReadonlyMap<string, number>, usage: Usage): Target[] {
  const [imported, opened, tests] = [usage.imported, usage.opened, usage.testFiles]
    .map((paths) => new Set(paths)) as [Set<string>, Set<string>, Set<string>];
  const files = [...sizes].filter(([, size]) => size > 0 && size <= MOST_BYTES);
  const where = (test: (path: string) => boolean) => files.filter(([path]) => test(path));
  const isUnseen = (path: string) => !imported.has(path) && !opened.has(path);
  return [
    ...share(where((path) => imported.has(path) && !tests.has(path)), 90, true),
    ...share(where((path) => imported.has(path) && tests.has(path)), 7, true),
    ...share(where((path) => isUnseen(path) && path.endsWith(".py")), 3, true),
    ...share(where((path) => opened.has(path) && !imported.has(path)), 90, false),
    ...share(where((path) => isUnseen(path) && !NOT_DATA.test(path)), 10, false),
  ];
}
