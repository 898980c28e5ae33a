import { ProberError } from "../document/error.ts";
import { excerpt } from "../document/faults.ts";
import { digest } from "../document/seal.ts";
import { printable, quote, shellWord } from "../document/text.ts";
import { basename, join } from "../io/path.ts";
import { lstatOrNull } from "../io/read.ts";
import {
  type Attributes,
  ifPossible,
  removeFile,
  replaceDurably,
  unfinishedName,
} from "./durable.ts";
import {
  copiesFolder,
  HEARTBEAT,
  holdsNote,
  type Note,
  NOTE_NAME,
  notePath,
  type Placed,
  readNote,
} from "./note.ts";
import { applySplice, reversed } from "./splice.ts";
import { rereadTarget } from "./target.ts";

const WINDOWS = Deno.build.os === "windows";

/** A command on a line of its own, for a POSIX shell or PowerShell. */
function commandLine(program: string, ...paths: string[]): string {
  const word = (path: string) => WINDOWS ? `'${path.replaceAll("'", "''")}'` : shellWord(path);
  return `\n  ${printable([program, ...paths.map(word)].join(" "))}`;
}

function editedSince(root: string, { path, line, copy, splice }: Placed): ProberError {
  return new ProberError(
    "precondition",
    `${quote(path)} has changed since a mutant was put in it, so it is left as it is. On line ` +
      `${line}, the mutant had ${excerpt(splice.inserted)} in place of ${excerpt(splice.removed)}`,
    "Compare the file with its saved copy, undo the mutant if it is still there, and remove the " +
      "note:" + commandLine(WINDOWS ? "fc.exe" : "diff", copy, join(root, path)) +
      commandLine("rm", notePath(root)),
  );
}

function damagedNote(root: string): ProberError {
  return new ProberError(
    "precondition",
    `Cannot read ${quote(NOTE_NAME)}, so a mutant may be in any file`,
    `Compare your files with the copies in ${quote(copiesFolder(root))}, then remove the note:` +
      commandLine("rm", notePath(root)),
  );
}

/** Why nothing may use a tree that has a note, with the commands that set it right. */
export async function noteRefusal(root: string): Promise<ProberError> {
  const note = readNote(root);
  if (note === "damaged") return damagedNote(root);
  const { mutant = null, pid = undefined } = typeof note === "object" ? note : {};
  const hash = mutant && (await rereadTarget(root, mutant.path))?.hash;
  if (mutant && hash !== mutant.original_hash && hash !== mutant.mutant_hash) {
    return editedSince(root, mutant);
  }
  const inPlace = hash === mutant?.mutant_hash ? mutant : null;
  return new ProberError(
    "precondition",
    `A mutation run${pid ? ` (process ${pid})` : ""} is under way or was killed, as ` +
      `${quote(NOTE_NAME)} shows. ` +
      (inPlace
        ? `Line ${inPlace.line} of ${quote(inPlace.path)} holds a mutant`
        : "No file holds a mutant now"),
    "Wait for it to end. If it is gone, restore the tree:" +
      commandLine("tevprober mutate --restore --root", root) + "\nor, by hand:" +
      (inPlace ? commandLine("cp", inPlace.copy, join(root, inPlace.path)) : "") +
      commandLine("rm", notePath(root)),
  );
}

/** Whether Python caches a file's bytecode by its size and the second of its last change. */
export function isPython(path: string): boolean {
  return /\.pyw?$/.test(path);
}

/**
 * Takes a mutant out of its file and checks the result, and says whether it was in. Throws a
 * `precondition` error, and writes nothing, if the file holds anything but the mutant or the
 * original. Without `attributes`, the file keeps those that it has.
 */
export async function removeMutant(
  root: string,
  placed: Placed,
  runId: string,
  attributes?: Attributes,
): Promise<boolean> {
  const { path, original_hash, mutant_hash, modified_ms } = placed;
  const found = await rereadTarget(root, path);
  if (found?.hash === original_hash) return false;
  if (found?.hash !== mutant_hash) throw editedSince(root, placed);
  // Undoing the splice needs no saved copy, so it also works on another machine.
  const original = applySplice(found.bytes, reversed(placed.splice));
  if (await digest(original) !== original_hash) throw damagedNote(root);
  const wanted = attributes ?? found.info;
  // Python's caches are valid again at the old time. A build tool must see a new one.
  const mtime = isPython(path) && modified_ms !== null ? new Date(modified_ms) : null;
  await replaceDurably(join(root, path), original, {
    runId,
    attributes: { ...wanted, mtime },
    async confirm() {
      if ((await rereadTarget(root, path))?.hash !== mutant_hash) throw editedSince(root, placed);
    },
  });
  const restored = await rereadTarget(root, path);
  if (restored?.hash !== original_hash || !WINDOWS && restored.info.mode !== wanted.mode) {
    throw editedSince(root, placed);
  }
  return true;
}

/** Removes a run's note and, after it, the copies. Every file must have been restored. */
export function clearNote(root: string, note: Note): void {
  removeFile(unfinishedName(notePath(root), note.run_id));
  if (holdsNote(root, note.run_id)) removeFile(notePath(root));
  // In a duplicate of the tree, the copies are still needed by the first.
  if (note.root !== root || basename(note.copies) !== note.run_id) return;
  ifPossible(() => Deno.removeSync(note.copies, { recursive: true }));
}

/** Watches the note until its run touches it or has been silent for too long. */
async function isAlive(root: string): Promise<boolean> {
  const touchedAt = () => lstatOrNull(notePath(root))?.mtime?.getTime();
  const first = touchedAt();
  const deadline = Math.min(first ?? 0, Date.now()) + HEARTBEAT.silenceMs;
  while (Date.now() < deadline) {
    await new Promise((resolve) => setTimeout(resolve, HEARTBEAT.intervalMs / 2));
    const latest = touchedAt();
    if (latest !== first) return latest !== undefined;
  }
  return false;
}

/** What {@link restoreTree} found: a file that it restored, only a note, or not even that. */
export type Restored = { readonly path: string } | "note" | "nothing";

/** Undoes what a killed run left. Throws a `precondition` error rather than overwrite an edit. */
export async function restoreTree(root: string): Promise<Restored> {
  if (await isAlive(root)) {
    throw new ProberError(
      "precondition",
      "Cannot restore the tree: the mutation run is still under way",
      "Wait for it, or stop it with Ctrl-C. Either way it restores its files itself",
    );
  }
  const note = readNote(root);
  if (note === undefined) return "nothing";
  if (note === "damaged") throw damagedNote(root);
  if (note === "blank") {
    removeFile(notePath(root));
    return "note";
  }
  const { mutant } = note;
  const wasInPlace = mutant && await removeMutant(root, mutant, crypto.randomUUID());
  if (mutant) removeFile(unfinishedName(join(root, mutant.path), note.run_id));
  clearNote(root, note);
  return wasInPlace ? { path: mutant.path } : "note";
}
