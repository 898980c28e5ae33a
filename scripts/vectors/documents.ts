// The documents that vectors are made of, written out from the docs and hashed by Python.
import { fromFileUrl } from "@std/path/from-file-url";
import type { Vector } from "../../lib/conformance/vector.ts";

/** A document, or some of its fields. */
export type Fields = Record<string, unknown>;

const PYTHON = fromFileUrl(new URL("../../.tools/dev/bin/python", import.meta.url));
const HASHER = fromFileUrl(new URL("canonical_hash.py", import.meta.url));

/** The six authorities, as a policy names them. */
export const POWERS: readonly string[] = [
  "formal_proof",
  "execution_policy",
  "release",
  "promotion",
  "merge",
  "consumer_refactor",
];

const DENIED = Object.fromEntries(POWERS.map((power) => [`${power}_authority`, false]));

/** A document's hash, by a computation that shares nothing with lib/. */
export function hashOf(document: Fields): string {
  const args = ["-X", "utf8", "-IS", HASHER, JSON.stringify(document)];
  const { success, stdout } = new Deno.Command(PYTHON, { args, stderr: "inherit" }).outputSync();
  if (!success) throw new Error("Python could not hash a document");
  return new TextDecoder().decode(stdout).trim();
}

/** A rule in its normal form. */
export function rule(
  rule_id: string,
  include: string[],
  test_ids: string[],
  exclude: string[] = [],
): Fields {
  return { rule_id, include, exclude, test_ids, reasons: [rule_id] };
}

/** A policy in its normal form, as long as `fields` are in theirs. */
export function policy(fields: Fields = {}): Fields {
  return {
    schema: "TEVPROBER_REPOSITORY_POLICY_V1",
    policy_id: "example",
    version: "1",
    max_changed_paths: 64,
    default_test_ids: [],
    authority_patterns: [],
    rules: [rule("source", ["src/**"], ["tests/test_a.py"])],
    exact_campaigns: [],
    metadata: {},
    authority: Object.fromEntries(POWERS.map((power) => [power, false])),
    ...fields,
  };
}

/** The sealed plan of `policy()` for src/a.py with seed 7, changed by `fields` before sealing. */
export function plan(fields: Fields = {}): Fields {
  const content = {
    schema: "TEVPROBER_PROBE_PLAN_V1",
    mode: "CAUSAL",
    changed_paths: ["src/a.py"],
    test_ids: ["tests/test_a.py"],
    reasons: ["source"],
    causes: [],
    campaign_id: null,
    default_test_ids: [],
    rules: [{ rule_id: "source", test_ids: ["tests/test_a.py"], path: "src/a.py" }],
    covered_paths: [{ path: "src/a.py", rule_id: "source" }],
    policy_id: "example",
    policy_hash: hashOf(policy()),
    runner: {},
    seed: 7,
    tree: null,
    trace: null,
    ...DENIED,
    ...fields,
  };
  return { ...content, plan_hash: hashOf(content) };
}

/** A sealed FULL plan. */
export function fullPlan(fields: Fields = {}): Fields {
  const asked = { mode: "FULL", reasons: ["full_requested"], causes: [{ kind: "full_requested" }] };
  return plan({ ...asked, test_ids: [], rules: [], covered_paths: [], ...fields });
}

/** A sealed PASS for a plan, changed by `fields` before sealing. */
export function report({ plan_hash, mode, seed }: Fields, fields: Fields = {}): Fields {
  const content = {
    schema: "TEVPROBER_RUN_REPORT_V1",
    plan_hash,
    mode,
    status: "PASS",
    tests: [{ test_id: "tests/test_a.py::test_a", outcome: "passed", duration_ms: 0.125 }],
    not_run: [],
    unexpected_test_ids: [],
    repeated_test_ids: [],
    details: [],
    problems: [],
    tree_check: "none",
    coverage_threshold: "none",
    pytest_args: [],
    pytest_exit_code: 0,
    seed,
    duration_ms: 120,
    output: { text: "1 passed\n", total_bytes: 9, truncated: false },
    versions: {},
    ...DENIED,
    ...fields,
  };
  return { ...content, report_hash: hashOf(content) };
}

/** A call of `plan` for some paths, whose answer is `stdout` with exit code 0 unless given. */
export function planning(
  name: string,
  written: Fields | string,
  paths: readonly string[],
  { flags = [], exit = 0, stdout }: { flags?: string[]; exit?: number; stdout: Fields | string },
): Vector {
  const changed = paths.map((path) => `--changed-path=${path}`);
  const args = ["plan", "--root", "{root}", ...changed, ...flags];
  return { name, files: { ".tevprober/repository.json": written }, args, exit_code: exit, stdout };
}

/** A call of `plan` with a policy that must be refused. */
export function refusing(name: string, written: Fields | string): Vector {
  return planning(name, written, ["src/a.py"], { exit: 2, stdout: "" });
}

/** A call of `verify` on all of `files`. */
export function verifying(name: string, files: Fields, exit: number, ...flags: string[]): Vector {
  const args = ["verify", ...Object.keys(files).map((file) => `{root}/${file}`), ...flags];
  return { name, files, args, exit_code: exit };
}
