/** The folder of a path from the root; the root is "". */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

/** A path's last part. */
export function baseOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** A name inside a folder, which may be the root. */
export function inside(folder: string, name: string): string {
  return folder && name ? `${folder}/${name}` : folder || name;
}

/** The folders above a path, nearest first, ending with the root. */
export function foldersAbove(path: string): string[] {
  const folders = [];
  while (path) folders.push(path = folderOf(path));
  return folders;
}

/** The folders above any of some paths, without the root. */
export function foldersOf(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  for (let path of paths) while ((path = folderOf(path)) && !folders.has(path)) folders.add(path);
  return folders;
}

/** Whether a file is Python source. */
export function isPython(path: string): boolean {
  return path.endsWith(".py");
}

/** Whether pytest reads a file for its fixtures and hooks. */
export function isConftest(path: string): boolean {
  return baseOf(path) === "conftest.py";
}
