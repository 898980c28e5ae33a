import * as v from "valibot";
import { leavesRoot } from "../changes/change_set.ts";
import { pathFromRoot } from "../changes/left_out.ts";
import { ProberError } from "../document/error.ts";
import { CountSchema, HashSchema } from "../document/fields.ts";
import { quote } from "../document/text.ts";
import { fileError, isAbsent } from "../io/failure.ts";
import { isAbsolute, join } from "../io/path.ts";
import { realTarget } from "../io/write.ts";

/** The file in the root that says that a mutation run has the tree. */
export const NOTE_NAME = ".tevprober-mutation-in-progress.json";

/** A live run touches its note every `intervalMs`. One that is silent for `silenceMs` has ended. */
export const HEARTBEAT = { intervalMs: 250, silenceMs: 3000 } as const;

const PlacedSchema = v.object({
  path: v.string(),
  line: CountSchema,
  copy: v.string(),
  original_hash: HashSchema,
  mutant_hash: HashSchema,
  modified_ms: v.nullable(v.number()),
  splice: v.object({ offset: CountSchema, removed: v.string(), inserted: v.string() }),
});

const NoteSchema = v.object({
  schema: v.literal("TEVPROBER_MUTATION_NOTE_V1"),
  run_id: v.pipe(v.string(), v.uuid()),
  pid: CountSchema,
  root: v.string(),
  /** The run's own folder of saved copies, which is named after it. */
  copies: v.string(),
  /** The mutant that may be in place. */
  mutant: v.nullable(PlacedSchema),
});

/** All that is needed to take a mutant out of its file. */
export type Placed = v.InferOutput<typeof PlacedSchema>;

/** What a run leaves in the root for whoever finds it dead. */
export type Note = v.InferOutput<typeof NoteSchema>;

/** Where the note lies. */
export function notePath(root: string): string {
  return join(root, NOTE_NAME);
}

/**
 * The root's note, if it has one. It is `blank` if a run had only just made it, and so has touched
 * nothing: every later version replaces it whole.
 */
export function readNote(root: string): Note | "blank" | "damaged" | undefined {
  try {
    const text = Deno.readTextFileSync(notePath(root));
    return text === "" ? "blank" : v.parse(NoteSchema, JSON.parse(text));
  } catch (error) {
    if (error instanceof SyntaxError || v.isValiError(error)) return "damaged";
    if (isAbsent(error)) return undefined;
    throw fileError("read", notePath(root), error);
  }
}

/** Whether the root's note is that of this run. */
export function holdsNote(root: string, runId: string): boolean {
  const note = readNote(root);
  return typeof note === "object" && note.run_id === runId;
}

function stateFolder(): string | undefined {
  const under = (variable: string, ...names: string[]) => {
    const folder = Deno.env.get(variable);
    return folder && isAbsolute(folder) ? join(folder, ...names) : undefined;
  };
  return under("XDG_STATE_HOME") ??
    (Deno.build.os === "windows" ? under("LOCALAPPDATA") : under("HOME", ".local", "state"));
}

/** The remedy when copies cannot be saved. */
export const STATE_HINT =
  "Set XDG_STATE_HOME to a folder outside the project that can be written and outlasts a reboot";

/** The folder that holds each run's saved copies: outside the root, and not a temporary one. */
export function copiesFolder(root: string): string {
  const state = stateFolder();
  const folder = state && realTarget(join(state, "tevprober", "mutations"));
  if (folder && leavesRoot(pathFromRoot(root, folder))) return folder;
  const cause = folder ? `${quote(folder)} lies inside the root` : "there is no home folder";
  throw new ProberError("precondition", `Cannot save copies of the files: ${cause}`, STATE_HINT);
}
