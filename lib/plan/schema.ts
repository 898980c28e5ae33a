import * as v from "valibot";
import { TreeSealSchema } from "../changes/schema.ts";
import { AUTHORITY_ENTRIES, CountSchema, HashSchema, StringsSchema } from "../document/fields.ts";
import { RunnerSettingsSchema } from "../policy/runner_settings.ts";
import { CauseSchema, ModeSchema } from "./causes.ts";
import { TracedSchema } from "./traced.ts";

/** A sealed statement of what must be tested. */
export const PlanSchema = v.strictObject({
  schema: v.literal("TEVPROBER_PROBE_PLAN_V1"),
  mode: ModeSchema,
  /** One that ends in `/` stands for everything under it. */
  changed_paths: StringsSchema,
  test_ids: StringsSchema,
  reasons: StringsSchema,
  /** Why the mode is not CAUSAL. */
  causes: v.array(CauseSchema),
  /** The campaign that was asked for. */
  campaign_id: v.nullable(v.string()),
  /** In a CAUSAL plan, the ids that run whatever changed. */
  default_test_ids: StringsSchema,
  /** In a CAUSAL plan, the rules that matched: the ids that each names, and its first path. */
  rules: v.array(
    v.strictObject({ rule_id: v.string(), test_ids: StringsSchema, path: v.string() }),
  ),
  /** In a CAUSAL plan, each changed path with one rule that accounts for it. */
  covered_paths: v.array(v.strictObject({ path: v.string(), rule_id: v.string() })),
  policy_id: v.string(),
  policy_hash: HashSchema,
  runner: RunnerSettingsSchema,
  seed: CountSchema,
  tree: v.nullable(TreeSealSchema),
  trace: v.nullable(TracedSchema),
  ...AUTHORITY_ENTRIES,
  plan_hash: HashSchema,
});

/** A sealed plan. */
export type Plan = v.InferOutput<typeof PlanSchema>;
