import { fileOf, selects } from "../policy/test_ids.ts";
import { reconcile } from "../run/reconcile.ts";
import type { Selection } from "../run/selection.ts";

/** What went wrong in one run. */
export interface Failures {
  /** Tests that themselves ran, and failed, crashed or hung. */
  readonly tests: readonly string[];
  /** Folders, files and classes that failed to collect. */
  readonly collectors: readonly string[];
  /** Whether pytest failed outside all of these, as it does when a conftest cannot be imported. */
  readonly session: boolean;
}

/** A run in which nothing went wrong. */
export const NO_FAILURES: Failures = { tests: [], collectors: [], session: false };

/** Each test's time in milliseconds. */
export type Durations = Readonly<Record<string, number>>;

/** Whether anything went wrong. */
export function isRed({ tests, collectors, session }: Failures): boolean {
  return session || tests.length + collectors.length > 0;
}

function filtered(failures: Failures, others: Failures, shared: boolean): Failures {
  const ids = new Set([...others.tests, ...others.collectors]);
  const keep = (id: string) => ids.has(id) === shared;
  return {
    tests: failures.tests.filter(keep),
    collectors: failures.collectors.filter(keep),
    session: failures.session && others.session === shared,
  };
}

/** What went wrong in `after` but not in `before`. */
export function newFailures(after: Failures, before: Failures): Failures {
  return filtered(after, before, false);
}

/** What went wrong in both runs. */
export function sharedFailures(first: Failures, second: Failures): Failures {
  return filtered(first, second, true);
}

/** A selection without the files that its run may pass over. */
export function certain(selection: Selection): Selection {
  const recollect = selection.recollect?.filter(({ unless_imported }) => !unless_imported?.length);
  return recollect ? { ...selection, recollect } : selection;
}

/** Those of `ids` that a selection does not ask for, sorted. */
export function leftOut(selection: Selection, ids: readonly string[]): string[] {
  const results = ids.map((test_id) => ({ test_id, outcome: "passed", duration_ms: 0 } as const));
  return reconcile(certain(selection), { collected: ids, results }).unexpected_test_ids;
}

function collects(selection: Selection, collector: string): boolean {
  const { named = [], exact = [], recollect = [] } = selection;
  const paths = recollect.map(({ path }) => path);
  return named.some((id) => selects(id, collector)) || paths.includes(fileOf(collector)) ||
    [...named, ...exact, ...paths].some((id) => selects(collector, id));
}

/** Whether running a selection is bound to meet one of a full run's failures. */
export function meetsFailure(selection: Selection, failures: Failures): boolean {
  if (selection.whole) return isRed(failures);
  return leftOut(selection, failures.tests).length < failures.tests.length ||
    failures.collectors.some((collector) => collects(selection, collector));
}

/** What stands for a failure of the session as a whole, in a list of ids. */
export const WHOLE_SESSION = ".";

/** The ids of what failed outside any test. */
export function brokenImports({ collectors, session }: Failures): string[] {
  return collectors.length > 0 ? [...collectors] : session ? [WHOLE_SESSION] : [];
}

/** How much of a suite a selection runs. */
export interface Share {
  readonly test_count: number;
  readonly selected_count: number;
  readonly test_ms: number;
  readonly selected_ms: number;
}

/** The part of a full run's tests, and of their time, that a selection asks for. */
export function shareOf(selection: Selection, durations: Durations): Share {
  const ids = Object.keys(durations);
  const spared = new Set(selection.whole ? [] : leftOut(selection, ids));
  const selected = ids.filter((id) => !spared.has(id));
  const timeOf = (some: readonly string[]) =>
    Math.round(some.reduce((sum, id) => sum + durations[id]!, 0) * 1000) / 1000;
  return {
    test_count: ids.length,
    selected_count: selected.length,
    test_ms: timeOf(ids),
    selected_ms: timeOf(selected),
  };
}
