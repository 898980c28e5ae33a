import { markdownBlock, markdownCode, markdownText } from "../document/markdown.ts";
import { shortList } from "../document/text.ts";
import type { Plan } from "../plan/schema.ts";
import { prefixesOf } from "../policy/test_ids.ts";
import { isFailure } from "../run/results.ts";
import type { Report } from "./schema.ts";
import { caveats, irregularIds, tally } from "./wording.ts";

// These keep a summary well under the mebibyte that GitHub accepts.
const MAX_FAILURES = 20;
const MAX_FAILURE_LENGTH = 6000;

function list(heading: string, items: readonly string[], format: (text: string) => string): string {
  if (items.length === 0) return "";
  return `### ${heading}\n\n${shortList(items, format).map((line) => `- ${line}`).join("\n")}`;
}

function failures(report: Report): string[] {
  const failed = report.tests.filter(({ outcome }) => isFailure(outcome));
  const causes = new Set(failed.flatMap(({ test_id }) => prefixesOf(test_id)));
  const details = report.details.filter(({ test_id }) => causes.has(test_id));
  return [
    list("Failed", failed.map(({ test_id }) => test_id), markdownCode),
    ...details.slice(0, MAX_FAILURES).map(({ test_id, message, text }) =>
      `#### ${markdownCode(test_id)}\n\n` +
      markdownBlock((text || message).slice(-MAX_FAILURE_LENGTH).toWellFormed())
    ),
  ];
}

/** A run as Markdown for a CI page. `redact` is for the text that comes from the plan. */
export function markdownSummary(
  report: Report,
  plan: Plan,
  redact: (text: string) => string,
): string {
  const flaky = report.tests.filter(({ outcome }) => outcome === "flaky");
  const problems = report.problems.map(({ message, hint }) => `${message}. ${hint}`);
  return [
    `## TEVProber: ${report.status}`,
    `${report.mode} plan ${markdownCode(report.plan_hash.slice(0, 12))}. ${tally(report)}.`,
    ...caveats(report).map((caveat) => `${caveat}.`),
    list("Problems", problems, markdownText),
    ...failures(report),
    list("Passed only on a rerun", flaky.map(({ test_id }) => test_id), markdownCode),
    ...irregularIds(report).map(({ heading, ids }) => list(heading, ids, markdownCode)),
    list("Reasons", plan.reasons, (reason) => markdownText(redact(reason))),
    list("Changed", plan.changed_paths, (path) => markdownCode(redact(path))),
  ].filter(Boolean).join("\n\n") + "\n";
}
