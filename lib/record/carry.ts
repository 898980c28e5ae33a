import { entryOf } from "../document/sets.ts";
import { fileOf } from "../policy/test_ids.ts";
import { align } from "../trace/align.ts";
import * as facts from "../trace/facts.ts";
import type { Members, Recorded, Trace } from "../trace/format/model.ts";
import type { Analysis } from "../trace/meaning/analysis.ts";
import { FOR_EFFECTS } from "../trace/meaning/imports.ts";
import { foldersAbove, isConftest } from "../trace/paths.ts";
import { type Statement, walk } from "../trace/python/module.ts";
import type { Sources } from "../trace/sources.ts";
import { Draft, type Ledger, type TestDraft } from "./ledger.ts";

/**
 * Moves what an earlier trace knows into a ledger for the present tree: its tests that `keeps`
 * accepts, and all else that is still there and not `superseded`. A statement that has changed starts
 * with nothing, which is safe because every test that it reaches has been recorded again.
 */
export function carry(
  ledger: Ledger,
  sources: Sources,
  trace: Trace,
  exists: (path: string) => boolean,
  keeps: (id: string) => boolean,
  superseded: ReadonlySet<number> = new Set(),
): void {
  const { index } = trace;
  const drafts: (Draft | undefined)[] = [];
  const tests: (TestDraft | undefined)[] = [];
  const always = new Map(index.always);
  index.tests.forEach((id, number) => {
    if (!keeps(id)) return;
    const test: TestDraft = {
      draft: new Draft("test", fileOf(id)),
      durationMs: index.durationsMs[number]!,
    };
    const kept = tests[number] = entryOf(ledger.tests, id, () => test);
    if (always.has(number)) kept.always = always.get(number);
    drafts[number] = kept.draft;
  });
  const ran: [Statement, by: Members, writes: readonly facts.Fact[]][] = [];
  const block = (path: string, before: readonly Recorded[], after: readonly Statement[]): void => {
    for (const [old, now] of align(before, after)) {
      if (!now) {
        // Were a test spared although its statement is gone, nothing would tie it to the new one.
        for (const member of old!.kind === "silent" ? [] : old!.ran) {
          if (tests[member]) tests[member].always ??= "untraced";
        }
        continue;
      }
      if (!old) {
        // Until its module is imported again, it may be that it runs.
        if (!imported.has(path)) walk([now], (each) => each.atImport && ledger.executed.add(each));
        continue;
      }
      // A Python that cannot follow lines takes every branch to have run, so only the target tells.
      const isSkipped = now.atImport && now.parent && imported.has(path) &&
        old.imports !== "" && old.imports !== FOR_EFFECTS && !imported.has(old.imports);
      if (isSkipped) ledger.unit(path, now).write([facts.UNLOADED]);
      if (!superseded.has(old.context)) {
        if (old.context >= 0) drafts[old.context] = ledger.unit(path, now);
        if (now.atImport && !old.dormant) {
          // An import that ran then and did not now may be turned on again.
          const isOff = old.imports !== "" && imported.has(path) && !ledger.executed.has(now);
          if (isOff) ledger.unit(path, now).write([facts.UNLOADED]);
          ledger.executed.add(now);
        }
      }
      ran.push([now, old.ran, now.atImport ? [] : old.writes]);
      if (old.whole) walk(now.body, (each) => void ran.push([each, old.ran, []]));
      else block(path, old.body, now.body);
      block(path, old.clauses, now.clauses);
    }
  };
  const imported = new Set([...ledger.modules].filter(([, was]) => was).map(([path]) => path));
  for (const path of index.modules.filter(exists)) {
    const { role, body } = trace.module(path)!;
    block(path, body, sources.module(path)?.body ?? []);
    ledger.ran(path, role !== "script");
    ledger.used.add(path);
  }
  for (let number = index.tests.length; number < trace.contextCount; number++) {
    const { kind, path, line, key, writes, rekeys } = trace.context(number);
    // The modules that were never imported are worked out anew for each trace.
    if (superseded.has(number) || kind === "import" && path === "") continue;
    const isUnit = kind === "statement" && key === 0;
    const isGone = kind !== "fixture" && path !== "" && !exists(path);
    const draft = isUnit || isGone
      ? drafts[number]
      : drafts[number] = ledger.context(kind, path, key, line);
    draft?.write(writes);
    draft?.write(rekeys, draft.rekeys);
  }
  const known = new Map<Members, Draft[]>();
  const draftsOf = (members: Members) =>
    entryOf(known, members, () => members.flatMap((member) => drafts[member] ?? []));
  for (const [statement, members, writes] of ran) {
    if (draftsOf(members).length === 0) continue;
    for (const fact of writes) entryOf(ledger.stored, statement, () => new Set()).add(fact);
    ledger.carried.set(
      statement,
      ledger.carried.get(statement)?.concat(draftsOf(members)) ?? draftsOf(members),
    );
  }
  for (const fact of trace.facts()) {
    const atom = ledger.fact(fact);
    for (const draft of draftsOf(trace.readers(fact))) draft.atoms.push(atom);
  }
  for (const name of trace.libraryNames()) ledger.libraryNames.add(name);
  for (const base of index.plainBases) ledger.plainBases.add(base);
  for (const root of index.roots) ledger.roots.add(root);
  for (const path of index.collected.filter(exists)) ledger.collected.add(path);
  for (const [path] of index.watched) {
    const read = path.endsWith("/")
      ? [facts.listing(path.slice(0, -1))]
      : [facts.content(path), facts.existence(path)];
    read.push(...foldersAbove(path).map(facts.below));
    const users = read.map((fact) => trace.readers(fact));
    // Once nothing uses it, a change to it would give FULL.
    const isAbandoned = users.some((each) => each.length > 0) &&
      users.every((each) => draftsOf(each).length === 0);
    if (!isAbandoned) ledger.used.add(path);
  }
}

/**
 * A module that was not imported again, and that no import statement or kept test still loads, may
 * have fallen out of use. So whatever could load it must still be taken to have its effects.
 */
export function doubtImports(
  ledger: Ledger,
  { imports }: Analysis,
  trace: Trace,
  imported: ReadonlySet<string>,
  keeps: (id: string) => boolean,
): void {
  const { tests, modules } = trace.index;
  const isKept = (member: number) => member < tests.length && keeps(tests[member]!);
  const unseen = modules.filter((path) => ledger.modules.get(path) && !imported.has(path));
  const loaded = new Set(
    unseen.filter((path) =>
      ledger.collected.has(path) || isConftest(path) ||
      trace.readers(facts.loads(path)).some(isKept)
    ),
  );
  for (const path of loaded) {
    for (const next of imports.direct(path)) if (!imported.has(next)) loaded.add(next);
  }
  for (const path of unseen.filter((each) => !loaded.has(each))) {
    ledger.context("import").write(trace.module(path)!.effects);
  }
}
