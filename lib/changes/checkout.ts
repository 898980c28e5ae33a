import { ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";
import { join } from "../io/path.ts";
import { lstatOrNull } from "../io/read.ts";
import { leavesRoot } from "./change_set.ts";
import type { ObjectFormat } from "./content.ts";
import { complaint, fromRoot, outputOf, recordsOf, tryGit } from "./git.ts";
import { ENVIRONMENT_MARKS, isLeftover } from "./left_out.ts";

/** What git says of one repository's work tree. Every path is from the folder that was asked. */
export interface Checkout {
  /** Where that folder lies in the repository: empty, or ending in `/`. */
  readonly prefix: string;
  readonly format: ObjectFormat;
  /** Each tracked file's value in the index, as a snapshot writes it. */
  readonly index: ReadonlyMap<string, string>;
  /** Each submodule's commit in the index. */
  readonly submodules: ReadonlyMap<string, string>;
  /** Tracked files and submodules that differ from the index, and whether each is gone. */
  readonly dirty: ReadonlyMap<string, "edited" | "deleted">;
  /** Tracked files that git was told not to look at, so that only their bytes can tell. */
  readonly unwatched: readonly string[];
  /** Files that are neither tracked, ignored nor left by a tool. */
  readonly untracked: readonly string[];
  /** Untracked repositories inside this one. */
  readonly nested: readonly string[];
}

/** The mode that git gives a submodule. */
export const SUBMODULE_MODE = "160000";

const MARKS: Readonly<Record<string, string>> = { "100755": ":executable", "120000": ":link" };

function noRepository(folder: string, reason: string, remedy: string): ProberError {
  return new ProberError(
    "tool",
    `Cannot ask git about ${quote(folder)}: ${reason}`,
    `${remedy}, or declare the changes with --changed-path or --changed-paths-from`,
  );
}

function withoutEnvironments(untracked: string[], index: ReadonlyMap<string, string>): string[] {
  const environments = untracked.flatMap((path) =>
    ENVIRONMENT_MARKS.filter((mark) => path.endsWith(`/${mark}`))
      .map((mark) => path.slice(0, -mark.length))
  ).filter((folder) =>
    // `python -m venv src` does not make the project's own code an environment.
    !folder.endsWith("../") && ![...index.keys()].some((path) => path.startsWith(folder))
  );
  return untracked.filter((path) => !environments.some((folder) => path.startsWith(folder)));
}

/** Of the files marked skip-worktree, those that a sparse checkout has not simply left out. */
async function withoutSparse(folder: string, skipped: string[]): Promise<string[]> {
  if (skipped.length === 0) return [];
  const { stdout } = await tryGit(folder, "config", "--bool", "core.sparseCheckout");
  if (stdout.trim() !== "true") return skipped;
  return skipped.filter((path) => lstatOrNull(join(folder, path)));
}

function parseIndex(prefix: string, records: readonly string[]) {
  const index = new Map<string, string>();
  const submodules = new Map<string, string>();
  const assumed: string[] = [];
  const skipped: string[] = [];
  for (const record of records) {
    // The layout is "H 100644 ID 0\tPATH".
    const tab = record.indexOf("\t");
    const [tag, mode, id] = [record[0]!, record.slice(2, 8), record.slice(9, tab - 2)];
    const path = fromRoot(prefix, record.slice(tab + 1));
    if (mode === SUBMODULE_MODE) {
      submodules.set(path, id);
      continue;
    }
    index.set(path, id + (MARKS[mode] ?? ""));
    if (tag === "S" || tag === "s") skipped.push(path);
    else if (tag >= "a") assumed.push(path);
  }
  return { index, submodules, assumed, skipped };
}

function parseStatus(prefix: string, records: readonly string[]) {
  const dirty = new Map<string, "edited" | "deleted">();
  const others: string[] = [];
  for (const record of records) {
    const path = fromRoot(prefix, record.slice(3));
    if (record[1] === "?") others.push(path);
    // In a conflict, "D" says what one side did, and the file may well be on disk.
    else if (record[1] === "D" && record[0] !== "U") dirty.set(path, "deleted");
    else if (record[1] !== " ") dirty.set(path, "edited");
  }
  return { dirty, others };
}

/** Starts git's three commands at once. The slowest is left running while the index is parsed. */
async function ask(folder: string) {
  // Unlike `git diff`, this never rewrites the index. Submodules are asked one by one.
  const status = tryGit(
    folder,
    ...["status", "--porcelain=v1", "-z", "--untracked-files=all", "--no-renames"],
    "--ignore-submodules=dirty",
  );
  status.catch(() => {});
  const [place, listing] = await Promise.all([
    tryGit(folder, "rev-parse", "--is-inside-work-tree", "--show-object-format", "--show-prefix"),
    tryGit(folder, "ls-files", "-z", "--stage", "-v", "--full-name", ":/"),
  ]);
  return { place, listing, status };
}

/**
 * Asks git about the repository that holds `folder`. Where git cannot be started or knows no such
 * repository, returns the error that says so, since most callers can do without.
 */
export async function readCheckout(folder: string): Promise<Checkout | ProberError> {
  if (Deno.permissions.querySync({ name: "run", command: "git" }).state !== "granted") {
    return noRepository(folder, "Deno may not run git", "Add git to --allow-run");
  }
  const answers = await ask(folder).catch((error: ProberError) => error);
  if (answers instanceof ProberError) return answers;
  if (!answers.place.stdout.startsWith("true\n")) {
    await answers.status;
    const reason = complaint(answers.place) || "it is not in a work tree";
    return noRepository(folder, reason, "Work in a checkout where `git status` works");
  }
  const [, format, ...lines] = outputOf(answers.place).slice(0, -1).split("\n");
  const prefix = lines.join("\n");
  const { index, submodules, assumed, skipped } = parseIndex(prefix, recordsOf(answers.listing));
  const { dirty, others } = parseStatus(prefix, recordsOf(await answers.status));
  if (prefix && [...index.keys(), ...others].every(leavesRoot)) {
    // Git would call such a project unchanged for ever.
    const reason = "the repository around it ignores all of its files";
    return noRepository(folder, reason, "Run `git init` in the project");
  }
  const kept = withoutEnvironments(others, index).filter((path) => !isLeftover(path));
  return {
    prefix,
    format: format === "sha256" ? "SHA-256" : "SHA-1",
    index,
    submodules,
    dirty,
    unwatched: assumed.concat(await withoutSparse(folder, skipped)),
    untracked: kept.filter((path) => !path.endsWith("/")),
    nested: kept.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1)),
  };
}
