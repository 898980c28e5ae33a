import * as v from "valibot";
import { CountSchema, StringsSchema } from "../document/fields.ts";
import { compareText, sortedSet } from "../document/sets.ts";

/** The limits of a run where neither the policy nor a flag sets them, and the most they can be. */
export const RUN_LIMITS = {
  timeoutSeconds: { default: 3600, max: 7 * 24 * 3600 },
  maxOutputBytes: { default: 1024 * 1024, max: 64 * 1024 * 1024 },
} as const;

const ArgumentSchema = v.pipe(v.string(), v.regex(/^[^\0]*$/, "Expected text without a NUL"));

const VariableSchema = v.pipe(
  v.string(),
  v.regex(/^[A-Za-z_][A-Za-z0-9_]*$/, "Expected the name of an environment variable"),
);

const MarkerSchema = v.pipe(
  v.string(),
  v.regex(/^[A-Za-z][A-Za-z0-9_]*$/, 'Expected the bare name of a marker, such as "network"'),
);

const TextSchema = v.pipe(v.string(), v.regex(/\S/, "Expected text that is not blank"));

/** The policy's `runner` object, which every plan seals. */
export interface RunnerSettings {
  timeout_seconds?: number;
  max_output_bytes?: number;
  /** Arguments that count as part of the project's `addopts`. Their order matters. */
  pytest_args?: string[];
  /** Folders, relative to the root, that go first on `PYTHONPATH`. Their order matters. */
  pythonpath?: string[];
  /** Variables to set for pytest. */
  env?: Record<string, string>;
  /** Variables to redact besides those whose names look like credentials. */
  secret_variables?: string[];
  /** Variables whose values a trace is bound to. */
  trace_variables?: string[];
  /** Runs the tests in an order that the plan's seed decides. */
  random_order?: boolean;
  /** Keeps tests from the user's credentials, home, git identity and network. */
  hermetic?: boolean;
  /** Variables that a hermetic run leaves as they are. */
  keep_variables?: string[];
  /** Markers that let a test of a hermetic run use the network. */
  network_markers?: string[];
  /** A skip fails if its reason holds one of these, in any case. `*` stands for any text. */
  forbidden_skips?: string[];
  /** Ids, or prefixes of ids, for which any skip fails. */
  unskippable_test_ids?: string[];
}

/** Validates {@link RunnerSettings}. */
export const RunnerSettingsSchema = v.strictObject({
  timeout_seconds: v.exactOptional(
    v.pipe(v.number(), v.gtValue(0), v.maxValue(RUN_LIMITS.timeoutSeconds.max)),
  ),
  max_output_bytes: v.exactOptional(v.pipe(CountSchema, v.maxValue(RUN_LIMITS.maxOutputBytes.max))),
  pytest_args: v.exactOptional(v.array(ArgumentSchema)),
  pythonpath: v.exactOptional(v.array(ArgumentSchema)),
  env: v.exactOptional(v.record(VariableSchema, ArgumentSchema)),
  secret_variables: v.exactOptional(v.array(VariableSchema)),
  trace_variables: v.exactOptional(StringsSchema),
  random_order: v.exactOptional(v.boolean()),
  hermetic: v.exactOptional(v.boolean()),
  keep_variables: v.exactOptional(v.array(VariableSchema)),
  network_markers: v.exactOptional(v.array(MarkerSchema)),
  forbidden_skips: v.exactOptional(v.array(TextSchema)),
  unskippable_test_ids: v.exactOptional(v.array(TextSchema)),
}) satisfies v.GenericSchema<unknown, RunnerSettings>;

const SETS = [
  "secret_variables",
  "trace_variables",
  "keep_variables",
  "network_markers",
  "forbidden_skips",
  "unskippable_test_ids",
] as const;

/** The settings in a form that does not depend on how their sets and keys were ordered. */
export function normalRunner(runner: RunnerSettings): RunnerSettings {
  const normal = { ...runner };
  for (const field of SETS) if (runner[field]) normal[field] = sortedSet(runner[field]);
  // The hash ignores the order of keys, but a plan's bytes would not.
  if (runner.env) {
    normal.env = Object.fromEntries(
      Object.entries(runner.env).sort(([a], [b]) => compareText(a, b)),
    );
  }
  return normal;
}
