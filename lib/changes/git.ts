import { ProberError } from "../document/error.ts";
import { printable } from "../document/text.ts";
import { isNotPermitted } from "../io/failure.ts";

/** How a git command ended. Bytes that are not UTF-8 become U+FFFD. */
export interface GitResult {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

// A hook inherits these, and they would point git at another repository or change a pathspec.
const REDIRECTING =
  /^GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|(INDEX|GRAFT|SHALLOW)_FILE|\w*OBJECT_DIRECTOR\w+|NAMESPACE|PREFIX|\w+_PATHSPECS)$/;

// As the user configures them, these can hide an edit or an ambiguous name, or make git fail.
const SETTINGS = [
  "core.trustctime=true",
  "core.checkStat=default",
  "core.fsmonitor=",
  "core.untrackedCache=false",
  "core.warnAmbiguousRefs=true",
  "diff.orderFile=/dev/null",
].flatMap((setting) => ["-c", setting]);

function environment(): Record<string, string> {
  const kept = Object.entries(Deno.env.toObject()).filter(([name]) => !REDIRECTING.test(name));
  return { ...Object.fromEntries(kept), LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0" };
}

/** Runs git in a folder. Throws a `tool` error if git cannot be started. */
export async function tryGit(folder: string, ...args: string[]): Promise<GitResult> {
  try {
    const { success, stdout, stderr } = await new Deno.Command("git", {
      args: [...SETTINGS, ...args],
      cwd: folder,
      env: environment(),
      clearEnv: true,
      stdin: "null",
    }).output();
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    return { ok: success, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
  } catch (cause) {
    const remedy = isNotPermitted(cause) ? "Let Deno run git" : "Install git and put it on PATH";
    throw new ProberError(
      "tool",
      `Cannot start git: ${printable((cause as Error).message)}`,
      `${remedy}, or declare the changes with --changed-path or --changed-paths-from`,
      { cause },
    );
  }
}

/** What git complained of, on one line. */
export function complaint({ stderr }: GitResult): string {
  return printable(stderr.trim().replace(/^(fatal|error): /gm, "").replace(/\s+/g, " "));
}

/** The output of a git command that succeeded. Throws a `tool` error for one that failed. */
export function outputOf(result: GitResult): string {
  if (result.ok) return result.stdout;
  throw new ProberError(
    "tool",
    `Git cannot read the repository: ${complaint(result)}`,
    "Repair the repository until `git status` works",
  );
}

/** The records in the output of a git command that was given `-z`. */
export function recordsOf(result: GitResult): string[] {
  return outputOf(result).split("\0").slice(0, -1);
}

/** Turns paths from the repository's top into paths from the root, which lies at `prefix`. */
export function fromRoot(prefix: string, path: string): string {
  let shared = prefix;
  let up = "";
  while (!path.startsWith(shared)) {
    shared = shared.replace(/[^/]+\/$/, "");
    up += "../";
  }
  return up + path.slice(shared.length);
}
