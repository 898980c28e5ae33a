import { sortedSet } from "../document/sets.ts";
import { quote } from "../document/text.ts";
import { GlobIndex } from "./glob_index.ts";
import type { Policy } from "./policy.ts";
import { RuleIndex } from "./rule_index.ts";
import { asPrefix, prefixesOf } from "./test_ids.ts";

/** Lists in a policy, each with the words for where it stands. */
type Places = readonly (readonly [place: string, values: readonly string[]])[];

/** A sentence for each glob that matches none of the project's files. */
export function deadGlobs(policy: Policy, files: readonly string[]): string[] {
  const places: Places = [
    ["authority_patterns", policy.authority_patterns],
    ...policy.rules.flatMap(({ rule_id, include, exclude }): Places => [
      [`the rule ${quote(rule_id)}`, include],
      [`the exclude of the rule ${quote(rule_id)}`, exclude],
    ]),
  ];
  const index = new GlobIndex(places.flatMap(([, globs]) => globs));
  const live = new Set<string>();
  for (const file of files) for (const glob of index.match(file).some) live.add(glob);
  const folders = new Set(files.flatMap((file) => prefixesOf(file).slice(0, -1)));
  // The files above the root are not listed, so nothing is known about their globs.
  return places.flatMap(([place, globs]) =>
    globs.filter((glob) => !live.has(glob) && !glob.startsWith("../")).map((glob) =>
      `${quote(glob)} in ${place}${
        folders.has(glob) ? `; a folder is written ${quote(`${glob}/`)}` : ""
      }`
    )
  );
}

/** The files that no rule or authority pattern accounts for. */
export function uncoveredFiles(policy: Policy, files: readonly string[]): string[] {
  const index = new RuleIndex(policy);
  return files.filter((file) => {
    const { authority, rule, traceRule } = index.lookUp(file);
    return (authority ?? rule ?? traceRule) === undefined;
  });
}

function namedIds(policy: Policy): Places {
  return [
    ["default_test_ids", policy.default_test_ids],
    ...policy.rules.map(({ rule_id, test_ids }) =>
      [`the rule ${quote(rule_id)}`, test_ids] as const
    ),
    ...policy.exact_campaigns.map(({ campaign_id, test_ids }) =>
      [`the campaign ${quote(campaign_id)}`, test_ids] as const
    ),
  ];
}

/** Every test id that a policy names. */
export function policyTestIds(policy: Policy): string[] {
  return sortedSet(namedIds(policy).flatMap(([, ids]) => ids));
}

/** A sentence for each place where the policy names one of the ids that match no test. */
export function staleIds(policy: Policy, unmatched: readonly string[]): string[] {
  const stale = new Set(unmatched.map(asPrefix));
  return namedIds(policy).flatMap(([place, ids]) =>
    ids.filter((id) => stale.has(asPrefix(id))).map((id) => `${quote(id)} in ${place}`)
  );
}
