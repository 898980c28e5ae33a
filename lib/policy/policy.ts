import { parseHandWritten } from "../document/parse.ts";
import { seal } from "../document/seal.ts";
import { compareText, sortedSet } from "../document/sets.ts";
import { normalRunner } from "./runner_settings.ts";
import {
  type Campaign,
  DEFAULT_POLICY_PATH,
  type PolicyDocument,
  PolicySchema,
  type RuleDocument,
} from "./schema.ts";

/** Which tests a change to some paths needs. */
export type Rule = RuleDocument & { exclude: string[] };

/** A policy in its normal form, with the hash of that form. */
export type Policy = Omit<PolicyDocument, "$schema" | "rules"> & {
  rules: Rule[];
  policy_hash: string;
};

/**
 * Reads a policy's text. Layout, comments and the order of rules or set members do not change the
 * result. Throws a `ProberError` that gives `name`, and each fault's line, field and remedy.
 */
export async function parsePolicy(
  text: string,
  name: string = DEFAULT_POLICY_PATH,
): Promise<Policy> {
  const { $schema: _, runner, ...written } = await parseHandWritten(PolicySchema, text, name);
  return await seal({
    ...written,
    default_test_ids: normalSet(written.default_test_ids),
    authority_patterns: sortedSet(written.authority_patterns),
    rules: written.rules.map(normalRule).sort((a, b) => compareText(a.rule_id, b.rule_id)),
    exact_campaigns: written.exact_campaigns.map(normalCampaign)
      .sort((a, b) => compareText(a.campaign_id, b.campaign_id)),
    ...runner && Object.keys(runner).length > 0 && { runner: normalRunner(runner) },
  }, "policy_hash");
}

function normalRule(rule: RuleDocument): Rule {
  return {
    rule_id: rule.rule_id,
    include: sortedSet(rule.include),
    exclude: sortedSet(rule.exclude ?? []),
    test_ids: normalSet(rule.test_ids),
    reasons: sortedSet(rule.reasons),
    ...rule.from_trace && { from_trace: true },
  };
}

function normalCampaign(campaign: Campaign): Campaign {
  return {
    campaign_id: campaign.campaign_id,
    changed_paths: normalSet(campaign.changed_paths.map((path) => path.replace(/\/$/, ""))),
    test_ids: normalSet(campaign.test_ids),
    reasons: sortedSet(campaign.reasons),
  };
}

/** Paths or ids without the "./" and doubled slashes that pytest and git never print. */
function normalSet(ids: readonly string[]): string[] {
  return sortedSet(ids.map((id) => {
    if (!/\.\/|\/\//.test(id)) return id;
    const [path = "", ...names] = id.split("::");
    return [path.replace(/\/+/g, "/").replace(/(?<=^|\/)\.\//g, "") || ".", ...names].join("::");
  }));
}
