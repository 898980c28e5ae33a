import { entryOf } from "../document/sets.ts";
import { fileOf } from "../policy/test_ids.ts";
import * as facts from "../trace/facts.ts";
import type { Fact } from "../trace/facts.ts";
import { fingerprint } from "../trace/hash.ts";
import { foldersAbove, inside } from "../trace/paths.ts";
import { type Statement, walk } from "../trace/python/module.ts";
import { keyOf } from "./glossary.ts";
import { type Atom, Draft, type Ledger } from "./ledger.ts";
import type { SeenWrites } from "./link.ts";
import { hiddenUsers, suspects } from "./once.ts";
import type { Pass } from "./pass.ts";
import type { Settle, Stored, Visit } from "./replay.ts";
import { isKeptState, type StoreFinder } from "./sites.ts";

/** Beyond this many for one function, its stores share one context. */
const CONTEXTS_PER_STORE = 2000;

/** Works out what a call stored, from the cache around its function and the statements that ran. */
export function settlerOf(ledger: Ledger, finder: StoreFinder, seen: SeenWrites): Settle {
  const writers = new Map<Statement, { cache: Fact[]; writes: Map<Atom, Fact[]> }>();
  const study = (path: string, definition: Statement) => {
    const writes = new Map<Atom, Fact[]>();
    walk(definition.body, (statement) => {
      const kept = seen.of(path, statement).filter((fact) => isKeptState(fact));
      if (kept.length > 0) writes.set(ledger.statement(path, statement), kept);
      return !statement.name;
    });
    return { cache: finder.cacheOf(path, definition), writes };
  };
  return ({ draft, definition }) => {
    if (!definition) return;
    const { cache, writes } = entryOf(writers, definition, () => study(draft.path, definition));
    draft.write(cache);
    if (writes.size > 0) { for (const atom of draft.atoms) draft.write(writes.get(atom) ?? []); }
  };
}

/** Gives each store a context, which it shares with those that wrote the same. */
function settleStores(ledger: Ledger, stores: readonly Stored[]): void {
  const counts = new Map<unknown, number>();
  for (const { draft, definition } of stores) {
    const before = ledger.others.size;
    const crowded = (counts.get(definition) ?? 0) >= CONTEXTS_PER_STORE;
    const key = fingerprint(definition?.name ?? "", crowded ? "" : `${keyOf(draft.writes)}`);
    const context = ledger.context("store", draft.path, key, draft.line);
    counts.set(definition, (counts.get(definition) ?? 0) + ledger.others.size - before);
    context.add(draft.atoms);
    context.write(draft.writes);
  }
}

function draftOf(ledger: Ledger, { draft: { kind, path }, name }: Visit): Draft | undefined {
  if (kind === "test") return ledger.tests.get(name)?.draft;
  const draft = ledger.context("fixture", path, fingerprint(name));
  draft.writes.add(facts.fixture(name));
  if (draft.atoms.length === 0) {
    draft.add([ledger.fact(facts.sharedValue(name.split("::").at(-1)!))]);
  }
  return draft;
}

/** Gives a test a place in the ledger, with the facts that its id alone implies. */
export function addTest(ledger: Ledger, id: string, durationMs: number): void {
  const path = fileOf(id);
  const draft = new Draft("test", path);
  const name = /^::([^:[]*)/.exec(id.slice(path.length))?.[1] ?? "";
  const read = [
    facts.name(path, name),
    facts.anyName(path),
    ...[path, ...foldersAbove(path)].map(facts.under),
  ];
  draft.add(read.map(ledger.fact));
  ledger.tests.set(id, { draft, durationMs });
}

/** Moves what the passes showed into the ledger, whose tests are in place. */
export function settlePasses(
  ledger: Ledger,
  first: Pass,
  second: Pass,
): void {
  settleStores(ledger, second.stores);
  const reflects = ledger.fact(facts.REFLECTS);
  const differing = suspects(first, second, ledger.atoms.length);
  // Only the second pass sees what is looked up, so it speaks for no other pass or test.
  const blind = new Set([...differing].filter((atom) => {
    const located = ledger.atoms[atom]!;
    return typeof located === "object" && located.statement.uses.looksUp;
  }));
  for (const { atoms, tests } of hiddenUsers(first, second, differing)) {
    if (atoms.some((atom) => blind.has(atom))) atoms.push(reflects);
    for (const id of tests) ledger.tests.get(id)?.draft.add(atoms);
  }
  for (const { draft } of blind.size > 0 ? first.processes.flat() : []) {
    if (draft.atoms.some((atom) => blind.has(atom))) draft.atoms.push(reflects);
  }
  const scopes = new Map<string, string[]>();
  const fixtureAtoms = new Map<string, number[]>();
  const stamps = new Uint32Array(ledger.atoms.length);
  const visits = new Map<Draft, Visit[]>();
  for (const visit of [first, second].flatMap(({ processes }) => processes.flat())) {
    const draft = draftOf(ledger, visit);
    if (draft) entryOf(visits, draft, () => []).push(visit);
  }
  let stamp = 0;
  for (const [draft, all] of visits) {
    stamp++;
    const { path } = draft;
    const places = entryOf(scopes, path, () => [
      path,
      ...foldersAbove(path).filter((folder) =>
        !folder || ledger.modules.has(inside(folder, "conftest.py"))
      ),
    ]);
    for (const visit of all) {
      for (const atoms of [visit.draft.atoms, visit.aside]) {
        for (const atom of atoms) {
          if (stamps[atom] !== stamp) stamps[atom] = stamp, draft.atoms.push(atom);
        }
        atoms.length = 0;
      }
      for (const name of visit.fixtureNames) {
        draft.add(
          entryOf(
            fixtureAtoms,
            `${path} ${name}`,
            () => places.map((scope) => ledger.fact(facts.fixtureName(scope, name))),
          ),
        );
      }
    }
  }
}
