import { isWithin } from "../changes/change_set.ts";
import { plural, printable, quote, shortList } from "../document/text.ts";
import type { Policy } from "../policy/policy.ts";
import { applies, RuleIndex } from "../policy/rule_index.ts";
import { selects } from "../policy/test_ids.ts";
import { type Step, STEPS } from "../trace/steps.ts";
import { describeCause } from "./causes.ts";
import type { Plan } from "./schema.ts";

/** What a plan asks for, in a few words that follow its mode. */
export function headline({ mode, test_ids, changed_paths, trace }: Plan): string {
  if (mode === "HOLD") return "nothing may run";
  const ids = trace
    ? `${trace.test_ids.length} of ${plural(trace.recorded_count, "recorded test")}`
    : plural(test_ids.length, "test id");
  const what = mode === "FULL" ? "the whole suite" : ids;
  return changed_paths.length === 0
    ? what
    : `${what} for ${plural(changed_paths.length, "changed path")}`;
}

/** Why a plan has its mode and its ids: one printable sentence for each cause or rule. */
export function explainMode(plan: Plan): string[] {
  const defaults = plan.default_test_ids.length;
  return [
    ...plan.causes.map(describeCause),
    ...plan.trace ? explainTracedChanges(plan) : [],
    ...plan.rules.filter(({ test_ids }) => !plan.trace || test_ids.length > 0).map((
      { rule_id, path, test_ids },
    ) => `${quote(path)} matches the rule ${quote(rule_id)}, which names ${listIds(test_ids)}`),
    ...defaults > 0 ? [`The policy always runs ${listIds(plan.default_test_ids)}`] : [],
  ];
}

/** A file, or a line of it. */
export function placeOf({ path, line }: { path: string; line: number }): string {
  return line > 0 ? printable(`${path}:${line}`) : quote(path);
}

/** A change, and how far it was followed. */
export function describeChange(change: { path: string; line: number; step: Step }): string {
  return `${placeOf(change)} changed, which reaches ${STEPS[change.step]}`;
}

function tracedChanges({ trace }: Plan, path?: string): string[] {
  const changes = trace?.changes.filter((change) => (path ?? change.path) === change.path) ?? [];
  // Each test counts once, for the first change that reached it.
  const none = trace?.test_ids.length ? "no further test" : "no recorded test";
  return changes.map((change) =>
    `${describeChange(change)}: ${change.test_count > 0 ? plural(change.test_count, "test") : none}`
  );
}

function explainTracedChanges(plan: Plan): string[] {
  const { always_count, changes, reshaped_paths } = plan.trace!;
  const changed = new Set(plan.changed_paths);
  const edited = reshaped_paths.filter((path) => changed.has(path));
  const noticed = new Set(changes.map(({ path }) => path));
  return [
    ...plan.changed_paths.length === 0 ? ["Nothing has changed since the trace was recorded"] : [],
    ...tracedChanges(plan),
    ...edited.length > 0 ? [`Any new tests run too, in ${listIds(edited)}`] : [],
    ...plan.changed_paths.filter((path) => !noticed.has(path)).map((path) =>
      `${quote(path)} reaches no recorded test`
    ),
    ...always_count > 0
      ? [
        `Tests that always run, having failed, skipped or not been followed when recorded: ${always_count}`,
      ]
      : [],
  ];
}

function listIds(ids: readonly string[]): string {
  return shortList(ids, quote, 3).join(", ") || "no test";
}

/** Why a test is in or out, or what a path does. `policy` adds the rules that did not match. */
export function explainSubject(plan: Plan, subject: string, policy?: Policy): string[] {
  if (subject.includes("::")) return explainTest(plan, subject, policy);
  const changed = plan.changed_paths.filter((path) =>
    isWithin(path, subject) || path.endsWith("/") && isWithin(subject, path.slice(0, -1))
  );
  const aboutPath = changed.length > 0
    ? changed.flatMap(pathExplainer(plan, policy))
    : [`${quote(subject)} did not change`, ...policy ? indent(rulerOf(policy)(subject)) : []];
  // A bare name may be a file of tests as well as a path that can change.
  const named = plan.test_ids.concat(policy?.rules.flatMap((rule) => rule.test_ids) ?? []);
  const mayHoldTests = /test/i.test(subject) ||
    named.some((id) => id !== "." && overlap(id, subject));
  return mayHoldTests ? [...explainTest(plan, subject, policy), ...aboutPath] : aboutPath;
}

const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

const overlap = (a: string, b: string): boolean => selects(a, b) || selects(b, a);

function pathExplainer(plan: Plan, policy: Policy | undefined): (path: string) => string[] {
  const said = new Map<string | undefined, string[]>();
  for (const { path, rule_id } of plan.covered_paths) {
    said.set(path, [`The rule ${quote(rule_id)} covers it`]);
  }
  const rulesFor = policy && rulerOf(policy);
  const causes = new Map(plan.causes.map((cause) => [cause.path, [describeCause(cause)]]));
  return (path) => [
    `${quote(path)} changed`,
    ...indent(causes.get(path) ?? rulesFor?.(path) ?? said.get(path) ?? []),
    ...indent(tracedChanges(plan, path)),
  ];
}

function rulerOf(policy: Policy): (path: string) => string[] {
  const index = new RuleIndex(policy);
  return (path) => {
    const { authority, matches } = index.lookUp(path);
    if (authority !== undefined) {
      return [`It matches the authority pattern ${quote(authority)}, so a change to it gives FULL`];
    }
    const lines = policy.rules.filter((rule) => rule.include.some((glob) => matches.some.has(glob)))
      .map((rule) => {
        if (!applies(rule, matches)) return `The rule ${quote(rule.rule_id)} excludes it`;
        const what = rule.from_trace ? "leaves it to the trace" : `names ${listIds(rule.test_ids)}`;
        return `It matches the rule ${quote(rule.rule_id)}, which ${what}`;
      });
    return lines.length > 0 ? lines : ["No rule covers it, so a change to it gives FULL"];
  };
}

function explainTest(plan: Plan, id: string, policy: Policy | undefined): string[] {
  if (plan.mode === "HOLD") return [`${quote(id)} is out: a HOLD plan runs nothing`];
  if (plan.mode === "FULL") return [`${quote(id)} is in: a FULL plan asks for the whole suite`];
  const related = (ids: readonly string[]) => ids.filter((named) => overlap(named, id));
  const sources = [
    { ids: plan.default_test_ids, says: "The policy always runs" },
    ...plan.rules.map(({ rule_id, path, test_ids }) => ({
      ids: test_ids,
      says: `${quote(path)} changed and matches the rule ${quote(rule_id)}, which names`,
    })),
    { ids: plan.trace?.test_ids ?? [], says: "The trace selects" },
    ...plan.campaign_id === null
      ? []
      : [{ ids: plan.test_ids, says: `The campaign ${quote(plan.campaign_id)} names` }],
  ];
  if (related(plan.test_ids).length > 0) {
    const whole = plan.test_ids.some((named) => selects(named, id));
    const lines = sources.filter(({ ids }) => related(ids).length > 0)
      .map(({ ids, says }) => `${says} ${listIds(related(ids))}`);
    return [`${quote(id)} is ${whole ? "in" : "partly in"}`, ...indent(lines)];
  }
  if (plan.mode === "FOCUSED") return [`${quote(id)} is out: the campaign does not name it`];
  if (plan.trace) {
    return [`${quote(id)} is out, unless it is new: no change reaches it, and no rule names it`];
  }
  const idle = policy?.rules.filter((rule) => related(rule.test_ids).length > 0)
    .map((rule) => `The rule ${quote(rule.rule_id)} names it, but applies to no changed path`);
  return [
    `${quote(id)} is out: no rule that matched names it, and it is not a default test`,
    ...indent(
      idle?.length === 0 ? ["No other rule names it either, so only FULL runs it"] : idle ?? [],
    ),
  ];
}
