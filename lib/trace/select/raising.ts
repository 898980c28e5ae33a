import * as facts from "../facts.ts";
import type { Fact } from "../facts.ts";
import type { Trace } from "../format/model.ts";
import { fileOf } from "../../policy/test_ids.ts";
import { foldersAbove, inside } from "../paths.ts";
import { type Chain, Reach } from "./reach.ts";

/** What follows if an import raises that did not before. */
export interface Fallout {
  /** The files that may now fail to load. Collecting them shows whether they do. */
  readonly files: Set<string>;
  /** The tests outside those files that would notice. */
  readonly tests: Map<number, Chain>;
}

/** Each file that can be imported or collected, by the fact that this goes as it did. */
export function loadingFacts({ index }: Trace): Map<Fact, string> {
  return new Map([...index.modules, ...index.collected].map((path) => [facts.loads(path), path]));
}

/** Whether pytest cannot collect a file once some others fail to load. */
export function failsWith(failing: ReadonlySet<string>, path: string): boolean {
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

/**
 * Follows each import that `reach` has put in doubt. All that comes of it does so only if the
 * import raises, and then the tests of every file that needs it fail as they are collected.
 */
export function falloutOf(trace: Trace, reach: Reach, loading: ReadonlyMap<Fact, string>): Fallout {
  const { tests, collected } = trace.index;
  const fallout: Fallout = { files: new Set(), tests: new Map() };
  const parents = new Set(trace.readers(facts.ANY_VARIABLE));
  for (const [fact, from] of reach.facts) {
    const path = loading.get(fact);
    if (path === undefined) continue;
    const start = reach.chain(from);
    const { failing, others } = importersOf(trace, path);
    for (const file of failing) fallout.files.add(file);
    // In a child process, all that an import does can be seen.
    reach.follow({ ...start, contexts: [others.filter((other) => parents.has(other))] });
    const left = new Set(
      others.length > 0 ? collected.filter((file) => !failsWith(failing, file)) : [],
    );
    if (left.size === 0) continue;
    const after = new Reach(trace);
    after.follow({ ...start, contexts: [others] });
    for (const each of after.facts.keys()) fallout.files.add(loading.get(each) ?? path);
    const everyone = after.facts.get(facts.PROCESS);
    for (const test of everyone === undefined ? after.contexts.keys() : tests.keys()) {
      if (test >= tests.length || fallout.tests.has(test) || !left.has(fileOf(tests[test]!))) {
        continue;
      }
      const { through } = after.chain(after.contexts.get(test) ?? everyone!);
      fallout.tests.set(test, { origin: start.origin, through: [...start.through, ...through] });
    }
  }
  return fallout;
}
