import { outputOf, recordsOf, tryGit } from "../../lib/changes/git.ts";
import { ProberError } from "../../lib/document/error.ts";
import { sortedSet } from "../../lib/document/sets.ts";
import { quote } from "../../lib/document/text.ts";
import { join } from "../../lib/io/path.ts";
import { readText, statOrNull } from "../../lib/io/read.ts";
import { writeAtomically } from "../../lib/io/write.ts";
import { REPOSITORY } from "./task.ts";

/** Each type of note with its heading, in the changelog's order. */
const HEADINGS = new Map([
  ["highlight", "Highlights"],
  ["security", "Security"],
  ["upgrade", "Upgrading"],
  ["behaviour", "Behaviour"],
  ["fix", "Fixes"],
  ["limitation", "Limitations"],
]);

const FOLDER = join(REPOSITORY, "changes");
const CHANGELOG = join(REPOSITORY, "CHANGELOG.md");
const TITLE = "# Changelog\n";
const NAMING = `Name it changes/<name>.<type>.md, with a type of ${
  [...HEADINGS.keys()].join(", ")
}`;
const PRODUCT = [
  "lib",
  "cli.ts",
  "mod.ts",
  "python",
  "action.yml",
  "scripts/action",
  ".pre-commit-hooks.yaml",
];
const NO_NOTE_TRAILER = "Behaviour: unchanged";

/** One entry that waits for the next release. */
export interface Note {
  readonly file: string;
  readonly type: string;
  readonly text: string;
}

async function read(file: string, what: string): Promise<string> {
  return (await readText(file, { what, maxBytes: 2 ** 24 })).replaceAll("\r\n", "\n");
}

/** The notes in changes/. Throws if one is misnamed, empty or holds a heading. */
export function readNotes(): Promise<Note[]> {
  const names = statOrNull(FOLDER) ? [...Deno.readDirSync(FOLDER)].map(({ name }) => name) : [];
  const files = sortedSet(names).filter((name) => !name.startsWith("."));
  return Promise.all(files.map(async (file) => {
    const refuse = (cause: string, hint: string) =>
      new ProberError("input", `Cannot use ${quote(`changes/${file}`)}: ${cause}`, hint);
    const type = /^[^.]+\.([^.]+)\.md$/.exec(file)?.[1] ?? "";
    if (!HEADINGS.has(type)) throw refuse("its name has no known type", NAMING);
    const text = (await read(join(FOLDER, file), "a note")).trim();
    if (text === "") throw refuse("it is empty", "Say what changes for a user");
    if (/^#+ /.test(text)) {
      throw refuse("it starts with a heading", "Write a paragraph; it becomes a list item");
    }
    return { file, type, text };
  }));
}

/** Throws if the commits since `base` change the product, add no note and do not say why not. */
export async function checkNoted(base: string): Promise<void> {
  const changed = async (...args: string[]) =>
    recordsOf(await tryGit(REPOSITORY, "diff", "--name-only", "-z", `${base}...HEAD`, ...args));
  const [first] = await changed("--", ...PRODUCT);
  if (first === undefined) return;
  if ((await changed("--diff-filter=d", "--", "changes/*.md", "CHANGELOG.md")).length > 0) return;
  const excusing = ["--invert-grep", `--grep=^${NO_NOTE_TRAILER}$`, "--no-merges", "--format=%h"];
  const [commit] = outputOf(
    await tryGit(REPOSITORY, "log", ...excusing, `${base}..HEAD`, "--", ...PRODUCT),
  )
    .split("\n");
  if (!commit) return;
  throw new ProberError(
    "precondition",
    `Commit ${commit} changes the product, and there is no note for it`,
    `Add one. ${NAMING}. If no user could tell, end the commit's message with "${NO_NOTE_TRAILER}"`,
  );
}

async function readChangelog(): Promise<string> {
  return statOrNull(CHANGELOG) ? await read(CHANGELOG, "the changelog") : TITLE;
}

/** What the changelog says of a version, if it has that section. */
export async function sectionOf(version: string): Promise<string | undefined> {
  const sections = (await readChangelog()).split(/^## /m);
  return sections.find((text) => text.startsWith(`${version}\n`))?.slice(version.length).trim();
}

/** Moves the notes into a new first section of the changelog. */
export async function assemble(version: string): Promise<void> {
  const notes = await readNotes();
  if (await sectionOf(version) !== undefined) {
    const hint = "Raise the version in deno.json and lib/version.ts first";
    throw new ProberError("precondition", `The changelog already has ${version}`, hint);
  }
  if (notes.length === 0) {
    throw new ProberError("precondition", "There are no notes", `Add one. ${NAMING}`);
  }
  const parts = [...HEADINGS].flatMap(([type, heading]) => {
    const items = notes.filter((note) => note.type === type)
      .map(({ text }) => `- ${text.replace(/\n(?=.)/g, "\n  ")}\n`);
    return items.length === 0 ? [] : [`\n### ${heading}\n\n${items.join("")}`];
  });
  const earlier = (await readChangelog()).replace(TITLE, "");
  await writeAtomically(CHANGELOG, `${TITLE}\n## ${version}\n${parts.join("")}${earlier}`);
  for (const { file } of notes) Deno.removeSync(join(FOLDER, file));
}
