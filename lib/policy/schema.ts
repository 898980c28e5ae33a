import * as v from "valibot";
import { checkFaults, describeValue, excerpt, type Fault, isObject } from "../document/faults.ts";
import { CountSchema, DeniedSchema } from "../document/fields.ts";
import { GlobError, parseGlob } from "./glob.ts";
import { type RunnerSettings, RunnerSettingsSchema } from "./runner_settings.ts";
import { fileOf } from "./test_ids.ts";

/** A policy as its file spells it. */
export interface PolicyDocument {
  $schema?: string;
  schema: "TEVPROBER_REPOSITORY_POLICY_V1";
  policy_id: string;
  version: string;
  max_changed_paths: number;
  default_test_ids: string[];
  authority_patterns: string[];
  rules: RuleDocument[];
  exact_campaigns: Campaign[];
  runner?: RunnerSettings;
  metadata: Record<string, string>;
  authority: Record<
    "formal_proof" | "execution_policy" | "release" | "promotion" | "merge" | "consumer_refactor",
    false
  >;
}

/** A rule as a policy's file spells it. */
export interface RuleDocument {
  rule_id: string;
  include: string[];
  exclude?: string[];
  test_ids: string[];
  reasons: string[];
  from_trace?: boolean;
}

/** Exact paths, and the exact tests that `--campaign` runs for them. */
export interface Campaign {
  campaign_id: string;
  changed_paths: string[];
  test_ids: string[];
  reasons: string[];
}

/** Where a project keeps its policy, unless `--policy` says otherwise. */
export const DEFAULT_POLICY_PATH = ".tevprober/repository.json";

/** How many globs a policy's braces may add, all told. */
const EXPANSION_LIMIT = 200_000;

const fault = (cause: string, remedy: string): Fault[] => [{ field: [], cause, remedy }];

function pathFaults(path: string, what: string): Fault[] {
  if (/^(\/|[a-z]:[\\/])/i.test(path) || path.split("/").includes("..")) {
    return fault(`${what} leaves the root`, 'Write it from the project\'s root, without ".."');
  }
  if (path.includes("\\")) return fault(`${what} holds a backslash`, 'Separate folders with "/"');
  if (/[*?]/.test(path)) return fault(`${what} is a glob`, "Name each file or folder in full");
  return path.trim() === "" ? fault(`${what} names no file`, "Name a file or folder") : [];
}

function testIdFaults(id: string): Fault[] {
  if (/^\w[\w/-]*(\.py(::\w+)*)?$/.test(id)) return [];
  const what = `The test id ${excerpt(id)}`;
  if (id.startsWith("-")) {
    return fault(`${what} is an option`, 'Put options in "runner": {"pytest_args": [...]}');
  }
  if (id !== id.trim() || /\p{Cc}/u.test(id)) {
    const remedy = "Write it as `pytest --collect-only -q` prints it";
    return fault(`${what} holds a control character or an outer space`, remedy);
  }
  return pathFaults(fileOf(id), what);
}

/** Checks all of a policy's globs together, since their braces share one limit. */
function* globFaults(
  policy: Pick<PolicyDocument, "authority_patterns" | "rules">,
): Iterable<Fault> {
  let added = 0;
  function* check(globs: readonly string[], ...field: (string | number)[]): Iterable<Fault> {
    for (let at = 0; at < globs.length && added <= EXPANSION_LIMIT; at++) {
      try {
        added += parseGlob(globs[at]!).length - 1;
        if (added <= EXPANSION_LIMIT) continue;
        const cause = `takes the policy over the limit of ${EXPANSION_LIMIT} brace alternatives`;
        throw new GlobError(globs[at]!, cause, 'Use "*" or "[a-z]" in place of some braces');
      } catch (error) {
        if (!(error instanceof GlobError)) throw error;
        yield { field: [...field, at], cause: error.message, remedy: error.remedy };
      }
    }
  }
  yield* check(policy.authority_patterns, "authority_patterns");
  for (const [at, rule] of policy.rules.entries()) {
    yield* check(rule.include, "rules", at, "include");
    if (rule.exclude?.length) yield* check(rule.exclude, "rules", at, "exclude");
  }
}

function repeatedIds<K extends string>(key: K) {
  return function* (items: readonly Readonly<Record<K, string>>[]): Iterable<Fault> {
    const seen = new Set<string>();
    for (const [at, { [key]: id }] of items.entries()) {
      if (seen.has(id)) {
        const remedy = "Give each its own id, or merge the two";
        yield { field: [at, key], cause: `Repeated id ${excerpt(id)}`, remedy };
      }
      seen.add(id);
    }
  };
}

function* metadataFaults(metadata: Record<string, unknown>): Iterable<Fault> {
  for (const [key, value] of Object.entries(metadata)) {
    if (typeof value === "string") continue;
    const remedy = "Metadata holds text only; write it in double quotes";
    yield { field: [key], cause: `Found ${describeValue(value)}`, remedy };
  }
}

/** Text to text. `v.record` would silently drop keys such as "constructor", and so not hash them. */
export const MetadataSchema = v.pipe(
  v.custom<Record<string, string>>(isObject, "Write an object in braces"),
  checkFaults<Record<string, string>>(metadataFaults),
);

const NameSchema = v.pipe(v.string(), v.nonEmpty("Write at least one character"));
const TestIdsSchema = v.array(v.pipe(v.string(), checkFaults(testIdFaults)));
const GlobsSchema = v.array(v.string());

function described<S extends v.GenericSchema>(schema: S, description: string) {
  return v.pipe(schema, v.description<v.InferOutput<S>, string>(description));
}

const RuleSchema = v.strictObject({
  rule_id: NameSchema,
  include: v.pipe(GlobsSchema, v.minLength(1, "List at least one glob, or remove the rule")),
  exclude: v.exactOptional(GlobsSchema),
  test_ids: described(TestIdsSchema, "pytest ids or prefixes. None means that no test is needed."),
  reasons: v.array(NameSchema),
  from_trace: v.exactOptional(described(v.boolean(), "Lets the trace select for these paths.")),
});

const CampaignSchema = v.strictObject({
  campaign_id: NameSchema,
  changed_paths: v.pipe(
    v.array(
      v.pipe(v.string(), checkFaults((path) => pathFaults(path, `The path ${excerpt(path)}`))),
    ),
    v.minLength(1, "List at least one path"),
  ),
  test_ids: v.pipe(TestIdsSchema, v.minLength(1, "List at least one test id")),
  reasons: v.array(NameSchema),
});

const PolicyFieldsSchema = v.strictObject({
  $schema: v.exactOptional(v.string()),
  schema: v.literal("TEVPROBER_REPOSITORY_POLICY_V1"),
  policy_id: NameSchema,
  version: NameSchema,
  max_changed_paths: described(CountSchema, "More changed paths than this give FULL."),
  default_test_ids: described(TestIdsSchema, "Tests that every CAUSAL plan runs."),
  authority_patterns: described(GlobsSchema, "A change that matches one of these gives FULL."),
  rules: v.pipe(v.array(RuleSchema), checkFaults<RuleDocument[]>(repeatedIds("rule_id"))),
  exact_campaigns: v.pipe(
    v.array(CampaignSchema),
    checkFaults<Campaign[]>(repeatedIds("campaign_id")),
  ),
  runner: v.exactOptional(RunnerSettingsSchema),
  metadata: MetadataSchema,
  authority: v.strictObject({
    formal_proof: DeniedSchema,
    execution_policy: DeniedSchema,
    release: DeniedSchema,
    promotion: DeniedSchema,
    merge: DeniedSchema,
    consumer_refactor: DeniedSchema,
  }),
});

/** Validates a `PolicyDocument`. */
export const PolicySchema = v.pipe(PolicyFieldsSchema, checkFaults<PolicyDocument>(globFaults));
