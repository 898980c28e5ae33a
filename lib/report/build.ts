import { NO_AUTHORITY } from "../document/fields.ts";
import { seal } from "../document/seal.ts";
import { compareText, entryOf } from "../document/sets.ts";
import { quote } from "../document/text.ts";
import type { Plan } from "../plan/schema.ts";
import { eventOf } from "../run/events.ts";
import { reportable } from "../run/output.ts";
import {
  isShuffled,
  keepsCoverageThreshold,
  outputLimit,
  type SessionRequest,
} from "../run/request.ts";
import type { Detail, NotRun, Problem } from "../run/results.ts";
import type { Selection } from "../run/selection.ts";
import type { Session } from "../run/session.ts";
import type { Verdict } from "../run/verdict.ts";
import { VERSION } from "../version.ts";
import { importProblems } from "./import_problem.ts";
import type { Report } from "./schema.ts";

/** Everything that a report is made from. */
export interface Run {
  readonly plan: Plan;
  readonly request: SessionRequest;
  readonly session: Session;
  readonly verdict: Verdict;
  readonly treeCheck: Report["tree_check"];
}

const MAX_UNMATCHED_PROBLEMS = 50;
const MAX_MESSAGE_LENGTH = 500;

/** Says who asked for each id that matched nothing. */
export function unmatchedProblems(
  plan: Plan,
  selection: Selection,
  notRun: readonly NotRun[],
): Problem[] {
  const missing = notRun.filter(({ reason }) => reason === "not_found");
  if (missing.length === 0) return [];
  const named = new Set(selection.share ? [] : selection.named);
  const rules = new Map<string, string[]>();
  for (const { rule_id, test_ids } of plan.rules) {
    for (const id of test_ids) entryOf(rules, id, () => []).push(`rule ${quote(rule_id)}`);
  }
  const otherwise = plan.mode === "FOCUSED" ? "the campaign" : "default_test_ids";
  return missing.slice(0, MAX_UNMATCHED_PROBLEMS).map(({ test_id }) =>
    named.has(test_id)
      ? {
        message: `No test matches ${quote(test_id)}, named by ` +
          (rules.get(test_id)?.join(" and ") ?? otherwise),
        hint: "Correct the id in the policy. A folder or file means only the tests that the " +
          "project's own filters keep; `tevprober check` lists every stale id",
      }
      : {
        message: `The selected test ${quote(test_id)} was not collected`,
        hint:
          `${selection.share ? "Make the manifest in the shards' environment" : "Record again"}` +
          ", and give tests ids that are the same in every run",
      }
  );
}

/** Redacts before it cuts, and keeps every message but only `budget` characters of full text. */
function boundedDetails(
  details: readonly Detail[],
  clean: (text: string) => string,
  budget: number,
) {
  return details.toSorted((a, b) => compareText(a.test_id, b.test_id)).map((detail) => {
    const fits = detail.text.length <= budget;
    if (fits) budget -= detail.text.length;
    return {
      test_id: clean(detail.test_id),
      message: clean(detail.message).slice(0, MAX_MESSAGE_LENGTH).toWellFormed(),
      text: fits ? clean(detail.text) : "",
    };
  });
}

function coverageThreshold({ request, session, verdict }: Run): Report["coverage_threshold"] {
  if (!eventOf(session.events, "configured")?.coverage_threshold) return "none";
  const complete = session.ending.kind !== "timeout" && verdict.status !== "ERROR" &&
    verdict.not_run.length === 0;
  return keepsCoverageThreshold(request) && complete ? "evaluated" : "not_evaluated";
}

function versionsOf({ events }: Session): Report["versions"] {
  const loaded = eventOf(events, "loaded");
  const versions = Object.entries({
    ...eventOf(events, "configured")?.plugins,
    ...loaded && { python: loaded.python, pytest: loaded.pytest },
  }).map((entry) => entry.map((text) => text.toWellFormed()));
  return { ...Object.fromEntries(versions), tevprober: VERSION };
}

/** The sealed report of a run, with every secret redacted. */
export function buildReport(run: Run): Promise<Report> {
  const { plan, request, session, verdict } = run;
  const clean = (text: string) => reportable(text, session.redactor);
  const cleanId = <T extends { test_id: string }>(entry: T) => ({
    ...entry,
    test_id: clean(entry.test_id),
  });
  const loaded = eventOf(session.events, "loaded");
  return seal({
    schema: "TEVPROBER_RUN_REPORT_V1" as const,
    plan_hash: plan.plan_hash,
    mode: plan.mode,
    status: verdict.status,
    tests: verdict.tests.map(cleanId),
    not_run: verdict.not_run.map(cleanId),
    unexpected_test_ids: verdict.unexpected_test_ids.map(clean),
    repeated_test_ids: verdict.repeated_test_ids.map(clean),
    details: boundedDetails(verdict.details, clean, outputLimit(request)),
    problems: [
      ...verdict.problems,
      ...importProblems(request.root, verdict),
      ...unmatchedProblems(plan, request.selection, verdict.not_run),
    ]
      .map(({ message, hint }) => ({ message: clean(message), hint })),
    tree_check: run.treeCheck,
    coverage_threshold: coverageThreshold(run),
    pytest_args: (request.passthrough ?? []).map(clean),
    pytest_exit_code: session.ending.kind === "exited" && loaded ? session.ending.code : null,
    seed: plan.seed,
    ...isShuffled(request) && { random_order: true as const },
    ...request.selection.share?.shard && { shard: request.selection.share.shard },
    duration_ms: Math.round(session.durationMs),
    output: session.output,
    versions: versionsOf(session),
    ...NO_AUTHORITY,
  }, "report_hash");
}
