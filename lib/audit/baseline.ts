import { leavesRoot } from "../changes/change_set.ts";
import { pathFromRoot } from "../changes/left_out.ts";
import { sortedSet } from "../document/sets.ts";
import { fileOf } from "../policy/test_ids.ts";
import type { ExtraPlugins } from "../run/request.ts";
import type { Session } from "../run/session.ts";
import type { Usage } from "./faults/targets.ts";
import type { Durations, Failures } from "./score.ts";
import type { Suite, SuiteRun } from "./suite.ts";
import tevprober_audit from "./tevprober_audit.py" with { type: "text" };

/** What one of pytest's processes says at its end. Paths are absolute. */
export interface ProcessUsage {
  /** The file of each module that is not Python's own. */
  readonly modules: Readonly<Record<string, string>>;
  readonly opened: readonly string[];
  readonly search_path: readonly string[];
  readonly longest_step_seconds: number;
}

/** The suite before any change. */
export interface Baseline {
  readonly failures: Failures;
  readonly durations: Durations;
  readonly usage: Usage;
  readonly wallMs: number;
  /** The most processor time that collection or one test took. */
  readonly longestStepSeconds: number;
}

function withPlugin(suite: Suite, settings: NonNullable<ExtraPlugins["settings"]>): Suite {
  // Nobody reads these tracebacks, and formatting thousands of them can outlast the suite.
  const args = [...suite.args ?? [], "--tb=no"];
  return { ...suite, args, plugins: { modules: { tevprober_audit }, settings } };
}

/** The suite, set to say which files it uses. */
export function watched(suite: Suite): Suite {
  return withPlugin(suite, { usage: true });
}

/** The suite, with limits that stop a fault's endless loop and are far above any honest run. */
export function bounded(suite: Suite, { wallMs, longestStepSeconds }: Baseline): Suite {
  const timeoutSeconds = suite.timeoutSeconds ?? 60 + wallMs / 100;
  return withPlugin({ ...suite, timeoutSeconds }, { step_seconds: 3 + 4 * longestStepSeconds });
}

/** What each process of a {@link watched} session used. */
export function usageIn({ events }: Session): ProcessUsage[] {
  return events.flatMap((event) =>
    event.type === "plugin" && event.name === "audit_usage" ? [event.data as ProcessUsage] : []
  );
}

/** The baseline that a {@link watched} run of everything in `root` gives. */
export function baselineOf({ failures, durations, session }: SuiteRun, root: string): Baseline {
  const processes = usageIn(session);
  const inRoot = (files: readonly string[]) =>
    sortedSet(files.map((file) => pathFromRoot(root, file)).filter((path) => !leavesRoot(path)));
  return {
    failures,
    durations,
    usage: {
      imported: inRoot(processes.flatMap(({ modules }) => Object.values(modules))),
      opened: inRoot(processes.flatMap(({ opened }) => opened)),
      testFiles: sortedSet(Object.keys(durations).map(fileOf)),
    },
    wallMs: session.durationMs,
    longestStepSeconds: Math.max(0, ...processes.map((each) => each.longest_step_seconds)),
  };
}
