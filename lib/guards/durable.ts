import { fileError } from "../io/failure.ts";
import { dirname, join } from "../io/path.ts";
import { lstatOrNull } from "../io/read.ts";
import { type Content, toBytes } from "../io/terminal.ts";

const WINDOWS = Deno.build.os === "windows";

/** What a file has besides its content. */
export type Attributes = Partial<Pick<Deno.FileInfo, "mode" | "uid" | "gid" | "mtime">>;

/** Does what some systems or users cannot, where going without it loses no content. */
export function ifPossible(action: () => void): void {
  try {
    action();
  } catch {
    // The caller can do without it.
  }
}

/** The name under which a run writes a file that is to replace `path`. Change sets ignore it. */
export function unfinishedName(path: string, runId: string): string {
  return join(dirname(path), `.tevprober-${runId}.tmp`);
}

/** Removes a file if it is there. */
export function removeFile(path: string): void {
  try {
    if (lstatOrNull(path)) Deno.removeSync(path);
  } catch (error) {
    throw fileError("remove", path, error);
  }
}

function sync(file: Deno.FsFile): void {
  // On Deno 1.41, the method is unstable and ends the process. Deno 2 has nothing else.
  const { fsyncSync } = Deno as { fsyncSync?: (rid: unknown) => void };
  if (fsyncSync && Deno.version.deno.startsWith("1.")) fsyncSync(Reflect.get(file, "rid"));
  else file.syncSync();
}

/** Makes a folder's entries outlast a loss of power. */
export function syncFolder(path: string): void {
  ifPossible(() => {
    const folder = Deno.openSync(path);
    try {
      sync(folder);
    } finally {
      folder.close();
    }
  });
}

/** Makes a file that must not exist yet, and waits until the disk holds it. */
export function createDurably(path: string, content: Content, attributes: Attributes = {}): void {
  const { mode, uid, gid, mtime } = attributes;
  const bytes = toBytes(content);
  const file = Deno.openSync(path, { write: true, createNew: true, mode: mode ? 0o600 : 0o666 });
  try {
    for (let done = 0; done < bytes.length;) done += file.writeSync(bytes.subarray(done));
    if (mode && !WINDOWS) {
      ifPossible(() => Deno.chownSync(path, uid ?? null, gid ?? null));
      Deno.chmodSync(path, mode & 0o7777);
    }
    if (mtime) Deno.utimeSync(path, new Date(), mtime);
    sync(file);
  } catch (error) {
    ifPossible(() => Deno.removeSync(path));
    throw error;
  } finally {
    file.close();
  }
}

/** How to replace a file. */
export interface Replacement {
  readonly runId: string;
  readonly attributes?: Attributes;
  /** Called after the slow part, just before the old content goes. It throws to keep that. */
  readonly confirm?: () => void | Promise<void>;
}

/** Replaces a file in one step that outlasts a loss of power. It never writes through a link. */
export async function replaceDurably(
  path: string,
  content: Content,
  { runId, attributes, confirm }: Replacement,
): Promise<void> {
  const unfinished = unfinishedName(path, runId);
  try {
    createDurably(unfinished, content, attributes);
    await confirm?.();
    Deno.renameSync(unfinished, path);
    syncFolder(dirname(path));
  } catch (error) {
    ifPossible(() => Deno.removeSync(unfinished));
    throw fileError("write", path, error);
  }
}
