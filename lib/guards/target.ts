import { leavesRoot } from "../changes/change_set.ts";
import { pathFromRoot } from "../changes/left_out.ts";
import { digest } from "../document/seal.ts";
import { quote } from "../document/text.ts";
import { join } from "../io/path.ts";
import { readBytes, statOrNull } from "../io/read.ts";
import type { Bytes } from "./splice.ts";

const MAX_BYTES = 64 * 1024 * 1024;

/** A file that may be edited, as it was when it was read. */
export interface Target {
  /** From the root, with every symbolic link resolved. */
  readonly path: string;
  readonly bytes: Bytes;
  readonly hash: string;
  readonly info: Deno.FileInfo;
}

/** Reads the file that `given` leads to, or says why no edit may touch it. */
export async function readTarget(root: string, given: string): Promise<Target | string> {
  const info = statOrNull(join(root, given));
  if (info === null) return "does not exist";
  const real = Deno.realPathSync(join(root, given));
  const path = pathFromRoot(root, real);
  if (leavesRoot(path)) return `leads outside the root, to ${quote(real)}`;
  if (!info.isFile) return "is not a file";
  if (/(^|\/)\.git(\/|$)/i.test(path)) return "belongs to git";
  // Writing in place would reach the other names, and replacing the file would part it from them.
  if ((info.nlink ?? 1) > 1) return "has other hard links, which may lie outside the root";
  const bytes = await readBytes(real, { what: "the file to edit", maxBytes: MAX_BYTES });
  return { path, bytes, hash: await digest(bytes), info };
}

/** Reads a file again, unless something else now stands at its path. */
export async function rereadTarget(root: string, path: string): Promise<Target | undefined> {
  const target = await readTarget(root, path);
  return typeof target !== "string" && target.path === path ? target : undefined;
}
