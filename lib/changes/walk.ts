import { fileError } from "../io/failure.ts";
import { join } from "../io/path.ts";
import { lstatOrNull } from "../io/read.ts";
import { ENVIRONMENT_MARKS, isLeftover } from "./left_out.ts";

const VERSION_CONTROL = [".git", ".hg", ".svn", ".bzr", ".jj"];

function entriesOf(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)];
  } catch (error) {
    throw fileError("list", folder, error);
  }
}

function isEnvironment(folder: string, entries: readonly Deno.DirEntry[]): boolean {
  return ENVIRONMENT_MARKS.some((mark) =>
    entries.some(({ name }) => mark.startsWith(name)) && lstatOrNull(join(folder, mark))
  );
}

/** The files and links under the root, without Python environments, caches or version control. */
export function walkFiles(root: string): string[] {
  const files: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    const entries = entriesOf(join(root, folder));
    if (folder !== "" && isEnvironment(join(root, folder), entries)) continue;
    for (const { name, isDirectory, isFile, isSymlink } of entries) {
      const path = folder + name + (isDirectory ? "/" : "");
      if (VERSION_CONTROL.includes(name) || isLeftover(path)) continue;
      if (isDirectory) folders.push(path);
      else if (isFile || isSymlink) files.push(path);
    }
  }
  return files;
}
