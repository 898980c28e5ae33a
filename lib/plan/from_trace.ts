import { isWithin } from "../changes/change_set.ts";
import { entryOf } from "../document/sets.ts";
import { differences, type Observation } from "../trace/observe.ts";
import type { FileChange } from "../trace/select/changes.ts";
import { type Selection, selectTests } from "../trace/select/select.ts";
import type { Traced } from "./traced.ts";

/** A changed path that is left to the trace. One that ends in `/` is a folder. */
export interface TracedPath {
  readonly path: string;
  /** Whether a plain rule accounts for it too, should no test have been seen to use it. */
  readonly hasOtherRule: boolean;
}

/** A trace as the planner uses it. The planner loads none of the code behind this unless it has one. */
export interface TraceAdvice {
  /** The paths that differ from the recorded tree. */
  readonly changedPaths: readonly string[];
  /** Whether every change goes to the trace, whatever the rules say, as recording again needs. */
  readonly takesAll: boolean;
  select(paths: readonly TracedPath[]): Selection;
  /** A selection as a plan holds it. `named` are the ids that the policy names. */
  describe(selection: Selection, named: readonly string[]): Traced;
}

function fileChanges(
  { trace, files }: Observation,
  differing: ReturnType<typeof differences>,
  paths: readonly TracedPath[],
): FileChange[] {
  const changes = new Map<string, FileChange>();
  for (const { path: given, hasOtherRule: covered } of paths) {
    const isFolder = given.endsWith("/") && !differing.has(given);
    const held = isFolder
      ? [...files.keys(), ...trace.index.tree.map(([path]) => path)].filter((path) =>
        isWithin(path, given.slice(0, -1))
      )
      : [];
    for (const path of held.length > 0 ? held : [given]) {
      const [before, after] = differing.get(path) ?? [];
      const kind = before === undefined
        ? "declared"
        : !before
        ? "added"
        : !after
        ? "removed"
        : "edited";
      const indirect = /:(link|submodule)/.test(`${before}${after}${files.get(path)}`);
      changes.set(path, {
        path,
        kind,
        indirect,
        covered: covered && (changes.get(path)?.covered ?? true),
      });
    }
  }
  return [...changes.values()];
}

function describe(
  { trace }: Observation,
  { tests, origins, recollect, reshaped }: Selection,
  named: readonly string[],
): Traced {
  const changes = new Map<string, Traced["changes"][number]>();
  const entry = ({ path, line, step }: Selection["origins"][number]) =>
    entryOf(changes, `${path}\0${line}\0${step}`, () => ({ path, line, step, test_count: 0 }));
  for (const origin of origins) {
    if (origin.step !== "data" && origin.step !== "state") entry(origin);
  }
  let always_count = 0;
  for (const why of tests.values()) {
    if (typeof why === "string") always_count++;
    else entry(why.origin).test_count++;
  }
  const test_ids = [...tests.keys()].sort((a, b) => a - b).map((test) => trace.index.tests[test]!);
  const selected = new Set(named.length > 0 ? test_ids : []);
  return {
    trace_hash: trace.hash,
    environment: trace.index.environment,
    test_ids,
    named_test_ids: [...new Set(named)].filter((id) => selected.has(id)).sort(),
    recollect: recollect.map(({ path, spared, suspects }) => ({
      path,
      spared_test_ids: [...spared],
      unless_imported: [...suspects],
    })),
    reshaped_paths: [...reshaped],
    changes: [...changes.values()].sort((a, b) => b.test_count - a.test_count),
    always_count,
    recorded_count: trace.index.tests.length,
  };
}

/** What a trace has to say about the present files. It is a pure function of the observation. */
export function adviceOf(observation: Observation, takesAll = false): TraceAdvice {
  const { trace, files, analysed } = observation;
  const differing = differences(trace, files);
  const present = new Set(files.keys());
  return {
    changedPaths: [...differing.keys()],
    takesAll,
    select: (paths) =>
      selectTests({
        trace,
        present,
        analysed,
        changes: fileChanges(observation, differing, paths),
      }),
    describe: (selection, named) => describe(observation, selection, named),
  };
}
