import { compareText, sortedSet } from "../document/sets.ts";
import { asPrefix, fileOf, prefixesOf } from "../policy/test_ids.ts";
import { isExcused, isFailure, type NotRun, type Status, type TestResult } from "./results.ts";
import type { Selection } from "./selection.ts";

/** What a test framework was seen to do. */
export interface Observed {
  /** What it set out to run, once for each test that bears an id; `null` if it never got so far. */
  readonly collected: readonly string[] | null;
  /** One for each time that a test ran to its end. */
  readonly results: readonly TestResult[];
  /** Selected, but dropped by the project's own filters. */
  readonly deselected?: readonly string[];
  /** Started, and cut off by the runner. */
  readonly unfinished?: readonly string[];
  /** Folders, files and classes that failed or skipped as a whole, before their tests were known. */
  readonly collectors?: readonly TestResult[];
}

/** How what ran compares with what was selected. */
export interface Reconciled {
  readonly status: Extract<Status, "PASS" | "FAIL" | "MISMATCH">;
  readonly tests: TestResult[];
  readonly not_run: NotRun[];
  readonly unexpected_test_ids: string[];
  readonly repeated_test_ids: string[];
}

function countEach(ids: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const id of ids) counts.set(id, (counts.get(id) ?? 0) + 1);
  return counts;
}

/** Whether a selection asks for an id. This checks the plugin, so it shares no code with it. */
function selector(selection: Selection): (id: string) => boolean {
  if (selection.whole) return () => true;
  const named = new Set(selection.named?.map(asPrefix));
  const exact = new Set(selection.exact);
  const spared = new Map(
    selection.recollect?.map(({ path, spared_test_ids }) => [path, new Set(spared_test_ids)]),
  );
  return (id) =>
    exact.has(id) || named.has(id) || spared.get(fileOf(id))?.has(id) === false ||
    prefixesOf(id).some((prefix) => named.has(prefix));
}

/** A test for whether a prefix names any of `ids`. */
function namesAnyOf(ids: readonly string[]): (prefix: string) => boolean {
  const whole = new Set(ids);
  let prefixes: Set<string> | undefined;
  return (prefix) =>
    whole.has(prefix) || (prefixes ??= new Set(ids.flatMap(prefixesOf))).has(prefix);
}

/** Accounts for the selected ids that were not collected, and for the collectors behind that. */
function accountForAbsent(
  selection: Selection,
  observed: Observed,
  collected: ReadonlyMap<string, number>,
): { tests: TestResult[]; notRun: NotRun[] } {
  const collectors = new Map(observed.collectors?.map((each) => [each.test_id, each]));
  const isFound = namesAnyOf([...collected.keys(), ...collectors.keys()]);
  const named = new Set(selection.named?.filter((id) => !isFound(asPrefix(id))));
  const absent = new Set([...named, ...selection.exact?.filter((id) => !collected.has(id)) ?? []]);
  const deselected = new Set(observed.deselected);
  const recollected = new Set(selection.recollect?.map(({ path }) => path));
  const unclaimed = new Set(collectors.values());
  const tests: TestResult[] = [];
  const notRun: NotRun[] = [];
  const reasonFor = (id: string): NotRun["reason"] => {
    if (observed.collected === null) return "not_started";
    if (named.has(id)) return "not_found";
    if (deselected.has(id)) return "deselected";
    return recollected.has(fileOf(id)) ? "removed" : "not_found";
  };
  // pytest 7 blames the root for one folder's conftest: an error there broke all, a skip did not.
  const root = collectors.get(".");
  const collectorOf = (id: string) =>
    prefixesOf(asPrefix(id)).slice(1).map((prefix) => collectors.get(prefix)).find(Boolean) ??
      (root?.outcome === "error" && collected.size === 0 ? root : undefined);
  // A change that breaks a file's collection breaks the tests that it spared there too.
  for (const { spared_test_ids } of collectors.size > 0 ? selection.recollect ?? [] : []) {
    for (const id of spared_test_ids) if (collectorOf(id)?.outcome === "error") absent.add(id);
  }
  for (const id of absent) {
    const collector = collectorOf(id);
    if (collector) {
      unclaimed.delete(collector);
      tests.push({ ...collector, test_id: id });
    } else {
      notRun.push({ test_id: id, reason: reasonFor(id) });
    }
  }
  return { tests: [...tests, ...unclaimed], notRun };
}

/**
 * Compares a selection with what was observed. PASS means that every selected id ran, once, that
 * nothing else did, and that nothing failed. A failure outranks a mismatch, which it often causes.
 */
export function reconcile(selection: Selection, observed: Observed): Reconciled {
  // The manifest was made after the project's filters, so they excuse nothing in a shard.
  if (selection.share) {
    return reconcile({ exact: selection.share.test_ids }, { ...observed, deselected: [] });
  }
  const collected = countEach(observed.collected ?? []);
  const ran = countEach(observed.results.map(({ test_id }) => test_id));
  const { tests, notRun } = accountForAbsent(selection, observed, collected);
  const unfinished = new Set(observed.unfinished);
  for (const [id, count] of collected) {
    if ((ran.get(id) ?? 0) >= count) continue;
    notRun.push({ test_id: id, reason: unfinished.has(id) ? "unfinished" : "not_started" });
  }
  const isSelected = selector(selection);
  const ranIds = [...ran.keys()];
  const unexpected = ranIds.filter((id) => !collected.has(id) || !isSelected(id));
  const repeated = ranIds.filter((id) => ran.get(id)! > (collected.get(id) ?? 1));
  const byId = (a: { test_id: string }, b: { test_id: string }) =>
    compareText(a.test_id, b.test_id);
  const all = [...observed.results, ...tests].sort(byId);
  const exact = observed.collected !== null && notRun.every(isExcused) &&
    unexpected.length + repeated.length === 0 && !(selection.whole && collected.size === 0) &&
    !observed.collectors?.some(({ test_id }) => test_id === ".");
  return {
    status: all.some(({ outcome }) => isFailure(outcome)) ? "FAIL" : exact ? "PASS" : "MISMATCH",
    tests: all,
    not_run: notRun.sort(byId),
    unexpected_test_ids: sortedSet(unexpected),
    repeated_test_ids: sortedSet(repeated),
  };
}
