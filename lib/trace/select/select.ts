import { entryOf, sortedSet } from "../../document/sets.ts";
import { fileOf } from "../../policy/test_ids.ts";
import * as facts from "../facts.ts";
import type { Always, Trace } from "../format/model.ts";
import { analysisOf } from "../meaning/analysis.ts";
import { ModuleFinder } from "../meaning/modules.ts";
import { folderOf, foldersAbove, isConftest, isPython } from "../paths.ts";
import type { Module, Unparsable } from "../python/module.ts";
import { ChangeReader, type FileChange, type Obstacle } from "./changes.ts";
import { failsWith, type Fallout, falloutOf, loadingFacts } from "./raising.ts";
import { type Chain, type Origin, Reach } from "./reach.ts";

/** What a selection is made from. */
export interface SelectionRequest {
  readonly trace: Trace;
  readonly changes: readonly FileChange[];
  /** The project's files as they are now. */
  readonly present: ReadonlySet<string>;
  /** A present Python file as statements. It is asked only if a Python file has changed. */
  analysed(path: string): Module | Unparsable;
}

/** Why a test is selected: a change and the contexts that lead from it, or that it always is. */
export type Why = Chain | Always;

/** The tests that some changes reach. With any obstacle, nothing else in it holds. */
export interface Selection {
  readonly obstacles: readonly Obstacle[];
  /** By each selected test's number. */
  readonly tests: ReadonlyMap<number, Why>;
  /** Each change that was followed, in order. */
  readonly origins: readonly Origin[];
  /** The files whose collection may have changed, each with the tests in it that are spared. */
  readonly recollect: readonly {
    readonly path: string;
    readonly spared: readonly string[];
    /** If there are any, the file matters only as long as one of these modules has not loaded. */
    readonly suspects: readonly string[];
  }[];
  /** Those of the files that may well hold other ids than were recorded. */
  readonly reshaped: readonly string[];
}

/** With more, a file is simply collected, which keeps the plan short. */
const MAX_SUSPECTS = 16;

const UNFOLLOWED: Origin = { path: "", line: 0, step: "module" };

function readChanges({ trace, changes, present, analysed }: SelectionRequest): ChangeReader {
  const changed = new Set(changes.map(({ path }) => path));
  const files = new Set([...present].filter(isPython));
  const analysis = analysisOf({
    finder: new ModuleFinder(files, trace.index.roots),
    standard: new Set(trace.index.standard),
    plainBases: new Set(trace.index.plainBases),
    recorded: (path) => trace.module(path),
    source(path) {
      if (!files.has(path) || !changed.has(path) && trace.module(path)) return undefined;
      const found = analysed(path);
      return "body" in found ? found : undefined;
    },
  });
  return new ChangeReader(trace, analysis, analysed, changes, present);
}

function follow(trace: Trace, { seeds, asleep }: ChangeReader): Fallout & { reach: Reach } {
  const loading = loadingFacts(trace);
  const reach = new Reach(trace, (fact) => fact === facts.LIBRARIES || loading.has(fact));
  const isWoken = ({ wakers }: typeof asleep[number]) =>
    wakers.some((fact) => reach.facts.has(fact));
  reach.follow({ origin: UNFOLLOWED, facts: [facts.UNFOLLOWED] });
  // A context is followed once, so the seeds that follow more of it go first.
  for (const seed of seeds) if (!seed.afterImport && !seed.keepsKeys) reach.follow(seed);
  for (const seed of seeds) if (!seed.afterImport && seed.keepsKeys) reach.follow(seed);
  for (let woken; (woken = asleep.findIndex(isWoken)) >= 0;) {
    const { seed } = asleep.splice(woken, 1)[0]!;
    seeds.push(seed);
    reach.follow(seed);
  }
  const fallout = falloutOf(trace, reach, loading);
  for (const seed of seeds) if (seed.afterImport) reach.follow({ ...seed, keepsKeys: true });
  reach.followLibraries();
  return { ...fallout, reach };
}

function processObstacle(trace: Trace, reach: Reach): Obstacle[] {
  const from = reach.facts.get(facts.PROCESS);
  if (from === undefined) return [];
  const { origin, through } = reach.chain(from);
  const last = through.map((number) => trace.context(number)).findLast(({ path }) => path !== "");
  const via = last && (last.path !== origin.path || last.line !== origin.line)
    ? `${last.path}:${last.line}`
    : "";
  if (origin === UNFOLLOWED) return [{ kind: "unfollowed_session", detail: via }];
  const detail = [origin.line > 0 && `line ${origin.line}`, via && `through ${via}`].filter(
    Boolean,
  );
  return [{ kind: "process_state", path: origin.path, detail: detail.join(", ") }];
}

/** The files that must be collected to learn whether an import now raises, or what tests they hold. */
function doubtfulFiles({ index }: Trace, failing: Fallout["files"]): string[] {
  const isDoubtful = (path: string) => failing.has(path);
  const files = index.collected.filter(isDoubtful);
  for (const conftest of index.modules.filter(isConftest).filter(isDoubtful)) {
    // One file below a conftest is enough to have it loaded.
    const isBelow = (path: string) => foldersAbove(path).includes(folderOf(conftest));
    if (!files.some(isBelow)) files.push(...index.collected.filter(isBelow).slice(0, 1));
  }
  return files;
}

/** Finds the tests that some changes can reach. It runs none of the project's code. */
export function selectTests(request: SelectionRequest): Selection {
  const { trace } = request;
  const { index } = trace;
  const reader = readChanges(request);
  const nothing = { tests: new Map(), origins: [], recollect: [], reshaped: [] };
  if (reader.obstacles.length > 0) return { ...nothing, obstacles: reader.obstacles };
  const { reach, ...fallout } = follow(trace, reader);
  const obstacles = processObstacle(trace, reach);
  if (obstacles.length > 0) return { ...nothing, obstacles };
  const tests = new Map<number, Why>();
  const chains = new Map<number | Origin, Why>();
  for (const [context, from] of reach.contexts) {
    if (context >= index.tests.length) continue;
    tests.set(
      context,
      entryOf(chains, from, () => {
        const chain = reach.chain(from);
        return chain.origin === UNFOLLOWED ? "untraced" : chain;
      }),
    );
  }
  for (const [test, why] of [...fallout.tests, ...index.always]) {
    if (!tests.has(test)) tests.set(test, why);
  }
  // A file with a selected test is collected anyway, and may turn out to hold new parameters.
  const doubtful = doubtfulFiles(trace, fallout.files);
  const needed = new Set([...reader.recollect, ...index.uncollected]);
  for (const test of tests.keys()) needed.add(fileOf(index.tests[test]!));
  const files = new Set([...needed, ...doubtful]);
  const suspectsOf = (path: string): string[] => {
    const suspects = needed.has(path) ? undefined : fallout.files.get(path);
    return suspects && !suspects.has(path) && suspects.size <= MAX_SUSPECTS
      ? sortedSet(suspects)
      : [];
  };
  const spared = new Map(sortedSet(files).map((path) => [path, [] as string[]]));
  if (files.size > 0) {
    index.tests.forEach((id, test) => tests.has(test) || spared.get(fileOf(id))?.push(id));
  }
  return {
    obstacles,
    tests,
    reshaped: sortedSet([
      ...reader.newTestFiles,
      ...index.uncollected,
      ...doubtful,
      ...[...files].filter((path) => isPython(path) && failsWith(fallout.files, path)),
    ]),
    origins: reader.seeds.map(({ origin }) => origin),
    recollect: [...spared].map(([path, ids]) => ({
      path,
      spared: ids,
      suspects: suspectsOf(path),
    })),
  };
}
