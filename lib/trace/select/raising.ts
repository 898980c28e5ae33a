import { entryOf } from "../../document/sets.ts";
import * as facts from "../facts.ts";
import type { Fact } from "../facts.ts";
import type { Trace } from "../format/model.ts";
import { fileOf } from "../../policy/test_ids.ts";
import { foldersAbove, inside } from "../paths.ts";
import { type Chain, Reach } from "./reach.ts";

/** Beyond this many, imports are followed together, which spares fewer tests but takes one walk. */
const FOLLOWED_APART = 6;

/** What follows if an import raises that did not before. */
export interface Fallout {
  /** The files that may now fail to load, each with the modules in which the fault would lie. */
  readonly files: Map<string, Set<string>>;
  /** The tests outside those files that would notice. */
  readonly tests: Map<number, Chain>;
}

/** Each file that can be imported or collected, by the fact that this goes as it did. */
export function loadingFacts({ index }: Trace): Map<Fact, string> {
  return new Map([...index.modules, ...index.collected].map((path) => [facts.loads(path), path]));
}

/** Whether pytest cannot collect a file once some others fail to load. */
export function failsWith(failing: Pick<ReadonlySet<string>, "has">, path: string): boolean {
  return failing.has(path) ||
    foldersAbove(path).some((folder) => failing.has(inside(folder, "conftest.py")));
}

/** The files that fail with one, and those that import it later or may catch what it raises. */
function importersOf(trace: Trace, path: string): { failing: Set<string>; others: number[] } {
  const [failing, others] = [new Set([path]), new Set<number>()];
  for (const file of failing) {
    for (const reader of trace.readers(facts.loads(file))) {
      const context = reader >= trace.index.tests.length && trace.context(reader);
      if (context && context.kind === "import") failing.add(context.path);
      else others.add(reader);
    }
  }
  return { failing, others: [...others].sort((a, b) => a - b) };
}

/** A module can load as before and lack a name, which fails in the module that imports the name. */
function blameImporters(trace: Trace, reach: Reach, files: Fallout["files"]): void {
  const touched = new Set<string>();
  for (const number of reach.contexts.keys()) {
    if (number >= trace.index.tests.length) touched.add(trace.context(number).path);
  }
  for (const path of touched) {
    if (!files.has(path) || files.get(path)!.has(path)) continue;
    for (const file of importersOf(trace, path).failing) files.get(file)?.add(path);
  }
}

/**
 * Follows each import that `reach` has put in doubt. All that comes of it does so only if the
 * import raises, and then the tests of every file that needs it fail as they are collected.
 */
export function falloutOf(trace: Trace, reach: Reach, loading: ReadonlyMap<Fact, string>): Fallout {
  const { tests, collected } = trace.index;
  const fallout: Fallout = { files: new Map(), tests: new Map() };
  const parents = new Set(trace.readers(facts.ANY_VARIABLE));
  const isFollowed = (fact: Fact) =>
    reach.facts.has(fact) && fact !== facts.LIBRARIES && !loading.has(fact);
  const blame = (file: string, path: string) =>
    entryOf(fallout.files, file, () => new Set()).add(path);
  const take = (after: Reach, left: ReadonlySet<string>, path?: string) => {
    for (const fact of after.facts.keys()) {
      const file = loading.get(fact);
      if (file !== undefined) blame(file, path ?? file);
    }
    const everyone = after.facts.get(facts.PROCESS);
    for (const test of everyone === undefined ? after.contexts.keys() : tests.keys()) {
      const isNew = test < tests.length && !reach.contexts.has(test) && !fallout.tests.has(test);
      if (!isNew || !left.has(fileOf(tests[test]!))) continue;
      fallout.tests.set(test, after.chain(after.contexts.get(test) ?? everyone!));
    }
  };
  const rest = new Reach(trace, isFollowed);
  let apart = 0;
  for (const [fact, from] of reach.facts) {
    const path = loading.get(fact);
    if (path === undefined) continue;
    const { origin } = reach.chain(from);
    const { failing, others } = importersOf(trace, path);
    for (const file of failing) blame(file, path);
    // In a child process, all that an import does can be seen.
    reach.follow({ origin, contexts: [others.filter((other) => parents.has(other))] });
    const seed = { origin, contexts: [others.filter((other) => !reach.contexts.has(other))] };
    if (seed.contexts[0]!.length === 0) continue;
    if (apart >= FOLLOWED_APART) {
      rest.follow(seed);
      continue;
    }
    const left = new Set(collected.filter((file) => !failsWith(failing, file)));
    if (left.size === 0) continue;
    apart++;
    const after = new Reach(trace, isFollowed);
    after.follow(seed);
    take(after, left, path);
  }
  take(rest, new Set(collected));
  if (fallout.files.size > 0) blameImporters(trace, reach, fallout.files);
  return fallout;
}
