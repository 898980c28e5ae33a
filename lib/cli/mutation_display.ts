import { plural, printable } from "../document/text.ts";
import type { MutationEvent } from "../guards/engine.ts";
import {
  type MutantResult,
  type MutantVerdict,
  type MutationReport,
  VERDICTS,
} from "../guards/report.ts";
import { paint, say, showProgress } from "../io/terminal.ts";

const HINTS: Readonly<Partial<Record<MutantVerdict, string>>> = {
  survived: "Make the test assert what a surviving edit breaks",
  invalid: "Choose edits that change behaviour and leave the code importable",
  shadowed: "Make the tests import the working tree, with `pip install -e .` or the policy's " +
    "runner.pythonpath",
  timed_out: "Choose an edit under which the test ends, or raise --timeout",
};

const UNSELECTED_HINT = "Add the guard test to the policy's rule for the edited file";
const INDENT = " ".repeat(11);

const wordFor = (verdict: MutantVerdict) => verdict.replace("_", " ");

function sayDiff(diff: string): void {
  for (const line of diff.slice(0, -1).split("\n")) {
    const text = line.split("\t").map(printable).join("\t");
    say(INDENT + paint(line[0] === "+" ? "green" : line[0] === "-" ? "red" : "dim", text));
  }
}

function sayResult({ verdict, path, line, cause, diff, selected }: MutantResult): void {
  const label = paint(verdict === "killed" ? "green" : "red", wordFor(verdict).padStart(9));
  say(`${label}  ${printable(`${path}:${line}  ${cause}`)}`);
  if (verdict !== "killed" && verdict !== "not_run") sayDiff(diff);
  if (selected === false) {
    const warning = "The policy would not have selected the guard test for this edit";
    say(`${INDENT}${paint("yellow", "warning:")} ${warning}`);
  }
}

/** Shows each verdict as it comes and, on a terminal, how far the run of `total` mutants is. */
export function mutationDisplay(total: number): (event: MutationEvent) => void {
  let started = 0;
  return (event) => {
    if (event.type === "baseline") showProgress(`Baseline: ${event.guard.testId}`);
    else if (event.type === "result") sayResult(event.result);
    else if (event.type === "guard") {
      say(`${paint("bold", printable(event.guard.testId))}  ${printable(event.guard.file)}`);
    } else {
      const { target, line } = event.mutant;
      showProgress(`Mutant ${++started} of ${total}: ${target.path}:${line}`);
    }
  };
}

/** Closes a mutation run with what to do about it, and its status. */
export function sayMutationVerdict({ status, guards }: MutationReport): void {
  const mutants = guards.flatMap((guard) => guard.mutants);
  const counts = VERDICTS.map((verdict) =>
    [verdict, mutants.filter((mutant) => mutant.verdict === verdict).length] as const
  ).filter(([, count]) => count > 0);
  const unselected = mutants.filter(({ selected }) => selected === false).length;
  for (
    const hint of [...counts.map(([verdict]) => HINTS[verdict]), unselected && UNSELECTED_HINT]
  ) {
    if (hint) say(`${paint("cyan", "hint:")} ${hint}`);
  }
  const tally = counts.map(([verdict, count]) => `${count} ${wordFor(verdict)}`).join(", ");
  say(
    `${paint("bold", paint(status === "PASS" ? "green" : "red", status))}  ` +
      `${plural(mutants.length, "mutant")}: ${tally}` +
      (unselected > 0 ? `; the policy would miss ${unselected}` : ""),
  );
}
