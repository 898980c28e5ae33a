import { markdownCode, markdownText } from "../document/markdown.ts";
import { shortList } from "../document/text.ts";
import { explainMode, headline } from "./explain.ts";
import type { Plan } from "./schema.ts";

/** CI systems refuse a summary of more than about a megabyte. */
const ITEMS_SHOWN = 200;

function section(
  title: string,
  items: readonly string[],
  show: (item: string) => string,
): string[] {
  if (items.length === 0) return [];
  const lines = shortList(items, show, ITEMS_SHOWN).map((line) => `- ${line}`);
  return [`### ${title}`, lines.join("\n")];
}

/** A plan as a summary for a pull request or a CI page. Paths and ids stay text. */
export function planMarkdown(plan: Plan): string {
  return [
    `## TEVProber plan: ${plan.mode}`,
    `${plan.mode}: ${headline(plan)}.`,
    ...section("Why", explainMode(plan), markdownText),
    ...section("Tests", plan.test_ids, markdownCode),
    ...section("Changed paths", plan.changed_paths, markdownCode),
    `Policy ${markdownCode(plan.policy_id)}, plan ${markdownCode(plan.plan_hash)}\n`,
  ].join("\n\n");
}
