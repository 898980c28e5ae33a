import * as facts from "../facts.ts";
import type { Fact } from "../facts.ts";
import type { Members, Recorded, RecordedModule, Trace } from "../format/model.ts";
import { mixNumber } from "../hash.ts";
import { FOR_EFFECTS } from "../meaning/imports.ts";
import { type Statement, walk } from "../python/module.ts";
import type { Comparison } from "./comparison.ts";
import { contextsOf, DefinitionComparer } from "./definitions.ts";
import type { Seed } from "./reach.ts";

/** For a module of which nothing can be relied on: all its users, and all that it does. */
export function wholeModule(trace: Trace, path: string): Seed {
  const { body } = trace.module(path)!;
  return {
    origin: { path, line: 0, step: "module" },
    contexts: [contextsOf(body), ...body.map(({ ran }) => ran)],
    facts: [...facts.binding(path, "*"), facts.loads(path)],
  };
}

/** Sows what follows from imports that have come, gone or changed places. */
function compareImports(
  comparison: Comparison,
  recorded: RecordedModule | undefined,
  isChanged: (path: string) => boolean,
): void {
  const { module, analysis, loading } = comparison;
  const before: string[] = [];
  // An import that is as it was, in the same branch, does what it did.
  const same = new Map<number, string>();
  const [hashes, rewritten] = [new Set<number>(), new Map<string, boolean | undefined>()];
  const readRecorded = (statements: readonly Recorded[], place: number): void => {
    for (const { imports, dormant, kind, hash, body, clauses } of statements) {
      if (imports && !dormant) before.push(imports);
      if (imports) hashes.add(hash);
      const isLibrary = !imports || imports === FOR_EFFECTS;
      if (kind === "import" && (dormant || isLibrary)) {
        same.set(mixNumber(place, hash), dormant ? "" : imports);
      }
      if (kind === "plain") readRecorded([...body, ...clauses], mixNumber(place, hash));
    }
  };
  readRecorded(recorded?.body ?? [], 0);
  const after: string[] = [];
  const lines = new Map<string, number>();
  const placeOf = ({ parent, hash }: Statement): number =>
    mixNumber(parent ? placeOf(parent) : 0, hash);
  walk(module.body, (statement) => {
    if (statement.kind !== "import") return !statement.name;
    const found = analysis.imports.target(module, statement);
    const known = same.get(placeOf(statement));
    const target = known !== undefined && (statement.parent || !found || found === FOR_EFFECTS)
      ? known
      : found;
    if (target) after.push(target);
    if (target && !hashes.has(statement.hash)) rewritten.set(target, statement.imported!.lazy);
    if (!lines.has(target)) lines.set(target, statement.line);
  });
  const sow = (target: string, written: readonly Fact[], contexts: Members = []) => {
    const origin = { path: module.path, line: lines.get(target) ?? 0, step: "state" } as const;
    if (written.length + contexts.length === 0) return;
    comparison.seeds.push({ origin, facts: written, contexts: [contexts] });
  };
  const [old, now] = [new Set(before), new Set(after)];
  // An import that is written anew may have become lazy, or ceased to be.
  for (const [target, isLazy] of rewritten) {
    if (!old.has(target) || target === FOR_EFFECTS) continue;
    sow(target, isLazy ? loading.removed(target, isChanged) : loading.added(target, true));
  }
  const [kept, still] = [
    [...old].filter((each) => now.has(each)),
    [...now].filter((each) => old.has(each)),
  ];
  for (const target of new Set([...now, ...old])) {
    if (old.has(target) && now.has(target)) continue;
    const written = now.has(target)
      ? loading.added(target, true)
      : loading.removed(target, isChanged);
    sow(target, written, loading.onlookers(module.path, target, kept));
  }
  // Of two modules that register the same thing, the later wins.
  const moved = kept.filter((target, place) => target !== still[place] && target !== FOR_EFFECTS);
  for (const target of moved) sow(target, loading.effectsOf(target));
  if (moved.length > 0) sow(moved[0]!, loading.contested(moved));
  const count = (targets: string[]) => targets.filter((target) => target === FOR_EFFECTS).length;
  if (count(before) !== count(after)) sow(FOR_EFFECTS, [facts.LIBRARIES]);
}

/** Sows all that differs between a Python file and its recording, which a new file lacks. */
export function compareModule(comparison: Comparison, isChanged: (path: string) => boolean): void {
  const { trace, module, seeds, role } = comparison;
  const { path } = module;
  const recorded = trace.module(path);
  if (recorded && recorded.prologue !== module.prologue) seeds.push(wholeModule(trace, path));
  new DefinitionComparer(comparison).block(recorded?.body ?? [], module.body);
  if (role !== "script") compareImports(comparison, recorded, isChanged);
  const looksAtLines = trace.readers(facts.lineNumbers(""));
  const users = new Set(looksAtLines.length > 0 ? trace.readers(facts.anyName(path)) : []);
  const contexts = [looksAtLines.filter((context) => users.has(context))];
  seeds.push({
    origin: { path, line: 0, step: "data" },
    contexts,
    facts: [facts.lineNumbers(path)],
  });
}
