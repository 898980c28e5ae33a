import { NO_AUTHORITY } from "../document/fields.ts";
import { seal } from "../document/seal.ts";
import { compareText, entryOf, sortedSet } from "../document/sets.ts";
import { quote } from "../document/text.ts";
import type { Plan } from "../plan/schema.ts";
import { unmatchedProblems } from "../report/build.ts";
import type { Report } from "../report/schema.ts";
import { joinOutputs } from "../run/join.ts";
import { reconcile } from "../run/reconcile.ts";
import { isExcused, type Problem, type Status } from "../run/results.ts";
import { isRedactionOf, MASK } from "../run/secrets.ts";
import { selectionOf } from "../run/selection.ts";
import { VERSION } from "../version.ts";
import { checkManifest, type Manifest } from "./manifest.ts";

/** A shard's report, with the name to call it by. */
export interface NamedReport {
  readonly name: string;
  readonly report: Report;
}

const SAME_RUN = "Merge only the reports of `tevprober run` with this plan and this manifest";

function whyForeign({ plan_hash, shard }: Report, manifest: Manifest): string | undefined {
  if (plan_hash !== manifest.plan_hash) return "is a report from another plan";
  if (shard === undefined) return "is not the report of one shard";
  const fits = shard.manifest_hash === manifest.manifest_hash && manifest.shards[shard.index - 1];
  return fits ? undefined : "is a report from another manifest";
}

/** Each shard's reports, and what is wrong unless there is exactly one for each. */
function sortByShard(manifest: Manifest, reports: readonly NamedReport[]) {
  const byShard = manifest.shards.map((): NamedReport[] => []);
  const problems: Problem[] = [];
  for (const named of reports.toSorted((a, b) => compareText(a.name, b.name))) {
    const why = whyForeign(named.report, manifest);
    if (why) problems.push({ message: `${quote(named.name)} ${why}`, hint: SAME_RUN });
    else byShard[named.report.shard!.index - 1]!.push(named);
  }
  byShard.forEach((found, at) => {
    const shard = `Shard ${at + 1} of ${byShard.length}`;
    const names = found.map(({ name }) => quote(name)).join(", ");
    if (found.length === 0) {
      const hint = "Run every shard, even an empty one, and keep its report whatever its status";
      problems.push({ message: `${shard} has no report`, hint });
    } else if (found.length > 1) {
      const hint = "Give one report for each shard; a retried job must replace its earlier report";
      problems.push({ message: `${shard} has ${found.length} reports: ${names}`, hint });
    }
  });
  return { byShard: byShard.map((found) => found.map(({ report }) => report)), problems };
}

/** The manifest's id for each id that a shard's report spells with part of it redacted. */
function unmasker(ids: readonly string[], report: Report): (id: string) => string {
  const entries = [...report.tests, ...report.not_run].map(({ test_id }) => test_id);
  const masked = entries.filter((id) => id.includes(MASK));
  if (masked.length === 0) return (id) => id;
  const plain = new Set(entries);
  const open = new Set(ids.filter((id) => !plain.has(id)));
  const originals = new Map<string, string[]>();
  for (const id of masked) {
    const original = [...open].find((candidate) => isRedactionOf(id, candidate));
    if (original !== undefined && open.delete(original)) {
      entryOf(originals, id, () => []).push(original);
    }
  }
  return (id) => originals.get(id)?.shift() ?? id;
}

/** Compares all that the shards ran with the manifest and the plan, as one run is compared. */
function reconcileShards(plan: Plan, manifest: Manifest, byShard: readonly Report[][]) {
  const spellings = new Map<string, string>();
  const strays: string[] = [];
  const results: Report["tests"] = [];
  const unfinished: string[] = [];
  manifest.shards.forEach(({ test_ids }, at) => {
    const own = new Set(test_ids);
    for (const report of byShard[at]!) {
      const unmask = unmasker(test_ids, report);
      const restore = <T extends { test_id: string }>(entry: T): T => {
        const test_id = own.has(entry.test_id) ? entry.test_id : unmask(entry.test_id);
        if (test_id === entry.test_id) return entry;
        spellings.set(test_id, entry.test_id);
        return { ...entry, test_id };
      };
      for (const test of report.tests.map(restore)) {
        results.push(test);
        if (!own.has(test.test_id)) strays.push(test.test_id);
      }
      for (const { test_id, reason } of report.not_run.map(restore)) {
        if (reason === "unfinished") unfinished.push(test_id);
      }
    }
  });
  const reconciled = reconcile(selectionOf(plan), {
    collected: manifest.shards.flatMap(({ test_ids }) => test_ids),
    deselected: manifest.deselected_test_ids,
    collectors: manifest.skipped
      .map(({ test_id }) => ({ test_id, outcome: "skipped", duration_ms: 0 })),
    results,
    unfinished,
  });
  const spell = (id: string) => spellings.get(id) ?? id;
  const respell = <T extends { test_id: string }>(entries: T[]): T[] =>
    spellings.size === 0
      ? entries
      : entries.map((each) => ({ ...each, test_id: spell(each.test_id) }));
  return {
    status: reconciled.status,
    tests: respell(reconciled.tests),
    not_run: respell(reconciled.not_run),
    unexpected_test_ids: sortedSet([...reconciled.unexpected_test_ids, ...strays].map(spell)),
    repeated_test_ids: reconciled.repeated_test_ids.map(spell),
  };
}

/** Shards that do not add up outrank a failure, unless a shard's own status explains the gap. */
function statusOf(
  reconciled: ReturnType<typeof reconcileShards>,
  reports: readonly Report[],
  incomplete: boolean,
): Status {
  if (incomplete || reconciled.repeated_test_ids.length > 0) return "MISMATCH";
  const statuses = new Set([reconciled.status, ...reports.map(({ status }) => status)]);
  const exact = reconciled.unexpected_test_ids.length === 0 && reconciled.not_run.every(isExcused);
  return (["MISMATCH", "ERROR", "TIMEOUT", "FAIL"] as const).find((each) => statuses.has(each)) ??
    (exact ? "PASS" : "MISMATCH");
}

/**
 * Joins the reports of a manifest's shards into one sealed report. It is PASS only if each shard
 * has one report and passed, and each test of the manifest ran once, in its own shard.
 */
export function mergeReports(
  plan: Plan,
  manifest: Manifest,
  given: readonly NamedReport[],
): Promise<Report> {
  checkManifest(plan, manifest);
  const { byShard, problems } = sortByShard(manifest, given);
  const reports = byShard.flat();
  const reconciled = reconcileShards(plan, manifest, byShard);
  const any = (test: (report: Report) => boolean) => reports.some(test);
  const labelled = (report: Report, text: string) => `Shard ${report.shard!.index}: ${text}`;
  return seal({
    schema: "TEVPROBER_RUN_REPORT_V1" as const,
    plan_hash: plan.plan_hash,
    mode: plan.mode,
    ...reconciled,
    status: statusOf(reconciled, reports, problems.length > 0),
    details: [
      ...manifest.skipped.map((skip) => ({ ...skip, text: "" })),
      ...reports.flatMap(({ details }) => details),
    ].sort((a, b) => compareText(a.test_id, b.test_id)),
    problems: [
      ...problems,
      ...reports.flatMap((report) =>
        report.problems.map(({ message, hint }) => ({ message: labelled(report, message), hint }))
      ),
      ...unmatchedProblems(plan, selectionOf(plan), reconciled.not_run),
    ],
    tree_check: (["none", "changed_files", "tree"] as const)
      .find((check) => any(({ tree_check }) => tree_check === check)) ?? "none",
    coverage_threshold: any(({ coverage_threshold }) => coverage_threshold !== "none")
      ? "not_evaluated" as const
      : "none" as const,
    pytest_args: reports.find(({ pytest_args }) => pytest_args.length > 0)?.pytest_args ?? [],
    pytest_exit_code: null,
    seed: plan.seed,
    ...any(({ random_order }) => random_order === true) && { random_order: true as const },
    duration_ms: Math.max(0, ...reports.map(({ duration_ms }) => duration_ms)),
    // The output of a shard that passed is in its own report, and explains nothing here.
    output: joinOutputs(
      reports.filter(({ status }) => status !== "PASS")
        .map((report) => ({ ...report.output, text: labelled(report, `\n${report.output.text}`) })),
    ),
    versions: Object.assign({}, ...reports.map(({ versions }) => versions), { tevprober: VERSION }),
    merged: {
      manifest_hash: manifest.manifest_hash,
      report_hashes: reports.map(({ report_hash }) => report_hash),
    },
    ...NO_AUTHORITY,
  }, "report_hash");
}
