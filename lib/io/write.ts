import { fileError } from "./failure.ts";
import { basename, dirname, join, resolve } from "./path.ts";
import { lstatOrNull, statOrNull } from "./read.ts";
import { type Content, toBytes, writeStderr } from "./terminal.ts";

/** Matches the name of a file that is still being written, or whose writer was killed. */
export const UNFINISHED_FILE = /^\.tevprober-[0-9a-f-]{36}\.tmp$/;

const STDOUT_NAMES = ["-", "/dev/stdout", "/dev/fd/1"];
const STDERR_NAMES = ["/dev/stderr", "/dev/fd/2"];

async function writeAll(to: Pick<Deno.FsFile, "write">, content: Content): Promise<void> {
  const bytes = toBytes(content);
  try {
    for (let done = 0; done < bytes.length;) done += await to.write(bytes.subarray(done));
  } catch (error) {
    // A reader such as `head` has all that it wants.
    if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
  }
}

/** The real, absolute path that writing to `path` would create or replace. */
export function realTarget(path: string): string {
  if (statOrNull(path)) return Deno.realPathSync(path);
  if (dirname(path) === path) return path;
  const folder = realTarget(dirname(path));
  return lstatOrNull(path)?.isSymlink
    ? realTarget(resolve(folder, Deno.readLinkSync(path)))
    : join(folder, basename(path));
}

async function withFileBeside(target: string, use: (path: string) => Promise<void>): Promise<void> {
  Deno.mkdirSync(dirname(target), { recursive: true });
  const temporary = join(dirname(target), `.tevprober-${crypto.randomUUID()}.tmp`);
  try {
    await use(temporary);
  } finally {
    if (lstatOrNull(temporary)) Deno.removeSync(temporary);
  }
}

async function writeFile(path: string, content: Content): Promise<void> {
  const existing = statOrNull(path);
  if (existing && !existing.isFile) {
    // Renaming over a device or a pipe would destroy it.
    const stream = await Deno.open(path, { write: true });
    return await writeAll(stream, content).finally(() => stream.close());
  }
  const target = realTarget(path);
  await withFileBeside(target, async (temporary) => {
    const mode = Deno.build.os === "windows" ? null : existing?.mode ?? null;
    const file = Deno.openSync(temporary, { write: true, createNew: true });
    try {
      if (mode !== null) Deno.chmodSync(temporary, mode & 0o777);
      await writeAll(file, content);
    } finally {
      file.close();
    }
    Deno.renameSync(temporary, target);
  });
}

/**
 * Replaces a file in one step, so that it holds either its old content or all of the new. Missing
 * folders are made, the file's mode is kept, and a symbolic link is written through.
 */
export async function writeAtomically(path: string, content: Content): Promise<void> {
  try {
    if (STDOUT_NAMES.includes(path)) await writeAll(Deno.stdout, content);
    else if (STDERR_NAMES.includes(path)) writeStderr(content);
    else await writeFile(path, content);
  } catch (error) {
    throw fileError("write", path === "-" ? "standard output" : path, error);
  }
}

/** Writes a document to the named file, or else to standard output. A closed pipe is no error. */
export function writeOutput(content: Content, path = "-"): Promise<void> {
  return writeAtomically(path, content);
}

/** Whether an output flag's value names one of the standard streams rather than a file. */
export function isStream(path: string): boolean {
  return STDOUT_NAMES.includes(path) || STDERR_NAMES.includes(path);
}

/** Throws what writing `path` would throw, so that long work need not be lost to a typing slip. */
export async function checkWritable(path: string): Promise<void> {
  if (isStream(path)) return;
  try {
    const existing = statOrNull(path);
    if (existing?.isDirectory) throw new Error("Is a directory");
    if (existing && !existing.isFile) return;
    await withFileBeside(realTarget(path), (temporary) => Deno.writeTextFile(temporary, ""));
  } catch (error) {
    throw fileError("write", path, error);
  }
}
