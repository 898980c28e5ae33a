import type { Tree } from "../changes/tree.ts";
import { sortedSet } from "../document/sets.ts";
import * as facts from "../trace/facts.ts";
import { type Index, shortId, type TraceContent } from "../trace/format/model.ts";
import { registers } from "../trace/libraries.ts";
import { type Analysis, analysisOf } from "../trace/meaning/analysis.ts";
import { Effects } from "../trace/meaning/effects.ts";
import { ModuleFinder } from "../trace/meaning/modules.ts";
import { watchedIds } from "../trace/observe.ts";
import { folderOf, foldersOf, inside, isPython } from "../trace/paths.ts";
import type { Module } from "../trace/python/module.ts";
import type { Sources } from "../trace/sources.ts";
import { buildContent } from "./build.ts";
import type { Ledger } from "./ledger.ts";
import { Linker, rolesOf } from "./link.ts";
import { Reads } from "./reads.ts";

/** What an index takes from the run, not from the ledger. */
export type Circumstances = Pick<
  Index,
  "environment" | "configuration" | "loaded" | "standard" | "partial" | "recordingRatio"
>;

/** An analysis of the project, with what a ledger knows so far of how it is imported. */
export function analyse(
  tree: Tree,
  ledger: Ledger,
  sources: Sources,
  standard: readonly string[],
): Analysis {
  const files = new Set([...tree.files.keys(), ...ledger.modules.keys()].filter(isPython));
  const project = {
    finder: new ModuleFinder(files, sortedSet(ledger.roots)),
    standard: new Set(standard),
    plainBases: ledger.plainBases,
    source: sources.module,
    recorded: () => undefined,
  };
  const { names } = new Effects(project);
  for (const { path, body } of modulesOf(ledger, sources)) {
    for (const { name, uses } of body.filter(({ kind }) => kind === "class")) {
      for (
        const { use, callee } of ledger.unnoticed.has(facts.name(path, name)) ? uses.calls : []
      ) {
        const library = use === "base" && !callee.then &&
          names.resolve(path, callee).meaning.library;
        if (library && registers(library, project)) ledger.plainBases.add(library);
      }
    }
  }
  return analysisOf(
    project,
    (path, unit) => !ledger.modules.has(path) || ledger.executed.has(unit) && !unit.imported?.lazy,
  );
}

/** The modules whose code ran. */
export function modulesOf(ledger: Ledger, sources: Sources): Module[] {
  return [...ledger.modules.keys()].flatMap((path) => sources.module(path) ?? []);
}

/** The paths that tests used, or would use if they appeared, and that the tree does not cover. */
function pathsToWatch(files: ReadonlyMap<string, string>, ledger: Ledger): string[] {
  const folders = foldersOf(files.keys()).add("");
  const wanted = [...ledger.missing].filter((name) => name.includes(".")).flatMap((name) =>
    [...ledger.roots].map((root) => `${inside(root, name.replaceAll(".", "/"))}.py`)
      .filter((path) => folders.has(folderOf(path)))
  );
  return sortedSet([...ledger.used, ...wanted]).filter((path) =>
    // The root always holds what differs from one checkout to the next, such as caches.
    !files.has(path) && !folders.has(path) && path !== "/" &&
    !/(^|\/)\.(git|tevprober)(\/|$)/.test(path)
  );
}

/** Two digits are enough to weigh a test, and far smaller. */
const rounded = (value: number): number => Number(value.toPrecision(2));

/** Makes a trace of a ledger that has all its recordings. `files` are the recorded tree's ids. */
export async function assemble(
  tree: Tree,
  files: ReadonlyMap<string, string>,
  ledger: Ledger,
  sources: Sources,
  circumstances: Circumstances,
): Promise<TraceContent> {
  const analysis = analyse(tree, ledger, sources, circumstances.standard);
  const roles = rolesOf(ledger, analysis);
  const reads = new Reads(analysis.effects, analysis.project, modulesOf(ledger, sources));
  new Linker(ledger, analysis, roles, reads).link();
  const tests = sortedSet(ledger.tests.keys());
  const drafts = tests.map((id) => ledger.tests.get(id)!);
  const index: Index = {
    ...circumstances,
    recordingRatio: rounded(circumstances.recordingRatio),
    tests,
    durationsMs: drafts.map(({ durationMs }) =>
      durationMs < 1 ? Math.ceil(durationMs * 10) / 10 : rounded(durationMs)
    ),
    always: drafts.flatMap(({ always }, number) => always ? [[number, always] as const] : []),
    tree: sortedSet(files.keys()).map((path) => [path, shortId(files.get(path)!)]),
    watched: await watchedIds({ root: tree.root, files }, pathsToWatch(files, ledger)),
    modules: [...roles.keys()],
    collected: sortedSet(ledger.collected),
    uncollected: sortedSet(ledger.uncollected),
    roots: sortedSet(ledger.roots),
    plainBases: sortedSet(ledger.plainBases),
  };
  return { index, ...buildContent(ledger, analysis, roles, tests, reads) };
}
