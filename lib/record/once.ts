import { entryOf } from "../document/sets.ts";
import type { Atom } from "./ledger.ts";
import type { Pass } from "./pass.ts";
import type { Visit } from "./replay.ts";

/** The atoms of each test and fixture in a pass, by name. */
function byName({ processes }: Pass): Map<string, Visit[]> {
  const found = new Map<string, Visit[]>();
  for (const visit of processes.flat()) {
    entryOf(found, `${visit.draft.kind} ${visit.name}`, () => []).push(visit);
  }
  return found;
}

/** The atoms that some test or fixture has in one pass only, and that no store accounts for. */
export function suspects(
  first: Pass,
  second: Pass,
  atomCount: number,
): Set<Atom> {
  const stored = new Uint8Array(atomCount);
  for (const store of second.stores) {
    for (const atom of store.draft.atoms) stored[atom] = 1;
  }
  const [inFirst, inSecond] = [new Uint32Array(atomCount), new Uint32Array(atomCount)];
  const found = new Set<Atom>();
  const later = byName(second);
  let stamp = 0;
  for (const [name, before] of byName(first)) {
    const after = later.get(name);
    if (!after) continue;
    stamp++;
    for (const { draft } of before) for (const atom of draft.atoms) inFirst[atom] = stamp;
    for (const { draft, stores } of after) {
      for (const store of stores) {
        for (const atom of store.draft.atoms) inFirst[atom] = stamp;
      }
      for (const atom of draft.atoms) {
        inSecond[atom] = stamp;
        if (inFirst[atom] !== stamp) found.add(atom);
      }
    }
    for (const { draft } of before) {
      for (const atom of draft.atoms) {
        if (inSecond[atom] !== stamp && !stored[atom]) found.add(atom);
      }
    }
  }
  return found;
}

/** For each of some atoms, the place in each process of the first test that had it done. */
function firstPlaces({ processes }: Pass, atoms: ReadonlySet<Atom>): Map<Atom, number[]> {
  const places = new Map<Atom, number[]>();
  processes.forEach((visits, process) => {
    for (const { draft, place } of visits) {
      for (const atom of draft.atoms) {
        if (atoms.has(atom)) entryOf(places, atom, () => [])[process] ??= place;
      }
    }
  });
  return places;
}

function testsAfter({ processes }: Pass, places: readonly number[]): Visit[] {
  return processes.flatMap((visits, process) =>
    visits.filter(({ draft, place }) =>
      draft.kind === "test" && place >= (places[process] ?? Infinity)
    )
  );
}

/**
 * Finds work that was done once and kept where no analysis sees it, such as inside a library: the
 * two passes credit it to different tests. A test that used the result without doing the work came
 * after someone who did in both passes. Gives each group of the `suspects` with those tests' ids.
 */
export function hiddenUsers(
  first: Pass,
  second: Pass,
  atoms: ReadonlySet<Atom>,
): { readonly atoms: Atom[]; readonly tests: string[] }[] {
  if (atoms.size === 0) return [];
  const [early, late] = [firstPlaces(first, atoms), firstPlaces(second, atoms)];
  const groups = new Map<string, { atoms: Atom[]; tests: string[] }>();
  for (const atom of atoms) {
    const [forward, backward] = [early.get(atom), late.get(atom)];
    if (!forward || !backward) continue;
    entryOf(groups, `${forward} ${backward}`, () => {
      const after = new Set(testsAfter(second, backward).map(({ name }) => name));
      const tests = testsAfter(first, forward).map(({ name }) => name).filter((id) =>
        after.has(id)
      );
      return { atoms: [], tests };
    }).atoms.push(atom);
  }
  return [...groups.values()];
}
