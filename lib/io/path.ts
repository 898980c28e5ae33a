// The modules of @std/path that choose a platform read `process`, which starts Deno's Node layer and
// costs more than making a plan. So the choice is made here.

import { basename as posixBasename } from "@std/path/posix/basename";
import { dirname as posixDirname } from "@std/path/posix/dirname";
import { isAbsolute as posixIsAbsolute } from "@std/path/posix/is-absolute";
import { join as posixJoin } from "@std/path/posix/join";
import { relative as posixRelative } from "@std/path/posix/relative";
import { resolve as posixResolve } from "@std/path/posix/resolve";
import { basename as windowsBasename } from "@std/path/windows/basename";
import { dirname as windowsDirname } from "@std/path/windows/dirname";
import { isAbsolute as windowsIsAbsolute } from "@std/path/windows/is-absolute";
import { join as windowsJoin } from "@std/path/windows/join";
import { relative as windowsRelative } from "@std/path/windows/relative";
import { resolve as windowsResolve } from "@std/path/windows/resolve";

const windows = Deno.build.os === "windows";

/** A path's last part. */
export const basename: typeof posixBasename = windows ? windowsBasename : posixBasename;

/** A path without its last part. */
export const dirname: typeof posixDirname = windows ? windowsDirname : posixDirname;

/** Whether a path is absolute. */
export const isAbsolute: typeof posixIsAbsolute = windows ? windowsIsAbsolute : posixIsAbsolute;

/** Parts joined and normalised. */
export const join: typeof posixJoin = windows ? windowsJoin : posixJoin;

/** The way from one path to another. */
export const relative: typeof posixRelative = windows ? windowsRelative : posixRelative;

/** Parts joined and made absolute. */
export const resolve: typeof posixResolve = windows ? windowsResolve : posixResolve;
