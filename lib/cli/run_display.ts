import { plural, printable, shortList } from "../document/text.ts";
import { paint, say, showProgress, usesColour, writeStderr } from "../io/terminal.ts";
import type { Report } from "../report/schema.ts";
import { caveats, irregularIds, tally } from "../report/wording.ts";
import type { SessionEvent } from "../run/events.ts";
import { type Detail, isFailure } from "../run/results.ts";

// deno-lint-ignore no-control-regex
const PIECES = /\x1b\[[0-9;]*m|\r?\n|\t|[^\x1b\r\n\t]+|[\x1b\r]/g;

/** Passes pytest's output on. Colours stay, and any other code that a terminal obeys becomes text. */
export class OutputEcho {
  #atLineStart = true;
  /** The start of a colour code or line end whose rest has not come yet. */
  #partial = "";

  readonly write = (more: string): void => {
    const text = this.#partial + more;
    // deno-lint-ignore no-control-regex
    this.#partial = /(\x1b(\[[0-9;]{0,30})?|\r)$/.exec(text.slice(-32))?.[0] ?? "";
    const shown = text.slice(0, text.length - this.#partial.length).replace(PIECES, (piece) => {
      if (piece.startsWith("\x1b[")) return usesColour() ? piece : "";
      return /^[\r\n\t]/.test(piece) ? piece.replace(/\r\n?/, "\n") : printable(piece);
    });
    if (shown === "") return;
    this.#atLineStart = shown.endsWith("\n");
    writeStderr(shown);
  };

  /** Leaves the terminal on a fresh line, in its own colour. */
  end(): void {
    if (usesColour()) writeStderr("\x1b[0m");
    if (!this.#atLineStart) say();
  }
}

/** Shows a heading and the first of its lines, if it has any. */
export function sayList(heading: string, lines: readonly string[]): void {
  if (lines.length === 0) return;
  say(`${heading}:`);
  for (const line of shortList(lines, printable)) say(`  ${line}`);
}

/** Shows failures in full, where pytest's own output is not shown. */
export function sayDetails(details: readonly Detail[]): void {
  const echo = new OutputEcho();
  const blocks = shortList(
    details,
    (each) => `___ ${each.test_id} ___\n${each.text || each.message}`,
  );
  for (const block of blocks) echo.write(`${block}\n`);
  echo.end();
}

/** Counts finished tests on one line, for when pytest's own output is not shown as it comes. */
export function jobProgress(): (event: SessionEvent) => void {
  let [ended, failed] = [0, 0];
  return (event) => {
    if (event.type !== "end") return;
    ended++;
    if (event.phases.some((phase) => phase.endsWith(" failed"))) failed++;
    showProgress(`${plural(ended, "test")} run${failed > 0 ? `, ${failed} failed` : ""}`);
  };
}

/** Closes a run on standard error with what pytest's own summary does not say, and the status. */
export function sayVerdict(report: Report, inParts = false): void {
  // pytest lists its failures itself, unless it died, its output was cut or it saw only a part.
  if (inParts || report.output.truncated || report.pytest_exit_code !== 1) {
    const messages = new Map(report.details.map(({ test_id, message }) => [test_id, message]));
    const failed = report.tests.filter(({ outcome }) => isFailure(outcome));
    sayList(
      "Failed",
      failed.map(({ test_id }) => [test_id, messages.get(test_id)].filter(Boolean).join(" - ")),
    );
  }
  const flaky = report.tests.filter(({ outcome }) => outcome === "flaky");
  sayList("Passed only on a rerun", flaky.map(({ test_id }) => test_id));
  for (const { heading, ids } of irregularIds(report)) sayList(heading, ids);
  const label = report.status === "PASS" ? paint("yellow", "warning") : paint("red", "error");
  report.problems.forEach(({ message, hint }, index) => {
    say(`${label}: ${printable(message)}`);
    if (hint !== report.problems[index + 1]?.hint) say(`${paint("cyan", "hint")}: ${hint}`);
  });
  for (const caveat of caveats(report)) say(`note: ${caveat}`);
  const status = paint("bold", paint(report.status === "PASS" ? "green" : "red", report.status));
  say(`${status}  ${tally(report)}`);
}
