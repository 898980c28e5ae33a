import { entryOf } from "../document/sets.ts";
import { fileOf } from "../policy/test_ids.ts";

/** Milliseconds by test id. */
export type Durations = ReadonlyMap<string, number>;

/** What tests may not be parted from each other: a group's name by test id. */
export type Groups = Readonly<Record<string, string>>;

/** One part of a partition. */
export interface Part {
  /** Sorted. An id that two tests bear is here twice. */
  readonly testIds: string[];
  readonly estimatedMs: number;
}

/** What pytest spends on a test outside the phases that it times. */
const OVERHEAD_MS = 0.3;
/** Files stay whole if that brings the slowest part this close to the ideal. */
const WHOLE_TOLERANCE = 1.04;
/** Once a file has to be split anyway, splitting goes on until the slowest part is this close. */
const SPLIT_TOLERANCE = 1.005;
const MAX_EXCHANGES = 200;
/** Between parts of more pieces than this, placing the heaviest first leaves nothing to gain. */
const MAX_EXCHANGED_PIECES = 200;

/** The tests from `start` up to `end`, which go to one part. */
interface Piece {
  readonly start: number;
  readonly end: number;
  readonly ms: number;
}

interface Bin {
  readonly pieces: Piece[];
  ms: number;
}

/** Tests laid out in a row, with each file or group in one stretch. */
class Row {
  readonly ids: string[] = [];
  readonly files: Piece[] = [];
  /** The time of all tests before each place. */
  readonly #before = [0];
  /** Whether a cut before each place is allowed. */
  readonly #open: boolean[] = [];
  /** The longest stretch that cannot be cut. */
  heaviestMs = 0;

  constructor(ids: readonly string[], durations: Durations, groups: Groups) {
    const stretches = new Map<string, string[]>();
    for (const id of ids.toSorted()) {
      const key = Object.hasOwn(groups, id) ? `::${groups[id]}` : fileOf(id);
      entryOf(stretches, key, () => []).push(id);
    }
    const times = [...stretches.values()].map((members) => members.map((id) => durations.get(id)));
    const usual = meanOf(times.flat()) ?? 0;
    for (const [key, members] of stretches) {
      const known = times[this.files.length]!;
      const guess = meanOf(known) ?? usual;
      const start = this.ids.length;
      let uncutMs = 0;
      members.forEach((id, index) => {
        const ms = (known[index] ?? guess) + OVERHEAD_MS;
        const open = !key.startsWith("::") && id !== members[index - 1];
        uncutMs = open ? ms : uncutMs + ms;
        this.heaviestMs = Math.max(this.heaviestMs, uncutMs);
        this.#before.push(this.#before[this.ids.length]! + ms);
        this.#open.push(open);
        this.ids.push(id);
      });
      this.files.push(this.piece(start, this.ids.length));
    }
  }

  piece(start: number, end: number): Piece {
    return { start, end, ms: this.#before[end]! - this.#before[start]! };
  }

  /** A piece in two, of which the first takes as near to `ms` as can be; or nothing. */
  cut({ start, end }: Piece, ms: number): Piece[] | undefined {
    const miss = (at: number) => Math.abs(this.#before[at]! - this.#before[start]! - ms);
    let best: number | undefined;
    for (let at = start + 1; at < end; at++) {
      if (!this.#open[at]) continue;
      if (best !== undefined && miss(at) >= miss(best)) break;
      best = at;
    }
    return best === undefined ? undefined : [this.piece(start, best), this.piece(best, end)];
  }
}

function meanOf(values: readonly (number | undefined)[]): number | undefined {
  const known = values.filter((value) => value !== undefined);
  return known.length > 0 ? known.reduce((sum, value) => sum + value) / known.length : undefined;
}

const heavierFirst = (a: Piece, b: Piece) => b.ms - a.ms || a.start - b.start;
const slowest = (bins: readonly Bin[]) => bins.reduce((a, b) => b.ms > a.ms ? b : a);

function move(piece: Piece, from: Bin | undefined, to: Bin): void {
  if (from) {
    from.pieces.splice(from.pieces.indexOf(piece), 1);
    from.ms -= piece.ms;
  }
  to.pieces.push(piece);
  to.ms += piece.ms;
}

/** Makes the move or swap that most relieves the slowest bin. Says whether there was one. */
function exchange(bins: readonly Bin[]): boolean {
  const from = slowest(bins);
  let best: { to: Bin; given: Piece; taken: Piece | undefined } | undefined;
  let bestGain = from.ms * 1e-5;
  for (const to of bins) {
    const gap = from.ms - to.ms;
    if (gap / 2 <= bestGain) continue;
    for (const taken of [undefined, ...to.pieces.slice(-MAX_EXCHANGED_PIECES)]) {
      for (const given of from.pieces.slice(-MAX_EXCHANGED_PIECES)) {
        const shift = given.ms - (taken?.ms ?? 0);
        const gain = Math.min(shift, gap - shift);
        if (gain > bestGain) [best, bestGain] = [{ to, given, taken }, gain];
      }
    }
  }
  if (!best) return false;
  move(best.given, from, best.to);
  if (best.taken) move(best.taken, best.to, from);
  return true;
}

/** Gives each piece, heaviest first, to the lightest bin, and then evens the bins out. */
function pack(pieces: Piece[], count: number, goalMs: number): Bin[] {
  const bins = Array.from({ length: count }, (): Bin => ({ pieces: [], ms: 0 }));
  for (const piece of pieces.sort(heavierFirst)) {
    move(piece, undefined, bins.reduce((a, b) => b.ms < a.ms ? b : a));
  }
  for (let left = MAX_EXCHANGES; left > 0 && slowest(bins).ms > goalMs && exchange(bins);) left--;
  return bins;
}

/** The bins' pieces, with one cut in each of the slowest; nothing if the very slowest has none. */
function cutSlowest(row: Row, bins: readonly Bin[], idealMs: number): Piece[] | undefined {
  const pieces = new Set(bins.flatMap((bin) => bin.pieces));
  const over = bins.filter(({ ms }) => ms > idealMs).sort((a, b) => b.ms - a.ms);
  const cuts = over.slice(0, Math.ceil(bins.length / 8)).map((bin) =>
    bin.pieces.toSorted(heavierFirst).some((piece) => {
      const excess = bin.ms - idealMs;
      const halves = row.cut(piece, Math.min(idealMs, Math.max(piece.ms - excess, piece.ms / 2)));
      halves?.forEach((half) => pieces.add(half));
      return halves && pieces.delete(piece);
    })
  );
  return cuts[0] ? [...pieces] : undefined;
}

/**
 * Divides tests into `count` parts of about equal time, whatever order they come in. A file is
 * split only if whole files cannot be balanced. A test with no duration counts as its neighbours.
 */
export function partition(
  ids: readonly string[],
  count: number,
  durations: Durations = new Map(),
  groups: Groups = {},
): Part[] {
  const row = new Row(ids, durations, groups);
  const idealMs = Math.max(row.piece(0, ids.length).ms / count, row.heaviestMs);
  let bins = pack(row.files, count, idealMs * 1.0005);
  if (slowest(bins).ms > idealMs * WHOLE_TOLERANCE) {
    const goalMs = idealMs * SPLIT_TOLERANCE;
    for (let latest = bins, left = 100; left > 0 && slowest(bins).ms > goalMs; left--) {
      const pieces = cutSlowest(row, latest, idealMs);
      if (!pieces) break;
      latest = pack(pieces, count, goalMs);
      if (slowest(latest).ms < slowest(bins).ms) bins = latest;
    }
  }
  return bins.map(({ pieces, ms }) => ({
    testIds: pieces.sort((a, b) => a.start - b.start)
      .flatMap(({ start, end }) => row.ids.slice(start, end)).sort(),
    estimatedMs: Math.max(0, Math.round(ms)),
  }));
}
