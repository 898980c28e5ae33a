/** Holds our plans against the cached truth. Tests run only to confirm a miss. */

import { join } from "@std/path/join";
import type { Baseline } from "../../../lib/audit/baseline.ts";
import { auditedChange, judgePlan, timePlan } from "../../../lib/audit/change.ts";
import { PLACES } from "../../../lib/audit/faults/fault.ts";
import { withFault } from "../../../lib/audit/planting.ts";
import type { AuditedChange } from "../../../lib/audit/schema.ts";
import { brokenImports, certain, leftOut, meetsFailure } from "../../../lib/audit/score.ts";
import { selectedShare } from "../../../lib/audit/totals.ts";
import type { Judged } from "../../../lib/audit/truth.ts";
import { NO_PLAN_FLAGS, planFromFlags } from "../../../lib/cli/planning.ts";
import { markdownCode, markdownText } from "../../../lib/document/markdown.ts";
import { hashDocument } from "../../../lib/document/seal.ts";
import { shortList } from "../../../lib/document/text.ts";
import type { Plan } from "../../../lib/plan/schema.ts";
import { selectionOf } from "../../../lib/run/selection.ts";
import { recordedCopy } from "./copies.ts";
import type { Prepared } from "./projects.ts";
import { kept } from "./shell.ts";
import { grouped, mean, percent, printSection } from "./tables.ts";
import { describe, type Known, knownBaseline, knownFaults, patientSuite } from "./truth.ts";

/** One fault's plan, scored. */
export interface Scored extends Omit<AuditedChange, "fault"> {
  readonly project: string;
  readonly known: Omit<Known, "failures">;
  /** The share of the test time that was selected, and went to tests that pass. */
  readonly needless: number;
  readonly steps: string;
}

async function judge(
  project: Prepared,
  copy: string,
  baseline: Baseline,
  known: Known,
  plan: Plan,
) {
  const selection = selectionOf(plan);
  const doubted = leftOut(selection, known.failures.tests);
  const undecided = brokenImports(known.failures).length > 0 &&
    !meetsFailure(certain(selection), known.failures);
  if (doubted.length === 0 && !undecided) return { ...known, missed: [] };
  const key = await hashDocument([known.id, doubted, undecided && selection]);
  return await kept<Judged>(
    join(project.folder, `confirmed-${project.version}`, `${key}.json`),
    () => judgePlan(patientSuite(project, copy, baseline), plan, known, baseline.failures),
  );
}

function stepsOf({ trace, reasons }: Plan): string {
  if (!trace) return reasons.join(", ");
  const steps = trace.changes.map(({ line, step, test_count }) => `${step}@${line}: ${test_count}`);
  return [...shortList(steps, String, 4), `always: ${trace.always_count}`].join(", ");
}

/** Plans for each of a project's known faults, or for those with the given ids. */
export async function scoreFaults(
  project: Prepared,
  { record, ids }: { record: boolean; ids: readonly string[] },
): Promise<Scored[]> {
  const faults = knownFaults(project).filter(({ id }) => ids.length === 0 || ids.includes(id));
  if (faults.length === 0) return [];
  const baseline = knownBaseline(project)!;
  const copy = await recordedCopy(project, record);
  const scored: Scored[] = [];
  for (const known of faults) {
    await withFault(copy, known.fault, async () => {
      const timed = await timePlan(() =>
        planFromFlags(copy, NO_PLAN_FLAGS, { defaultBranch: true })
      );
      const judged = await judge(project, copy, baseline, known, timed.plan);
      const change = auditedChange(timed, judged, baseline.durations);
      const { failures, ...rest } = known;
      const failing = failures.tests.reduce((sum, id) => sum + (baseline.durations[id] ?? 0), 0);
      const needless = (change.selected_ms - failing) / change.test_ms;
      scored.push({
        ...change,
        project: project.name,
        known: rest,
        needless,
        steps: stepsOf(timed.plan),
      });
    });
  }
  console.error(`Planned for ${scored.length} faults in ${project.name}`);
  return scored;
}

const isMiss = ({ missed_test_ids }: Scored) => missed_test_ids.length > 0;

function summaryRow([name, scored]: readonly [string, readonly Scored[]]): (string | number)[] {
  const breaking = scored.filter(({ failed_count }) => failed_count > 0);
  return [
    name,
    scored.length,
    breaking.length,
    scored.filter(isMiss).length,
    percent(mean(scored.map(selectedShare))),
    percent(mean(breaking.map(selectedShare))),
    percent(mean(scored.map(({ needless }) => needless))),
    percent(mean(scored.map(({ mode }) => Number(mode === "FULL")))),
    `${mean(scored.map(({ plan_ms }) => plan_ms)).toFixed(0)} ms`,
  ];
}

/** Prints the misses, the `widest` needless selections and the totals. Says whether none missed. */
export function printMisses(results: ReadonlyMap<Prepared, Scored[]>, widest: number): boolean {
  const misses = [...results.values()].flat().filter(isMiss);
  const tuned = [...results].flatMap(([{ heldOut }, scored]) => heldOut ? [] : scored);
  const lead = (
    { project, known, steps }: Scored,
  ) => [project, markdownCode(describe(known)), markdownText(steps)];
  printSection(
    "Misses",
    ["Project", "Fault", "Steps", "Left out", "Such as"],
    misses.map((miss) => [
      ...lead(miss),
      `${miss.missed_test_ids.length} of ${miss.failed_count}`,
      miss.missed_test_ids.slice(0, 2).map(markdownCode).join(" "),
    ]),
  );
  printSection(
    "Widest needless selections",
    ["Project", "Fault", "Steps", "Needless time", "Fail"],
    tuned.toSorted((a, b) => b.needless - a.needless).slice(0, widest)
      .map((each) => [...lead(each), percent(each.needless), each.failed_count]),
  );
  const headings = [
    ...["Faults", "Breaking", "Missed", "Test time selected", "For breaking faults", "Needless"],
    ...["FULL plans", "Planning, warm"],
  ];
  const byPlace = PLACES.map((place) =>
    [place, tuned.filter(({ known }) => known.fault.place === place)] as const
  )
    .filter(([, scored]) => scored.length > 0);
  printSection("Planted faults by place", ["Place", ...headings], byPlace.map(summaryRow));
  printSection(
    "Planted faults by project",
    ["Project", ...headings],
    grouped(results).map(summaryRow),
  );
  return misses.length === 0;
}
