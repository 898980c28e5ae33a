// The modules of @std/path read `process` to choose a platform and to find the current folder. That
// starts Deno's Node layer, which costs more than making a plan. So both are done here.

import { basename as posixBasename } from "@std/path/posix/basename";
import { dirname as posixDirname } from "@std/path/posix/dirname";
import { isAbsolute as posixIsAbsolute } from "@std/path/posix/is-absolute";
import { join as posixJoin } from "@std/path/posix/join";
import { relative as posixRelative } from "@std/path/posix/relative";
import { resolve as posixResolve } from "@std/path/posix/resolve";

const windows = Deno.build.os === "windows" ? await import("./windows_path.ts") : undefined;

/** A path's last part. */
export const basename: typeof posixBasename = windows?.basename ?? posixBasename;

/** A path without its last part. */
export const dirname: typeof posixDirname = windows?.dirname ?? posixDirname;

/** Whether a path is absolute. */
export const isAbsolute: typeof posixIsAbsolute = windows?.isAbsolute ?? posixIsAbsolute;

/** Parts joined and normalised. */
export const join: typeof posixJoin = windows?.join ?? posixJoin;

/** Parts joined and made absolute. */
export function resolve(...parts: string[]): string {
  const anchored = parts.some(isAbsolute) ? parts : [Deno.cwd(), ...parts];
  return (windows?.resolve ?? posixResolve)(...anchored);
}

/** The way from one path to another. */
export function relative(from: string, to: string): string {
  return (windows?.relative ?? posixRelative)(resolve(from), resolve(to));
}
