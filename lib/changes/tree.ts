import { ProberError } from "../document/error.ts";
import { sortedSet } from "../document/sets.ts";
import { join } from "../io/path.ts";
import { lstatOrNull } from "../io/read.ts";
import { leavesRoot } from "./change_set.ts";
import { type Checkout, readCheckout } from "./checkout.ts";
import {
  blobId,
  type FileContent,
  forEachFile,
  type ObjectFormat,
  readContent,
  snapshotValue,
  withCrlf,
  withLf,
} from "./content.ts";
import { tryGit } from "./git.ts";
import { isRedirection, isTrace, type Outputs, outputTest } from "./left_out.ts";
import { walkFiles } from "./walk.ts";

/** A project's files at one moment. Every path is from the root; those above it start `../`. */
export interface Tree {
  readonly root: string;
  /**
   * Each tracked or unignored file's git blob id: the index's where git says that the file is clean,
   * else that of its bytes. `:executable` or `:link` may follow. A submodule that is not checked
   * out is its commit and `:submodule`.
   */
  readonly files: ReadonlyMap<string, string>;
  readonly inGit: boolean;
  /** What git knows, or the error that says why it knows nothing. */
  readonly git: GitView | ProberError;
  /** Whether a path is one of the tool's own outputs. */
  isOutput(path: string): boolean;
}

/** The part of a tree that only git can give. */
export interface GitView {
  /** Where the root lies in the repository: empty, or ending in `/`. */
  readonly prefix: string;
  /** What differs from the index, untracked files included. A submodule ends in `/`. */
  readonly edited: readonly string[];
  /** What a tree seal covers, with ids that are blind to line ends. */
  readonly sealed: ReadonlyMap<string, string>;
  /** The untracked files among those. */
  readonly untrackedCode: readonly string[];
}

interface Scan {
  readonly files: Map<string, string>;
  readonly sealed: Map<string, string>;
  readonly edited: string[];
}

/** The index's id if the file differs from it in line ends alone, else that of its LF form. */
async function portableValue(
  { bytes, mark }: FileContent,
  indexed: string | undefined,
  format: ObjectFormat,
): Promise<string> {
  const text = withLf(bytes);
  const [lf, crlf] = await Promise.all([blobId(text, format), blobId(withCrlf(text), format)]);
  return crlf + mark === indexed ? indexed : lf + mark;
}

/** Whether a file that git does not track belongs to the project. */
async function counts(path: string, content: FileContent | null): Promise<boolean> {
  return content !== null && !await isRedirection(path, content.bytes.length);
}

async function scanFiles(folder: string, checkout: Checkout, isOutput: Tree["isOutput"]) {
  const { index, dirty, unwatched, untracked, format } = checkout;
  const scan: Scan = { files: new Map(index), sealed: new Map(index), edited: [] };
  for (const path of index.keys()) {
    if (isOutput(path)) scan.files.delete(path);
    // A tracked output keeps its id from the index, as each command names different outputs.
    if (isTrace(path)) scan.sealed.delete(path);
  }
  const doubtful = [
    ...[...dirty.keys()].filter((path) => index.has(path)),
    ...unwatched,
    ...untracked,
  ];
  await forEachFile(new Set(doubtful.filter((path) => !isOutput(path))), async (path) => {
    const content = dirty.get(path) === "deleted" ? null : await readContent(join(folder, path));
    if (!index.has(path) && !await counts(join(folder, path), content)) return;
    const value = content && await snapshotValue(content, format);
    if (dirty.has(path) || value !== index.get(path)) scan.edited.push(path);
    if (!content) {
      scan.files.delete(path);
      scan.sealed.delete(path);
      return;
    }
    scan.files.set(path, value!);
    // A new module or conftest changes what runs. Other new files are mostly a job's own litter.
    if (index.has(path) || path.endsWith(".py")) {
      scan.sealed.set(path, await portableValue(content, index.get(path), format));
    }
  });
  return scan;
}

async function addRepository(
  scan: Scan,
  folder: string,
  parent: Checkout,
  path: string,
  isOutput: Tree["isOutput"],
): Promise<void> {
  const place = join(folder, path);
  const indexed = parent.submodules.get(path);
  const moved = indexed === undefined || parent.dirty.has(path);
  if (!lstatOrNull(join(place, ".git"))) {
    if (moved) scan.edited.push(`${path}/`);
    else {
      scan.files.set(path, `${indexed}:submodule`);
      scan.sealed.set(`${path}/`, indexed);
    }
    return;
  }
  const checkout = await readCheckout(place);
  if (checkout instanceof ProberError) throw checkout;
  const [inner, head, staged] = await Promise.all([
    scanCheckout(place, checkout, (inside) => isOutput(`${path}/${inside}`)),
    moved ? tryGit(place, "rev-parse", "--verify", "-q", "HEAD") : undefined,
    tryGit(place, "diff-index", "--cached", "--name-only", "-z", "--no-renames", "HEAD", "--"),
  ]);
  const edited = inner.edited.concat(staged.stdout.split("\0").slice(0, -1));
  for (const [inside, value] of inner.files) scan.files.set(`${path}/${inside}`, value);
  if (moved || edited.length > 0) scan.edited.push(`${path}/`);
  if (indexed === undefined) return;
  // Its commit and its edits, so that the seal does not depend on whether it is checked out.
  scan.sealed.set(`${path}/`, head?.stdout.trim() ?? indexed);
  const deeper = edited.filter((inside) => inside.endsWith("/"))
    .flatMap((folder) => [...inner.sealed.keys()].filter((inside) => inside.startsWith(folder)));
  for (const inside of edited.concat(deeper)) {
    if (inner.sealed.has(inside) || !inner.files.has(inside)) {
      scan.sealed.set(`${path}/${inside}`, inner.sealed.get(inside) ?? "absent");
    }
  }
}

async function scanCheckout(
  folder: string,
  checkout: Checkout,
  isOutput: Tree["isOutput"],
): Promise<Scan> {
  const scan = await scanFiles(folder, checkout, isOutput);
  await forEachFile(
    [...checkout.submodules.keys(), ...checkout.nested],
    (path) => addRepository(scan, folder, checkout, path, isOutput),
  );
  return scan;
}

/** The tree as git sees it, or the error that says why git cannot. */
export async function readGitTree(
  root: string,
  outputs: Outputs,
): Promise<Tree & { readonly git: GitView } | ProberError> {
  const checkout = await readCheckout(root);
  if (checkout instanceof ProberError) return checkout;
  const isOutput = outputTest(root, outputs);
  const { files, sealed, edited } = await scanCheckout(root, checkout, isOutput);
  const untrackedCode = checkout.untracked.filter((path) => sealed.has(path));
  const git = { prefix: checkout.prefix, edited, sealed, untrackedCode };
  return { root, files, inGit: true, git, isOutput };
}

/** Looks at the project once, through git or else by a walk. `outputs` are left out. */
export async function readTree(root: string, outputs: Outputs = []): Promise<Tree> {
  const git = await readGitTree(root, outputs);
  if (!(git instanceof ProberError)) return git;
  const isOutput = outputTest(root, outputs);
  const files = new Map<string, string>();
  await forEachFile(walkFiles(root), async (path) => {
    if (isOutput(path)) return;
    const content = await readContent(join(root, path));
    if (await counts(join(root, path), content)) {
      files.set(path, await snapshotValue(content!, "SHA-1"));
    }
  });
  return { root, files, inGit: false, git, isOutput };
}

/** Each file's git blob id, as `Tree.files` describes. */
export async function snapshotTree(
  root: string,
  outputs: Outputs = [],
): Promise<ReadonlyMap<string, string>> {
  return (await readTree(root, outputs)).files;
}

/** The project's files inside the root, sorted: those that git does not ignore, if there is git. */
export async function listFiles(root: string): Promise<string[]> {
  const tree = await readGitTree(root, []);
  const paths = tree instanceof ProberError ? walkFiles(root) : [...tree.files.keys()];
  return sortedSet(paths.filter((path) => !leavesRoot(path) && !isTrace(path)));
}
