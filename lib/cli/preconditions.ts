import type { NOTE_NAME } from "../guards/note.ts";
import { join } from "../io/path.ts";
import { lstatOrNull } from "../io/read.ts";

/** Throws a `precondition` error if the tree at `root` is in no state to be planned for or run. */
export type Precondition = (root: string) => void | Promise<void>;

// Spelt out again, so that a tree without a note costs one stat and loads no more code.
const NOTE: typeof NOTE_NAME = ".tevprober-mutation-in-progress.json";

async function refuseMutatedTree(root: string): Promise<void> {
  if (lstatOrNull(join(root, NOTE)) === null) return;
  const { noteRefusal } = await import("../guards/recovery.ts");
  throw await noteRefusal(root);
}

/** Checked before any command that the table marks with `usesTree` starts. */
export const PRECONDITIONS: readonly Precondition[] = [refuseMutatedTree];
