/** How a test can end. `flaky` is a pass on the project's own rerun. */
export const OUTCOMES = [
  "passed",
  "failed",
  "error",
  "skipped",
  "xfailed",
  "xpassed",
  "flaky",
] as const;

/** How a run can end. */
export const STATUSES = ["PASS", "FAIL", "MISMATCH", "TIMEOUT", "ERROR"] as const;

/** Why something planned has no result. Only `removed` and `deselected` allow a PASS. */
export const NOT_RUN_REASONS = [
  "not_found",
  "not_started",
  "unfinished",
  "removed",
  "deselected",
] as const;

/** How a test ended. */
export type Outcome = typeof OUTCOMES[number];

/** How a run ended. */
export type Status = typeof STATUSES[number];

/** One run of one test. */
export interface TestResult {
  readonly test_id: string;
  readonly outcome: Outcome;
  readonly duration_ms: number;
}

/** A planned id without a result. */
export interface NotRun {
  readonly test_id: string;
  readonly reason: typeof NOT_RUN_REASONS[number];
}

/** Why a test failed or was skipped: in one line, and in full. */
export interface Detail {
  readonly test_id: string;
  readonly message: string;
  readonly text: string;
}

/** Something that went wrong outside any one test, with its remedy. */
export interface Problem {
  readonly message: string;
  readonly hint: string;
}

/** Whether an outcome turns a run red. */
export function isFailure(outcome: Outcome): boolean {
  return outcome === "failed" || outcome === "error";
}

/** Whether the project's own change or filters account for an id that did not run. */
export function isExcused({ reason }: NotRun): boolean {
  return reason === "removed" || reason === "deselected";
}
