import { ProberError } from "../document/error.ts";
import { parseSealed } from "../document/parse.ts";
import { quote } from "../document/text.ts";
import { isExcused, isFailure } from "../run/results.ts";
import { type Report, ReportSchema } from "./schema.ts";

/**
 * Reads a report's text and verifies its seal. Throws a `ProberError` that names the file: `seal` if
 * the report was edited, and `input` if it is malformed or says PASS against its own results.
 */
export async function parseReport(text: string, name = "the report"): Promise<Report> {
  return checkReport(await parseSealed(ReportSchema, "report_hash", text, name), name);
}

/** The report, unless its results rule out its PASS. Anyone can seal, so a seal does not show this. */
export function checkReport(report: Report, name: string): Report {
  const against = report.tests.find(({ outcome }) => isFailure(outcome))?.test_id ??
    report.not_run.find((entry) => !isExcused(entry))?.test_id ??
    report.unexpected_test_ids[0] ?? report.repeated_test_ids[0];
  if (report.status !== "PASS" || against === undefined) return report;
  throw new ProberError(
    "input",
    `Cannot use ${quote(name)}: it says PASS, which its entry for ${quote(against)} rules out`,
    "Run the plan again",
  );
}
