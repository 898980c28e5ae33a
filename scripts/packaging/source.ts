import { outputOf, recordsOf, tryGit } from "../../lib/changes/git.ts";
import { ProberError } from "../../lib/document/error.ts";
import { digest, seal } from "../../lib/document/seal.ts";
import { sortedSet } from "../../lib/document/sets.ts";
import { quote, shortList } from "../../lib/document/text.ts";
import { join } from "../../lib/io/path.ts";
import type { SourceManifest } from "../../lib/receipt/schema.ts";
import { output, REPOSITORY } from "./task.ts";

/** A commit, and its tree. */
export interface Commit {
  readonly commit: string;
  readonly tree: string;
}

/** The commit that is checked out. Throws if any file differs from it, or is not in it. */
export async function cleanCommit(): Promise<Commit> {
  const flags = ["--porcelain", "-z", "--no-renames", "--untracked-files=all"];
  const dirty = recordsOf(await tryGit(REPOSITORY, "status", ...flags));
  if (dirty.length > 0) {
    const paths = shortList(dirty, (entry) => quote(entry.slice(3)));
    const message = ["The tree differs from its commit:", ...paths].join("\n  ");
    throw new ProberError("precondition", message, "Commit or remove these changes first");
  }
  const ids = outputOf(await tryGit(REPOSITORY, "rev-parse", "HEAD", "HEAD^{tree}"));
  const [commit, tree] = ids.trim().split("\n");
  return { commit: commit!, tree: tree! };
}

/** Writes a commit's files, with the line ends that were committed, into a new folder. */
export async function exportCommit({ commit }: Commit, folder: string): Promise<void> {
  Deno.mkdirSync(folder, { recursive: true });
  const git = ["git", "-c", "core.autocrlf=false", "-c", "core.eol=lf"];
  const options = { cwd: REPOSITORY, env: { GIT_INDEX_FILE: `${folder}.index` } };
  await output([...git, "read-tree", "--no-sparse-checkout", commit], options);
  await output([...git, "checkout-index", "--all", `--prefix=${folder}/`], options);
}

function filesUnder(folder: string, path: string): string[] {
  if (!Deno.statSync(join(folder, path)).isDirectory) return [path];
  return [...Deno.readDirSync(join(folder, path))]
    .flatMap(({ name }) => filesUnder(folder, `${path}/${name}`));
}

/** The files of an exported tree that its deno.json publishes. */
export async function sourceManifest(folder: string): Promise<SourceManifest> {
  const { name, version, publish } = JSON.parse(Deno.readTextFileSync(join(folder, "deno.json")));
  const paths = sortedSet(
    (publish.include as string[]).flatMap((path) => filesUnder(folder, path)),
  );
  const files = await Promise.all(paths.map(async (path) => (
    { path, sha256: await digest(Deno.readFileSync(join(folder, path))) }
  )));
  const schema = "TEVPROBER_SOURCE_MANIFEST_V1" as const;
  return await seal({ schema, name, version, files }, "manifest_hash");
}
