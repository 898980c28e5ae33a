import type { Tree } from "../changes/tree.ts";
import { ProberError } from "../document/error.ts";
import { sortedSet } from "../document/sets.ts";
import { quote } from "../document/text.ts";
import { fileOf } from "../policy/test_ids.ts";
import { environmentDifferences } from "../trace/environment.ts";
import type { Trace, TraceContent } from "../trace/format/model.ts";
import { differences, observe } from "../trace/observe.ts";
import { baseOf, isConftest, isPython } from "../trace/paths.ts";
import { loadParser } from "../trace/python/parser.ts";
import { Sources } from "../trace/sources.ts";
import { assemble } from "./assemble.ts";
import { carry } from "./carry.ts";
import { Ledger } from "./ledger.ts";

function mismatch(message: string): ProberError {
  const hint =
    "Record every shard on one commit and in one environment, and merge in a checkout of it";
  return new ProberError("stale", `Cannot merge the traces: ${message}`, hint);
}

/**
 * The files that pytest may collect and no shard did, because they held no test. One that skipped
 * itself, say, can gain tests through a change elsewhere.
 */
function passedOver(files: Iterable<string>, collected: ReadonlySet<string>): string[] {
  const looksLikeTests = (path: string) =>
    isPython(path) && !isConftest(path) && /test|spec|check/i.test(baseOf(path));
  // Such as the files of a folder in which doctests are collected.
  const kindOf = (path: string) => `${/^[^/]*\//.exec(path)}${/\.[^./]*$/.exec(path)}`;
  const kinds = new Set([...collected].filter((path) => !looksLikeTests(path)).map(kindOf));
  return [...files].filter((path) =>
    !collected.has(path) && !path.startsWith("../") &&
    (looksLikeTests(path) || kinds.has(kindOf(path)))
  );
}

/**
 * Joins the traces of a suite's shards, which were all recorded on `tree`. `tests` are the ids of
 * the whole suite: the traces must hold each of them once.
 */
export async function mergeTraces(
  tree: Tree,
  traces: ReadonlyMap<string, Trace>,
  tests: readonly string[],
): Promise<TraceContent> {
  const [ledger, sources] = [new Ledger(), new Sources(tree.root, await loadParser())];
  const all = [...traces.values()].map(({ index }) => index);
  const [first] = all as [Trace["index"]];
  const joined = (part: "packages" | "sources" | "copies") =>
    Object.fromEntries(all.flatMap(({ environment }) => Object.entries(environment[part])).sort());
  const environment = {
    ...first.environment,
    packages: joined("packages"),
    sources: joined("sources"),
    copies: joined("copies"),
    missing: sortedSet(all.flatMap((index) => index.environment.missing)),
  };
  for (const [name, trace] of traces) {
    const [difference] = environmentDifferences(trace.index.environment, environment);
    if (difference) throw mismatch(`${quote(name)} is from another environment. ${difference}`);
    const { files } = await observe(trace, tree);
    const used = new Set(trace.index.modules);
    const changed = [...differences(trace, files).keys()].find((path) => used.has(path));
    if (changed !== undefined) {
      throw mismatch(`${quote(changed)} is not as ${quote(name)} recorded it`);
    }
    const repeated = trace.index.tests.find((id) => ledger.tests.has(id));
    if (repeated !== undefined) throw mismatch(`${quote(repeated)} is in more than one of them`);
    carry(ledger, sources, trace, () => true, () => true);
    for (const path of trace.index.uncollected) ledger.uncollected.add(path);
  }
  const absent = tests.find((id) => !ledger.tests.has(id) && !ledger.uncollected.has(fileOf(id)));
  if (absent !== undefined) throw mismatch(`${quote(absent)} is in none of them`);
  for (const path of passedOver(tree.files.keys(), ledger.collected)) ledger.uncollected.add(path);
  // Where the shards disagree about a file, no later version of it may count as unchanged.
  const agreed = (part: "tree" | "watched") => {
    const ids = new Map<string, string>();
    for (const [path, id] of all.flatMap((index) => index[part])) {
      ids.set(path, (ids.get(path) ?? id) === id ? id : "varied");
    }
    return ids;
  };
  const content = await assemble(tree, agreed("tree"), ledger, sources, {
    environment,
    configuration: first.configuration,
    loaded: sortedSet(all.flatMap(({ loaded }) => loaded)),
    standard: first.standard,
    partial: false,
    recordingRatio: first.recordingRatio,
  });
  return { ...content, index: { ...content.index, watched: [...agreed("watched")].sort() } };
}
