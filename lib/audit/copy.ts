import { leavesRoot } from "../changes/change_set.ts";
import { complaint, tryGit } from "../changes/git.ts";
import { isTrace, pathFromRoot } from "../changes/left_out.ts";
import type { Tree } from "../changes/tree.ts";
import { walkFiles } from "../changes/walk.ts";
import { ProberError } from "../document/error.ts";
import { sortedSet } from "../document/sets.ts";
import { fileError } from "../io/failure.ts";
import { basename, dirname, isAbsolute, join, relative, resolve } from "../io/path.ts";
import { leadsToFolder, lstatOrNull } from "../io/read.ts";
import { stamp } from "./planting.ts";

/** The user's hooks and signing key have no business in a copy. */
const GIT_SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.safecrlf=false",
  "commit.gpgsign=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "submodule.recurse=false",
  "user.name=TEVProber",
  "user.email=audit@example.invalid",
].flatMap((setting) => ["-c", setting]);

const SPACE_HINT = "Free some space, or set TMPDIR to a folder on another disk";

/** A project copied to a temporary folder, as a git repository that only reads the original's. */
export class ProjectCopy {
  /** A folder beside the copy, for files that are no part of it. */
  readonly folder: string;
  /** The project's root in the copy. */
  readonly root: string;
  /** The project's files that git does not ignore, from the root. */
  readonly paths: readonly string[];
  readonly #tree: Tree;
  readonly #originalTop: string;
  readonly #top: string;

  /** Does `work` in a copy of the tree as it is now, and removes the copy afterwards. */
  static async with<Result>(tree: Tree, work: (copy: ProjectCopy) => Promise<Result>) {
    const paths = sortedSet([...tree.files.keys(), ...walkFiles(tree.root)])
      .filter((path) => !isTrace(path) && !tree.isOutput(path));
    const copy = new ProjectCopy(tree);
    try {
      await copy.#fill(paths);
      return await work(copy);
    } finally {
      // A folder that will not go away must not cost the results.
      await Deno.remove(copy.folder, { recursive: true }).catch(() => {});
    }
  }

  private constructor(tree: Tree) {
    const prefix = tree.git instanceof ProberError ? "" : tree.git.prefix;
    try {
      this.folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "tevprober-audit-" }));
    } catch (error) {
      throw fileError("make a temporary copy of", tree.root, error, SPACE_HINT);
    }
    this.#tree = tree;
    this.#originalTop = resolve(tree.root, prefix.replace(/[^/]+/g, "..") || ".");
    this.#top = join(this.folder, "copy", basename(this.#originalTop));
    this.root = resolve(this.#top, prefix || ".");
    this.paths = sortedSet(tree.files.keys()).filter((path) => !leavesRoot(path));
  }

  /** The root of the user's own project. */
  get original(): string {
    return this.#tree.root;
  }

  /** Whether an absolute path lies in the copy. */
  holds(path: string): boolean {
    return !leavesRoot(pathFromRoot(this.#top, path));
  }

  /** What was copied from an absolute path of the user's repository, if anything was. */
  twinOf(path: string): string | undefined {
    const inside = pathFromRoot(this.#originalTop, path);
    if (leavesRoot(inside) || this.holds(path)) return undefined;
    const twin = resolve(this.#top, inside || ".");
    return lstatOrNull(twin) ? twin : undefined;
  }

  /** Runs git at the top of the copy, and gives its output. */
  async git(...args: string[]): Promise<string> {
    const result = await tryGit(this.#top, ...GIT_SETTINGS, ...args);
    if (result.ok) return result.stdout;
    const message = `Git failed in the audit's copy of the project: ${complaint(result)}`;
    throw new ProberError("tool", message, "Check the free space, and that `git status` works");
  }

  /** Undoes whatever tests did to files that git does not ignore, and moves to a commit. */
  async reset(commit = "HEAD"): Promise<void> {
    const listing = await this.git("diff", "--name-only", "--no-renames", "-z", commit, "--");
    if (listing !== "" || commit !== "HEAD") {
      // This keeps git from writing again the files that differ only in their times.
      await this.git("update-index", "-q", "--refresh");
      await this.git("checkout", "--quiet", "--force", "--detach", commit, "--");
    }
    await this.git("clean", "--quiet", "--force", "-d");
    for (const path of listing.split("\0").slice(0, -1)) {
      if (lstatOrNull(join(this.#top, path))?.isFile) stamp(join(this.#top, path));
    }
  }

  async #fill(paths: readonly string[]): Promise<void> {
    Deno.mkdirSync(this.#top, { recursive: true });
    if (this.#tree.inGit) {
      const options = ["--quiet", "--shared", "--no-checkout", "--origin=origin"];
      await this.git("clone", ...options, "--", this.#originalTop, ".");
      await this.git("remote", "remove", "origin");
    } else await this.git("init", "--quiet");
    Deno.mkdirSync(this.root, { recursive: true });
    const copied = paths.filter((path) => this.#copyFile(path));
    // What the user's git ignores by a setting of its own must be ignored here too.
    const isListed = (path: string) => this.#tree.files.has(path);
    const fromTop = (path: string) => pathFromRoot(this.#top, join(this.root, path));
    const ignored = copied.filter((path) => !isListed(path))
      .map((path) => `/${fromTop(path).replace(/[\\*?[\] ]/g, "\\$&").replace(/[\r\n]/g, "?")}`);
    Deno.mkdirSync(join(this.#top, ".git", "info"), { recursive: true });
    const exclude = ["__pycache__/", ".venv/", ...ignored, ""].join("\n");
    Deno.writeTextFileSync(join(this.#top, ".git", "info", "exclude"), exclude);
    const list = join(this.folder, "paths");
    Deno.writeTextFileSync(list, copied.filter(isListed).map(fromTop).join("\0"));
    const listed = [`--pathspec-from-file=${list}`, "--pathspec-file-nul"];
    await this.git("--literal-pathspecs", "add", "--force", ...listed);
    await this.git("commit", "--quiet", "--allow-empty", "--message", "The audited tree");
  }

  /** Copies a file or a link. A link into the repository leads into the copy instead. */
  #copyFile(path: string): boolean {
    const [from, to] = [join(this.original, path), join(this.root, path)];
    const info = lstatOrNull(from);
    if (!info?.isFile && !info?.isSymlink) return false;
    try {
      Deno.mkdirSync(dirname(to), { recursive: true });
      if (info.isFile) {
        Deno.copyFileSync(from, to);
        if (Deno.build.os !== "windows") Deno.chmodSync(to, info.mode! & 0o777 | 0o200);
        return true;
      }
      const spelled = Deno.readLinkSync(from);
      const target = resolve(dirname(from), spelled);
      const isInside = !leavesRoot(pathFromRoot(this.#originalTop, target));
      const inner = isAbsolute(spelled) ? relative(dirname(from), target) || "." : spelled;
      const type = leadsToFolder(from) ? "dir" : "file";
      Deno.symlinkSync(isInside ? inner : target, to, { type });
      return true;
    } catch (error) {
      throw fileError("copy", from, error, SPACE_HINT);
    }
  }
}
