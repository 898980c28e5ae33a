import { plural, quote, shortList } from "../document/text.ts";
import { type NotRun, OUTCOMES } from "../run/results.ts";
import type { Report } from "./schema.ts";

const NOT_RUN: Record<NotRun["reason"], string> = {
  not_found: "Not found",
  unfinished: "Cut off while running",
  not_started: "Not started",
  removed: "Removed by the change",
  deselected: "Dropped by the project's filters",
};

/** The ids that keep a run from being exactly its plan, under headings. */
export function irregularIds(report: Report): { heading: string; ids: string[] }[] {
  return [
    ...Object.entries(NOT_RUN).map(([reason, heading]) => ({
      heading,
      ids: report.not_run.filter((entry) => entry.reason === reason).map(({ test_id }) => test_id),
    })),
    { heading: "Ran but not planned", ids: report.unexpected_test_ids },
    { heading: "Ran more than once", ids: report.repeated_test_ids },
  ].filter(({ ids }) => ids.length > 0);
}

/** All that is wrong with a run besides its failed tests, in plain lines. */
export function faultLines(report: Report): string[] {
  return [
    ...report.problems.map(({ message }) => message),
    ...irregularIds(report).map(({ heading, ids }) =>
      `${heading}: ${shortList(ids, quote).join(", ")}`
    ),
  ];
}

/** Such as "3 tests in 0.21s: 2 passed, 1 failed; 4 not run". */
export function tally(report: Report): string {
  const counts = OUTCOMES.flatMap((outcome) => {
    const count = report.tests.filter((test) => test.outcome === outcome).length;
    return count === 0 ? [] : outcome === "error" ? plural(count, "error") : `${count} ${outcome}`;
  });
  const seconds = (report.duration_ms / 1000).toFixed(2);
  const ran = counts.length > 0
    ? `${plural(report.tests.length, "test")} in ${seconds}s: ${counts.join(", ")}`
    : report.status === "PASS"
    ? "No test needed to run"
    : "No test ran";
  return report.not_run.length > 0 ? `${ran}; ${report.not_run.length} not run` : ran;
}

/** What a run did not check, and what it takes to repeat it. */
export function caveats(report: Report): string[] {
  return [
    report.shard !== undefined &&
    `This is shard ${report.shard.index} of ${report.shard.count}; only their merge judges the plan`,
    report.random_order === true &&
    `The order was random, with seed ${report.seed}; the same plan, or --seed ${report.seed}, repeats it`,
    report.coverage_threshold === "not_evaluated" &&
    "The coverage threshold was not evaluated, because only the whole suite, unsharded, can meet it",
    report.tree_check === "changed_files" &&
    "Without git, only the changed files were compared with the plan",
  ].filter((caveat): caveat is string => caveat !== false);
}
