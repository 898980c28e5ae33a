import { ProberError } from "../document/error.ts";
import { quote, shellWord } from "../document/text.ts";
import { join } from "../io/path.ts";
import { leadsToFolder } from "../io/read.ts";
import { type ChangeSet, observedChanges } from "./change_set.ts";
import { SUBMODULE_MODE } from "./checkout.ts";
import { fromRoot, outputOf, recordsOf, tryGit } from "./git.ts";
import type { Tree } from "./tree.ts";

const USUAL_BRANCHES = ["main", "master", "trunk"];

function cannotCompare(ref: string, reason: string, hint: string): ProberError {
  return new ProberError("input", `Cannot compare with ${quote(ref)}: ${reason}`, hint);
}

async function commitOf(root: string, ref: string): Promise<string | null> {
  // With ^{commit} attached, ":/text" would search for another text.
  const name = ref.startsWith(":/") ? ref : `${ref}^{commit}`;
  const { stdout, stderr } = await tryGit(root, "rev-parse", "--verify", "--end-of-options", name);
  if (/refname .* is ambiguous/.test(stderr)) {
    throw cannotCompare(
      ref,
      "more than one branch or tag has that name",
      "Give its full name, which starts with refs/heads/, refs/remotes/ or refs/tags/",
    );
  }
  return /^([0-9a-f]{40,})\n$/.exec(stdout)?.[1] ?? null;
}

async function isShallow(root: string): Promise<boolean> {
  return (await tryGit(root, "rev-parse", "--is-shallow-repository")).stdout.startsWith("true");
}

async function fetchCommand(root: string, ref: string, shallow: boolean): Promise<string> {
  const remotes = (await tryGit(root, "remote")).stdout.split("\n").filter(Boolean);
  const name = ref.replace(/^refs\/(remotes|heads)\/|[~^].*/g, "");
  const remote = remotes.find((remote) => name.startsWith(`${remote}/`));
  const words = [
    "git",
    "fetch",
    ...shallow ? ["--unshallow"] : [],
    remote ?? remotes[0] ?? "origin",
  ];
  if (remote) words.push(`+${name.slice(remote.length + 1)}:refs/remotes/${name}`);
  else if (/^[0-9a-f]{40,}$/.test(name)) words.push(name);
  else if (/^[\w./-]+$/.test(name) && !/^(HEAD|[0-9a-f]{7,})$/.test(name)) {
    const local = await tryGit(root, "rev-parse", "--verify", "-q", `refs/heads/${name}`);
    if (!local.ok) words.push(`${name}:${name}`);
  }
  return words.map(shellWord).join(" ");
}

async function unknownCommit(root: string, ref: string): Promise<ProberError> {
  if (/^0{40,}$/.test(ref)) {
    const hint = "CI gives this for a new branch; compare with the default branch, or use --full";
    return cannotCompare(ref, "it stands for no commit", hint);
  }
  const shallow = await isShallow(root);
  return cannotCompare(
    ref,
    `this ${shallow ? "shallow clone" : "repository"} has no such commit`,
    `Check the name, or fetch it with \`${await fetchCommand(root, ref, shallow)}\``,
  );
}

async function mergeBases(root: string, ref: string, commit: string, head: string) {
  if (commit === head) return [head];
  const result = await tryGit(root, "merge-base", "--all", commit, head);
  if (result.ok || result.stderr) return outputOf(result).trim().split("\n").sort();
  if (await isShallow(root)) {
    const hint = `Fetch the history with \`${await fetchCommand(root, ref, true)}\``;
    throw cannotCompare(ref, "this shallow clone has no merge base with it", hint);
  }
  const hint = "Name a commit that this branch grew from, or use --full";
  throw cannotCompare(ref, "it shares no history with HEAD", hint);
}

/** Paths from the repository's top that differ between a commit and the index. */
async function stagedSince(root: string, base: string): Promise<string[]> {
  const records = recordsOf(
    await tryGit(
      root,
      ...["diff-index", "--cached", "--raw", "-z", "--no-renames", "--no-relative"],
      ...["--ignore-submodules=none", base, "--"],
    ),
  );
  const paths: string[] = [];
  for (let index = 0; index < records.length; index += 2) {
    // The layout is ":OLD_MODE NEW_MODE ...", then the path.
    const path = records[index + 1]!;
    for (const mode of records[index]!.slice(1, 14).split(" ")) {
      if (mode !== "000000") paths.push(mode === SUBMODULE_MODE ? `${path}/` : path);
    }
  }
  return paths;
}

async function compare(root: string, ref: string) {
  const asked = commitOf(root, "HEAD");
  const [head, commit] = await Promise.all([asked, ref === "HEAD" ? asked : commitOf(root, ref)]);
  if (commit === null && (head !== null || ref !== "HEAD")) throw await unknownCommit(root, ref);
  // A criss-cross history has several merge bases, and no one of them is the right one.
  const bases = head === null ? [] : await mergeBases(root, ref, commit!, head);
  const staged = await Promise.all(bases.map((base) => stagedSince(root, base)));
  return { compared: { ref, base: bases[0] ?? null, head }, staged: staged.flat() };
}

/** Everything committed, staged, unstaged or untracked since the merge base of `ref` and HEAD. */
export async function changesSince(
  root: string,
  ref: string,
  reading: Tree | Promise<Tree>,
): Promise<ChangeSet> {
  const comparing = /^[-^]|\.\./.test(ref)
    ? Promise.reject(cannotCompare(
      ref,
      "it does not name one commit",
      "Give one branch, tag or commit, such as origin/main; the merge base is found for you",
    ))
    : compare(root, ref);
  // Both run at once, but a missing repository explains a failed comparison, so it is told first.
  comparing.catch(() => {});
  const { git, files, isOutput } = await reading;
  if (git instanceof ProberError) throw git;
  const { compared, staged } = await comparing;
  const found = [
    ...compared.base === null ? files.keys() : staged.map((path) => fromRoot(git.prefix, path)),
    ...git.edited,
  ].filter((path) => !isOutput(path));
  const linkedFolders = found.filter((path) =>
    files.get(path)?.endsWith(":link") && leadsToFolder(join(root, path))
  );
  return observedChanges([...found, ...linkedFolders.map((path) => `${path}/`)], compared);
}

/**
 * What `test` compares with when it is told nothing: the default branch, or HEAD on that branch and
 * before the first commit. Throws where no branch can be told to be the default one.
 */
export async function defaultSince(root: string): Promise<string> {
  const listing = await tryGit(
    root,
    ...["for-each-ref", "--format=%(HEAD) %(refname) %(symref)", "refs/heads", "refs/remotes"],
  );
  // The comparison itself says what is wrong with the repository.
  if (!listing.ok) return "HEAD";
  const rows = listing.stdout.split("\n").filter(Boolean).map((row) => {
    const [name, target] = row.slice(2).split(" ");
    return { current: row[0] === "*", name: name!, target };
  });
  const names = new Set(rows.map(({ name }) => name));
  const current = rows.find(({ current }) => current)?.name;
  const remoteHeads = rows.filter(({ name, target }) => target && name.endsWith("/HEAD"));
  const remoteHead = remoteHeads.find(({ name }) => name === "refs/remotes/origin/HEAD") ??
    remoteHeads[0];
  const found = remoteHead?.target ??
    USUAL_BRANCHES.flatMap((name) => [`refs/remotes/origin/${name}`, `refs/heads/${name}`])
      .find((name) => names.has(name));
  if (found) {
    return found.replace(/^refs\/remotes\/[^/]+/, "refs/heads") === current ? "HEAD" : found;
  }
  if (
    rows.length === 0 ? await commitOf(root, "HEAD") === null : rows.every((row) => row.current)
  ) {
    return "HEAD";
  }
  throw new ProberError(
    "input",
    "Cannot tell which branch is the default one",
    "Name it with --since, or let git learn it with `git remote set-head origin --auto`",
  );
}
