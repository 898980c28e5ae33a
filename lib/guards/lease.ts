import { ProberError } from "../document/error.ts";
import { digest } from "../document/seal.ts";
import { quote } from "../document/text.ts";
import { fileError } from "../io/failure.ts";
import { basename, dirname, join } from "../io/path.ts";
import { lstatOrNull } from "../io/read.ts";
import { createDurably, ifPossible, replaceDurably, syncFolder } from "./durable.ts";
import type { Mutant } from "./guard.ts";
import {
  copiesFolder,
  HEARTBEAT,
  holdsNote,
  type Note,
  notePath,
  type Placed,
  STATE_HINT,
} from "./note.ts";
import { clearNote, isPython, noteRefusal, removeMutant } from "./recovery.ts";
import { applySplice } from "./splice.ts";
import { rereadTarget, type Target } from "./target.ts";

const YEAR_SECONDS = 365 * 24 * 3600;

const noteText = (note: Note) => `${JSON.stringify(note, null, 2)}\n`;

function disturbed(what: string): ProberError {
  return new ProberError(
    "precondition",
    `${what} during the mutation run, so it was stopped`,
    "Run it again, and leave the tree alone until it ends",
  );
}

/** One run's sole right to put mutants in a tree. The note is the lock. */
export class Lease {
  readonly #note: Note;
  readonly #heartbeat: ReturnType<typeof setInterval>;
  #mutantInPlace = false;
  /**
   * Python trusts bytecode whose source has the same size and second. Each mutant gets a second
   * that no other version of the file has had or will have, so nothing else needs compiling again.
   */
  #second = Math.floor(Date.now() / 1000 - (1 + 9 * Math.random()) * YEAR_SECONDS);

  private constructor(note: Note) {
    this.#note = note;
    const touch = () => Deno.utimeSync(notePath(note.root), new Date(), new Date());
    this.#heartbeat = setInterval(() => ifPossible(touch), HEARTBEAT.intervalMs);
  }

  /** Writes the note. Throws a `precondition` error if there is one already. */
  static async take(root: string): Promise<Lease> {
    const run_id = crypto.randomUUID();
    const note: Note = {
      schema: "TEVPROBER_MUTATION_NOTE_V1",
      run_id,
      pid: Deno.pid,
      root,
      copies: join(copiesFolder(root), run_id),
      mutant: null,
    };
    try {
      createDurably(notePath(root), noteText(note));
    } catch (error) {
      if (error instanceof Deno.errors.AlreadyExists) throw await noteRefusal(root);
      throw fileError("write", notePath(root), error);
    }
    return new Lease(note);
  }

  #saveCopy({ path, bytes, hash }: Target): string {
    const { copies } = this.#note;
    const copy = join(copies, `${hash.slice(0, 16)}-${basename(path).slice(-50)}`);
    try {
      if (lstatOrNull(copy)) return copy;
      Deno.mkdirSync(copies, { recursive: true, mode: 0o700 });
      createDurably(copy, bytes);
    } catch (error) {
      const { message } = fileError("save a copy as", copy, error);
      throw new ProberError("precondition", message, STATE_HINT, { cause: error });
    }
    for (const folder of [copies, dirname(copies)]) syncFolder(folder);
    return copy;
  }

  readonly #checkNote = (): void => {
    if (!holdsNote(this.#note.root, this.#note.run_id)) throw disturbed("The note was removed");
  };

  /** Saves a copy, says so in the note, puts the mutant in place for `work`, and takes it out. */
  async withMutant<T>({ target, splice, line }: Mutant, work: () => Promise<T>): Promise<T> {
    const { root, run_id: runId } = this.#note;
    const { path, info } = target;
    const bytes = applySplice(target.bytes, splice);
    const placed: Placed = {
      path,
      line,
      copy: this.#saveCopy(target),
      original_hash: target.hash,
      mutant_hash: await digest(bytes),
      modified_ms: info.mtime?.getTime() ?? null,
      splice,
    };
    await replaceDurably(notePath(root), noteText({ ...this.#note, mutant: placed }), {
      runId,
      confirm: this.#checkNote,
    });
    await replaceDurably(join(root, path), bytes, {
      runId,
      attributes: { ...info, mtime: isPython(path) ? new Date(this.#second-- * 1000) : null },
      confirm: async () => {
        const now = await rereadTarget(root, path);
        if (now?.hash !== target.hash || now.info.mode !== info.mode) {
          throw disturbed(`${quote(path)} changed`);
        }
        this.#checkNote();
      },
    });
    this.#mutantInPlace = true;
    let stayed: boolean;
    let result: T;
    try {
      result = await work();
    } finally {
      stayed = await removeMutant(root, placed, runId, info);
      this.#mutantInPlace = false;
    }
    if (!stayed) throw disturbed(`Something else restored ${quote(path)}`);
    return result;
  }

  /** Gives the tree back. If a mutant could not be taken out, the note and the copies stay. */
  release(): void {
    clearInterval(this.#heartbeat);
    if (!this.#mutantInPlace) clearNote(this.#note.root, this.#note);
  }
}
