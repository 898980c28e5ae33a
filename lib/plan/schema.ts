import * as v from "valibot";
import { type TreeSeal, TreeSealSchema } from "../changes/schema.ts";
import {
  AUTHORITY_ENTRIES,
  CountSchema,
  HashSchema,
  type NO_AUTHORITY,
  StringsSchema,
} from "../document/fields.ts";
import { type RunnerSettings, RunnerSettingsSchema } from "../policy/runner_settings.ts";
import { type Cause, CauseSchema, type Mode, ModeSchema } from "./causes.ts";
import { type Traced, TracedSchema } from "./traced.ts";

/** A sealed statement of what must be tested. */
export type Plan = typeof NO_AUTHORITY & {
  schema: "TEVPROBER_PROBE_PLAN_V1";
  mode: Mode;
  /** One that ends in `/` stands for everything under it. */
  changed_paths: string[];
  test_ids: string[];
  reasons: string[];
  /** Why the mode is not CAUSAL. */
  causes: Cause[];
  /** The campaign that was asked for. */
  campaign_id: string | null;
  /** In a CAUSAL plan, the ids that run whatever changed. */
  default_test_ids: string[];
  /** In a CAUSAL plan, the rules that matched: the ids that each names, and its first path. */
  rules: { rule_id: string; test_ids: string[]; path: string }[];
  /** In a CAUSAL plan, each changed path with one rule that accounts for it. */
  covered_paths: { path: string; rule_id: string }[];
  policy_id: string;
  policy_hash: string;
  runner: RunnerSettings;
  seed: number;
  tree: TreeSeal | null;
  trace: Traced | null;
  plan_hash: string;
};

/** Validates a `Plan`. The type is spelt out because JSR cannot infer one for a public API. */
export const PlanSchema = v.strictObject({
  schema: v.literal("TEVPROBER_PROBE_PLAN_V1"),
  mode: ModeSchema,
  changed_paths: StringsSchema,
  test_ids: StringsSchema,
  reasons: StringsSchema,
  causes: v.array(CauseSchema),
  campaign_id: v.nullable(v.string()),
  default_test_ids: StringsSchema,
  rules: v.array(
    v.strictObject({ rule_id: v.string(), test_ids: StringsSchema, path: v.string() }),
  ),
  covered_paths: v.array(v.strictObject({ path: v.string(), rule_id: v.string() })),
  policy_id: v.string(),
  policy_hash: HashSchema,
  runner: RunnerSettingsSchema,
  seed: CountSchema,
  tree: v.nullable(TreeSealSchema),
  trace: v.nullable(TracedSchema),
  ...AUTHORITY_ENTRIES,
  plan_hash: HashSchema,
}) satisfies v.GenericSchema<unknown, Plan>;
