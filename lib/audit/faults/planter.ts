import { entryOf } from "../../document/sets.ts";
import type { Parse } from "../../trace/python/syntax.ts";
import { dataEdits } from "./data_edits.ts";
import { applyEdit, type Edit, type Fault, type Place, PLACES } from "./fault.ts";
import { pythonEdits } from "./python_edits.ts";
import { Random } from "./random.ts";

/** A file in which faults may be planted. */
export interface Target {
  readonly path: string;
  readonly isCode: boolean;
  /** Its chance of being chosen, against the others'. */
  readonly weight: number;
}

/** At the top of a module these mostly break its import, which any selection notices. */
const BLUNT_KINDS = ["deleted statement", "renamed member", "import"];

/** The faults that are left for one place. */
interface Stream {
  readonly random: Random;
  readonly targets: Target[];
  /** Each file's edits, grouped by kind so that the rare kinds get their turn. */
  readonly edits: Map<string, Edit[][]>;
}

/** Chooses faults from the files' text and a seed alone. None repeats, and each one parses. */
export class Planter {
  readonly #streams = new Map<Place, Stream>();
  readonly #read: (path: string) => string | undefined;
  readonly #parse: Parse;
  #turn = 0;

  /** `read` gives a file's original text, or nothing if it is not text. */
  constructor(
    targets: readonly Target[],
    seed: number,
    read: (path: string) => string | undefined,
    parse: Parse,
  ) {
    this.#read = read;
    this.#parse = parse;
    for (const place of PLACES) {
      this.#streams.set(place, {
        random: new Random(seed, place),
        targets: targets.filter(({ isCode }) => isCode === (place !== "data")),
        edits: new Map(),
      });
    }
  }

  /** The next fault, with the places taking turns, until none has any left. */
  next(): Fault | undefined {
    for (let tried = 0; tried < PLACES.length; tried++) {
      const fault = this.nextIn(PLACES[this.#turn++ % PLACES.length]!);
      if (fault) return fault;
    }
  }

  /** The next fault of one place. It does not depend on what was asked of the other places. */
  nextIn(place: Place): Fault | undefined {
    const { random, targets, edits } = this.#streams.get(place)!;
    const weigh = ([edit]: Edit[]) =>
      place === "module" && BLUNT_KINDS.includes(edit!.kind) ? 1 : 3;
    for (let target; (target = random.pick(targets, ({ weight }) => weight));) {
      const { path } = target;
      const source = this.#read(path) ?? "";
      const kinds = entryOf(edits, path, () => this.#editsByKind(source, place));
      const ofKind = random.pick(kinds, weigh);
      if (!ofKind) {
        targets.splice(targets.indexOf(target), 1);
        continue;
      }
      const edit = random.take(ofKind)!;
      if (ofKind.length === 0) kinds.splice(kinds.indexOf(ofKind), 1);
      if (place === "data" || typeof this.#parse(applyEdit(source, edit)) !== "number") {
        return { path, place, ...edit };
      }
    }
  }

  #editsByKind(source: string, place: Place): Edit[][] {
    const groups = new Map<string, Edit[]>();
    for (const edit of this.#editsIn(source, place)) {
      entryOf(groups, edit.kind, () => []).push(edit);
    }
    return [...groups.values()];
  }

  #editsIn(source: string, place: Place): Edit[] {
    if (place === "data") return dataEdits(source);
    const module = this.#parse(source);
    return typeof module === "number" ? [] : pythonEdits(module, source)[place];
  }
}
