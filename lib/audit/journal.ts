import * as v from "valibot";
import { HashSchema } from "../document/fields.ts";
import { join } from "../io/path.ts";
import { lstatOrNull } from "../io/read.ts";
import { writeAtomically } from "../io/write.ts";
import { AuditedChangeSchema, SkippedCommitSchema } from "./schema.ts";

/** Where an unfinished audit keeps its results. Files of this name are never changes. */
export const JOURNAL_PATH = "probe-audit-progress.json";

const EntrySchema = v.union([AuditedChangeSchema, SkippedCommitSchema]);
const JournalSchema = v.strictObject({
  key: HashSchema,
  entries: v.record(v.string(), EntrySchema),
});

/** What became of one fault or commit. */
export type Entry = v.InferOutput<typeof EntrySchema>;

/** The results so far, kept on disk so that an audit that was stopped can go on. */
export class Journal {
  readonly #file: string;
  readonly #key: string;
  readonly #warn: (message: string) => void;
  #entries: Record<string, Entry> = {};
  #writable = true;

  /** `key` is a hash of all that the results depend on. Those kept under another are dropped. */
  constructor(root: string, key: string, warn: (message: string) => void) {
    this.#file = join(root, JOURNAL_PATH);
    this.#key = key;
    this.#warn = warn;
    if (!lstatOrNull(this.#file)) return;
    try {
      const kept = v.parse(JournalSchema, JSON.parse(Deno.readTextFileSync(this.#file)));
      if (kept.key === key) this.#entries = kept.entries;
      else warn(`Starting afresh: ${JOURNAL_PATH} was made for other files or settings`);
    } catch {
      warn(`Starting afresh: ${JOURNAL_PATH} is damaged`);
    }
  }

  get(id: string): Entry | undefined {
    return this.#entries[id];
  }

  async add(id: string, entry: Entry): Promise<void> {
    this.#entries[id] = entry;
    if (!this.#writable) return;
    try {
      await writeAtomically(this.#file, JSON.stringify({ key: this.#key, entries: this.#entries }));
    } catch (error) {
      this.#writable = false;
      this.#warn(`${(error as Error).message}, so this audit cannot be resumed`);
    }
  }

  /** Removes the file, once the audit's own outputs are written. */
  discard(): void {
    if (this.#writable && lstatOrNull(this.#file)) Deno.removeSync(this.#file);
  }
}
