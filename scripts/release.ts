// Checks that a tag may be released, and gathers its files into dist/release. It uploads nothing.
import { tryParse } from "@std/semver";
import { outputOf, tryGit } from "../lib/changes/git.ts";
import { openDocument } from "../lib/cli/document_kinds.ts";
import { checkArtifact } from "../lib/cli/verification.ts";
import { ProberError } from "../lib/document/error.ts";
import { parseSealed } from "../lib/document/parse.ts";
import { plural, quote } from "../lib/document/text.ts";
import { join } from "../lib/io/path.ts";
import { statOrNull } from "../lib/io/read.ts";
import { say } from "../lib/io/terminal.ts";
import { writeAtomically } from "../lib/io/write.ts";
import { ReceiptSchema } from "../lib/receipt/schema.ts";
import { VERSION } from "../lib/version.ts";
import { LICENSES } from "./packaging/bundle.ts";
import { readNotes, sectionOf } from "./packaging/changelog.ts";
import { deliverWithSums, PROOFS } from "./packaging/executable.ts";
import { cleanCommit } from "./packaging/source.ts";
import { REPOSITORY, task } from "./packaging/task.ts";

const DIST = join(REPOSITORY, "dist");
const RELEASE = join(DIST, "release");

function refusal(cause: string, hint: string): ProberError {
  return new ProberError("precondition", `Cannot release: ${cause}`, hint);
}

async function hasRef(...args: string[]): Promise<boolean> {
  return outputOf(await tryGit(REPOSITORY, "for-each-ref", ...args)) !== "";
}

/** The commit to release. Throws unless the package declares the tag, and the tag is on HEAD. */
async function checkTag(tag: string): Promise<string> {
  const { version } = JSON.parse(Deno.readTextFileSync(join(REPOSITORY, "deno.json")));
  if (tag !== `v${version}` || version !== VERSION) {
    throw refusal(
      `the tag is ${quote(tag)}, deno.json declares ${version} and lib/version.ts ${VERSION}`,
      "Commit one version in both files, and tag that commit with v and the version",
    );
  }
  const { commit } = await cleanCommit();
  const tagged = await tryGit(REPOSITORY, "rev-parse", "--verify", `refs/tags/${tag}^{commit}`);
  if (tagged.stdout.trim() === commit) return commit;
  throw refusal(`${tag} is not a tag on this commit`, "Check out the tag. A tag is never moved");
}

/** Throws unless a minor version follows its candidate, and a patch is on its release branch. */
async function checkLine(): Promise<void> {
  const parsed = tryParse(VERSION);
  if (!parsed) {
    throw refusal(`${quote(VERSION)} is not a semantic version`, "Write x.y.z or x.y.z-rc.n");
  }
  const { major, minor, patch, prerelease = [] } = parsed;
  if (patch > 0) {
    const branch = `release/${major}.${minor}`;
    if (await hasRef("--contains=HEAD", `refs/heads/${branch}`, `refs/remotes/*/${branch}`)) return;
    throw refusal(`this patch is not on ${branch}`, "Commit patches to that branch");
  }
  if (prerelease.length > 0 || await hasRef("--merged=HEAD", `refs/tags/v${VERSION}-rc.*`)) return;
  throw refusal(`${VERSION} has had no candidate`, `Release ${VERSION}-rc.1 first`);
}

async function releaseNotes(): Promise<string> {
  const section = await sectionOf(VERSION);
  if (section !== undefined && (await readNotes()).length === 0) return section;
  throw refusal(
    `CHANGELOG.md does not hold all the notes for ${VERSION}`,
    "Run `deno task changes --assemble`, and commit the result before tagging",
  );
}

/** The files to publish from a folder that `deno task receipt` wrote, by their public names. */
async function vouchedFiles(folder: string, commit: string): Promise<Record<string, string>> {
  const file = join(folder, PROOFS.receipt);
  const text = Deno.readTextFileSync(file);
  const receipt = await parseSealed(ReceiptSchema, "receipt_hash", text, file);
  const { artifact, target, toolchain } = receipt;
  const again = "Run `deno task receipt` on the tag, with the default compiler";
  if (receipt.source_commit !== commit) {
    throw refusal(`${quote(file)} is for another commit`, again);
  }
  if (!receipt.distributable) {
    throw refusal(`${quote(file)} is for a build on Deno ${toolchain.runtime}`, again);
  }
  await checkArtifact([await openDocument(text, file)], join(folder, artifact.name));
  const shared = [PROOFS.manifest, LICENSES, "LICENSE", "NOTICE"];
  return {
    [artifact.name.replace("tevprober", `tevprober-${target}`)]: join(folder, artifact.name),
    [`receipt-${target}.json`]: file,
    ...Object.fromEntries(shared.map((name) => [name, join(folder, name)])),
  };
}

async function gather(commit: string): Promise<Record<string, string>> {
  const names = statOrNull(DIST) ? [...Deno.readDirSync(DIST)].map(({ name }) => name) : [];
  const folders = [DIST, ...names.map((name) => join(DIST, name))]
    .filter((folder) => statOrNull(join(folder, PROOFS.receipt)));
  if (folders.length === 0) throw refusal("dist/ holds no receipt", "Run `deno task receipt`");
  const files: Record<string, string> = {};
  for (const folder of folders) Object.assign(files, await vouchedFiles(folder, commit));
  const wheel = `tevprober-${VERSION.replace("-rc.", "rc")}-py3-none-any.whl`;
  if (!names.includes(wheel)) {
    throw refusal(`dist/ does not hold ${wheel}`, "Run `deno task wheel`");
  }
  return { ...files, [wheel]: join(DIST, wheel) };
}

await task("deno task release TAG [--check]", async ({ operands: [tag], switches }) => {
  const commit = await checkTag(tag!);
  await checkLine();
  const notes = await releaseNotes();
  if (switches.check) return say(`${tag} may be released`);
  const files = await gather(commit);
  if (statOrNull(RELEASE)) Deno.removeSync(RELEASE, { recursive: true });
  await deliverWithSums(files, RELEASE);
  await writeAtomically(join(DIST, "release-notes.md"), `${notes}\n`);
  say(`Gathered ${plural(Object.keys(files).length, "file")} for ${tag} in ${quote(RELEASE)}`);
});
