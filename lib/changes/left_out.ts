import { basename, dirname, join, relative, resolve } from "../io/path.ts";
import { isStream, realTarget, UNFINISHED_FILE } from "../io/write.ts";

/** The files that output flags name, as the user gave them. A flag that was left out is skipped. */
export type Outputs = readonly (string | undefined)[];

const TRACE = /(^|\/)\.tevprober\/[^/]*\.trace$/;
const PROBE_FILE = /^probe-[^/]*\.json$/;
const TOOL_FOLDER =
  /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.[tn]ox|\.eggs|[^/]+\.egg-info|node_modules)\/|^(\.\.\/)*htmlcov\//;
const TOOL_FILE =
  /(^|\/)(\.coverage(\.[^/]*\d[^/]*)?|\.testmondata(-wal|-shm)?|\.DS_Store|\.tevprober\/\.gitignore)$|^coverage\.xml$/;

/** Paths that show the folder that holds them to be a Python environment. */
export const ENVIRONMENT_MARKS = ["pyvenv.cfg", "conda-meta/history"];

/** An absolute path as a path from the root, with `/` between folders. */
export function pathFromRoot(root: string, absolute: string): string {
  const path = relative(root, absolute);
  return Deno.build.os === "windows" ? path.replaceAll("\\", "/") : path;
}

/** The paths from the root that the outputs are written to, through a symbolic link or not. */
function outputPaths(root: string, outputs: Outputs): Set<string> {
  return new Set(
    outputs.flatMap((output) => {
      if (output === undefined || isStream(output) || output.startsWith("/dev/fd/")) return [];
      const path = resolve(output);
      return [join(realTarget(dirname(path)), basename(path)), realTarget(path)];
    }).map((path) => pathFromRoot(root, path)),
  );
}

/** Whether a path is that of a trace, which is never a change. */
export function isTrace(path: string): boolean {
  return path.endsWith(".trace") && TRACE.test(path);
}

/** Tells whether a path from the root is a trace or one of the named outputs. */
export function outputTest(root: string, outputs: Outputs): (path: string) => boolean {
  const named = outputPaths(root, outputs);
  return (path) => named.has(path) || isTrace(path);
}

/** Whether a path has the name kept for plans and reports, which count only when git tracks them. */
export function isProbeFile(path: string): boolean {
  return PROBE_FILE.test(path);
}

/** Whether an untracked path was left behind by a tool. A folder's path ends in `/`. */
export function isLeftover(path: string): boolean {
  return TOOL_FOLDER.test(path) || TOOL_FILE.test(path) || isProbeFile(path) ||
    UNFINISHED_FILE.test(path.slice(path.lastIndexOf("/") + 1));
}

/** Whether the shell has just made a file for this process's output, as in `plan > plan.json`. */
export async function isRedirection(path: string, size: number): Promise<boolean> {
  // node:fs is slow to load, so it is kept for the rare file that could be one.
  if (size > 0 || path.endsWith(".py")) return false;
  try {
    const { dev, ino } = Deno.lstatSync(path);
    const { fstatSync } = await import("node:fs");
    const streams = [fstatSync(1), fstatSync(2)];
    return Boolean(ino) && streams.some((stream) => stream.dev === dev && stream.ino === ino);
  } catch {
    // Then the file counts as a change, which is the safe side.
    return false;
  }
}
