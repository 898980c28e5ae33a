import type { Vector } from "../../lib/conformance/vector.ts";
import { type Fields, fullPlan, plan, report, verifying } from "./documents.ts";

const TEST = "tests/test_a.py::test_a";

function ended(outcome: string): Fields {
  return { tests: [{ test_id: TEST, outcome, duration_ms: 1.5 }] };
}

/** Which reports are sound, and belong to a plan. */
export function reports(): Vector[] {
  const [causal, full] = [plan(), fullPlan()];
  const failed = { ...ended("failed"), status: "FAIL", pytest_exit_code: 1 };
  const shard = { manifest_hash: "0".repeat(64), index: 1, count: 2 };
  const judging = (name: string, document: Fields, exit: number, ...flags: string[]) =>
    verifying(name, { "plan.json": causal, "report.json": document }, exit, ...flags);
  const sealing = (name: string, fields: Fields, exit: number) =>
    judging(name, report(causal, fields), exit);
  const releasing = (name: string, document: Fields, exit: number) =>
    verifying(name, { "plan.json": full, "report.json": document }, exit, "--require-mode=FULL");
  return [
    sealing("a PASS for its plan is accepted", {}, 0),
    sealing("a FAIL is a sound report", failed, 0),
    sealing("a PASS may hold a flaky test", ended("flaky"), 0),
    judging("a FAIL edited into a PASS is refused", {
      ...report(causal, failed),
      ...ended("passed"),
      status: "PASS",
    }, 5),
    judging("a report for another plan is refused", report(plan({ seed: 8 })), 5),
    sealing("a report with another mode than its plan is refused", { mode: "FULL" }, 5),
    sealing("a report that claims an authority is refused", { release_authority: true }, 2),
    sealing("an unknown status is refused", { status: "OK" }, 2),
    sealing("an unknown outcome is refused", ended("fine"), 2),
    sealing("an unknown field is refused", { approved: true }, 2),
    sealing("a PASS with a failed test is refused", ended("failed"), 2),
    sealing("a PASS with a test that did not start is refused", {
      not_run: [{ test_id: "tests/test_a.py::test_b", reason: "not_started" }],
    }, 2),
    sealing("a PASS with an unplanned test is refused", { unexpected_test_ids: [TEST] }, 2),
    sealing("a PASS with a repeated test is refused", { repeated_test_ids: [TEST] }, 2),
    releasing("a FULL PASS meets --require-mode FULL", report(full), 0),
    releasing("a FULL FAIL does not", report(full, failed), 1),
    releasing("one shard's PASS does not", report(full, { shard }), 1),
    judging("a CAUSAL PASS does not", report(causal), 5, "--require-mode=FULL"),
  ];
}
