import { ProberError } from "../document/error.ts";
import { printable, quote } from "../document/text.ts";
import type { Guard, Mutant } from "./guard.ts";
import type { MutantVerdict } from "./report.ts";

/** What a guard test made of one mutant. */
export interface Finding {
  readonly verdict: MutantVerdict;
  /** One line, free of secrets. */
  readonly cause: string;
  /** The tests that killed it. */
  readonly failedTestIds?: readonly string[];
}

/** A guard test that has passed on the untouched tree. */
export interface Baseline {
  /** The tests that the guard's id stands for. */
  readonly testIds: readonly string[];
  /** Those that the project's own filters drop unless they are named. */
  readonly filteredTestIds?: readonly string[];
  readonly versions: Readonly<Record<string, string>>;
  /**
   * Runs the test again while `mutant` is in place. The framework may start at once, but nothing
   * may write to the tree until `planned` resolves, or the plan would take that for a change.
   */
  judge(mutant: Mutant, timeoutSeconds: number, planned: Promise<unknown>): Promise<Finding>;
}

/** A test framework, as the mutation engine needs it. */
export interface Judge {
  /** The plans whose test does not exist, found without running any. */
  lacking(guards: readonly Guard[]): Promise<Guard[]>;
  /** Runs the test on the untouched tree. Throws {@link notGreen} unless all of it passes. */
  baseline(guard: Guard, signal: AbortSignal): Promise<Baseline>;
}

/** The refusal of a guard whose test does not pass to begin with. */
export function notGreen({ file, testId }: Guard, causes: readonly string[]): ProberError {
  return new ProberError(
    "precondition",
    [`The baseline of ${quote(file)} is not green:`, ...causes.map(printable)].join("\n  "),
    `Make ${quote(testId)} run and pass on the untouched files. A skip, an expected failure or a ` +
      "pass on a rerun is not enough",
  );
}

/** The finding for a test that had to be stopped. */
export function timedOut(timeoutSeconds: number): Finding {
  const cause = `The test neither passed nor failed in ${Number(timeoutSeconds.toFixed(1))} s`;
  return { verdict: "timed_out", cause };
}

/** The finding for a mutant that Ctrl-C kept from being judged. */
export const INTERRUPTED: Finding = { verdict: "not_run", cause: "The run was interrupted" };
