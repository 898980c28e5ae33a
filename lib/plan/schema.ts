import * as v from "valibot";
import { AUTHORITY_ENTRIES, CountSchema, HashSchema, StringsSchema } from "../document/fields.ts";
import { RunnerSettingsSchema } from "../policy/runner_settings.ts";
import { TracedSchema } from "./traced.ts";

/** The tree that a plan was made for. */
export const TreeSealSchema = v.strictObject({
  /** Covers tracked and changed files; `null` where the plan was made without git. */
  tree_hash: v.nullable(HashSchema),
  /** Each changed file's content, blind to line ends; `null` for one that is absent. */
  files: v.array(v.strictObject({ path: v.string(), content_hash: v.nullable(HashSchema) })),
});

/** A sealed statement of what must be tested. */
export const PlanSchema = v.strictObject({
  schema: v.literal("TEVPROBER_PROBE_PLAN_V1"),
  mode: v.picklist(["CAUSAL", "FOCUSED", "FULL", "HOLD"]),
  changed_paths: StringsSchema,
  test_ids: StringsSchema,
  reasons: StringsSchema,
  /** The rules that matched, with the ids that each one names. */
  rules: v.array(v.strictObject({ rule_id: v.string(), test_ids: StringsSchema })),
  policy_id: v.string(),
  policy_hash: HashSchema,
  runner: RunnerSettingsSchema,
  seed: CountSchema,
  tree: v.nullable(TreeSealSchema),
  trace: v.nullable(TracedSchema),
  ...AUTHORITY_ENTRIES,
  plan_hash: HashSchema,
});

/** The tree that a plan was made for. */
export type TreeSeal = v.InferOutput<typeof TreeSealSchema>;

/** A sealed plan. */
export type Plan = v.InferOutput<typeof PlanSchema>;
