import { entryOf } from "../document/sets.ts";
import * as facts from "./facts.ts";
import type { Recorded } from "./format/model.ts";
import { mixNumber } from "./hash.ts";
import type { Statement } from "./python/module.ts";

/** A recorded statement, a present one, or both where they are the same statement. */
export type Pair = readonly [before: Recorded | undefined, after: Statement | undefined];

/** A hash of some statements and all that is inside them. */
export function wholeHash(statements: readonly Statement[]): number {
  let state = statements.length;
  for (const { hash, notes, body, clauses } of statements) {
    state = [hash, notes, wholeHash(body), wholeHash(clauses)].reduce(mixNumber, state);
  }
  return state >>> 0 || 1;
}

/** The places in both lists of a longest common subsequence, by Hunt and Szymanski's method. */
function commonPlaces(before: readonly number[], after: readonly number[]): [number, number][] {
  const places = new Map<number, number[]>();
  after.forEach((key, place) => entryOf(places, key, () => []).push(place));
  type Link = { readonly old: number; readonly now: number; readonly previous: Link | undefined };
  const ends: Link[] = [];
  before.forEach((key, old) => {
    const found = places.get(key) ?? [];
    for (let index = found.length - 1; index >= 0; index--) {
      const now = found[index]!;
      let low = 0;
      for (let high = ends.length; low < high;) {
        const middle = low + high >> 1;
        if (ends[middle]!.now < now) low = middle + 1;
        else high = middle;
      }
      if (ends[low]?.now !== now) ends[low] = { old, now, previous: ends[low - 1] };
    }
  });
  const common: [number, number][] = [];
  for (let link = ends.at(-1); link; link = link.previous) common.push([link.old, link.now]);
  return common.reverse();
}

/** Whether the statements between two places of a module leave a moved one's meaning alone. */
function crossesFreely(between: readonly Pair[], moved: Statement): boolean {
  const clashes = (a: Statement, b: Statement) =>
    a.uses.binds.some((name) =>
      name === "*" || b.uses.binds.includes(name) || b.uses.reads.includes(name)
    );
  return between.every(([before, after]) =>
    (!before || before.kind === "import" || before.plain) &&
    (!after || after.kind === "import" || after.kind === "def" && after.uses.calls.length === 0) &&
    (!after || after === moved || !clashes(after, moved) && !clashes(moved, after))
  );
}

/** Pairs each import or function that only moved among its like, in its old place. */
function withMoves(pairs: Pair[], old: readonly number[], now: readonly number[]): Pair[] {
  const [removed, inserted] = [new Map<number, number>(), new Map<number, number>()];
  let [from, to] = [0, 0];
  pairs.forEach(([before, after], place) => {
    if (before && !after) removed.set(old[from]!, place);
    if (after && !before) inserted.set(now[to]!, place);
    [from, to] = [from + (before ? 1 : 0), to + (after ? 1 : 0)];
  });
  const result: (Pair | undefined)[] = [...pairs];
  for (const [key, source] of removed) {
    const target = inserted.get(key);
    if (target === undefined) continue;
    const moved = pairs[target]![1]!;
    const between = pairs.slice(Math.min(source, target), Math.max(source, target) + 1);
    if (!crossesFreely(between, moved)) continue;
    [result[source], result[target]] = [[pairs[source]![0], moved], undefined];
  }
  return result.flatMap((pair) => pair ? [pair] : []);
}

/**
 * Pairs the statements of one block, then and now: definitions by name and the rest by fingerprint.
 * Where both differ, those that were removed come before those that took their place.
 */
export function align(before: readonly Recorded[], after: readonly Statement[]): Pair[] {
  const old = before.map(({ name, kind, hash }) => name ? name + kind.length * 2 ** 32 : hash);
  const now = after.map((each) =>
    each.name ? facts.attribute(each.name) + each.kind.length * 2 ** 32 : each.hash
  );
  let head = 0;
  while (head < old.length && old[head] === now[head]) head++;
  let tail = 0;
  while (
    tail < Math.min(old.length, now.length) - head && old.at(-tail - 1) === now.at(-tail - 1)
  ) tail++;
  const middle = (keys: number[]) => keys.slice(head, keys.length - tail);
  const pairs: Pair[] = [];
  let [from, to] = [0, 0];
  const match = (oldPlace: number, newPlace: number) => {
    while (from < oldPlace) pairs.push([before[from++], undefined]);
    while (to < newPlace) pairs.push([undefined, after[to++]]);
    if (from < old.length) pairs.push([before[from++], after[to++]]);
  };
  for (let place = 0; place < head; place++) match(place, place);
  for (const [a, b] of commonPlaces(middle(old), middle(now))) match(a + head, b + head);
  for (let left = tail; left >= 0; left--) match(old.length - left, now.length - left);
  return after[0]?.parent ? pairs : withMoves(pairs, old, now);
}

/** Calls `visit` with some recorded statements and all inside them, except where it returns false. */
export function walkRecorded(
  statements: readonly Recorded[],
  visit: (each: Recorded) => unknown,
): void {
  for (const statement of statements) {
    if (visit(statement) === false) continue;
    walkRecorded(statement.body, visit);
    walkRecorded(statement.clauses, visit);
  }
}
