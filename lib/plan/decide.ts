import { type ChangeSet, isWithin, leavesRoot } from "../changes/change_set.ts";
import { compareText } from "../document/sets.ts";
import type { Policy } from "../policy/policy.ts";
import { RuleIndex } from "../policy/rule_index.ts";
import type { Cause, Mode } from "./causes.ts";
import type { TraceAdvice, TracedPath } from "./from_trace.ts";
import type { Plan } from "./schema.ts";

/** What a decision is made from. */
export interface Question {
  readonly policy: Policy;
  readonly changes: ChangeSet;
  /** The changes as the plan lists them. */
  readonly paths: readonly string[];
  readonly policyPaths: readonly string[];
  readonly campaign: string | undefined;
  readonly full: boolean;
  /** How many of the paths were declared, and not just found to differ from the trace. */
  readonly declaredCount: number;
  readonly trace: TraceAdvice | undefined;
  readonly traceProblem: string | undefined;
}

/** A mode, with what a plan holds to run it and to explain it. Sets are not yet sorted. */
export type Decision =
  & { readonly mode: Mode }
  & Partial<
    Pick<
      Plan,
      "causes" | "test_ids" | "reasons" | "default_test_ids" | "rules" | "covered_paths" | "trace"
    >
  >;

/** Whether a path is absolute on any system, and so says something about one machine. */
export function isAbsolutePath(path: string): boolean {
  return leavesRoot(path) && !path.startsWith("..");
}

/** The first that applies of HOLD, FOCUSED, FULL and CAUSAL. */
export function decide(question: Question): Decision {
  const causes = holdCauses(question);
  if (causes.length > 0) return { mode: "HOLD", causes };
  return question.campaign === undefined
    ? decideByRules(question)
    : decideCampaign(question, question.campaign);
}

function holdCauses({ policy, changes, paths }: Question): Cause[] {
  if (changes.escaping.length > 0) {
    const kind = "path_outside_root";
    const causes = changes.escaping.filter((path) => !isAbsolutePath(path))
      .map((path): Cause => ({ kind, path }));
    return changes.escaping.some(isAbsolutePath) ? [{ kind }, ...causes] : causes;
  }
  if (paths.length > 0 || policy.rules.some((rule) => rule.from_trace)) return [];
  if (changes.compared === null) return [{ kind: "no_changes" }];
  const { ref, base, head } = changes.compared;
  const detail = `the files are as at ${base ?? "no commit"}, the merge base of ${ref} and HEAD, ${
    head ?? "which has no commit"
  }`;
  return [{ kind: "no_changes", detail }];
}

function holdsPolicy(path: string, policyPaths: readonly string[]): boolean {
  if (!path.endsWith("/")) return policyPaths.includes(path);
  return policyPaths.some((file) => isWithin(file, path.slice(0, -1)));
}

function decideCampaign({ policy, paths, policyPaths }: Question, id: string): Decision {
  const campaign = policy.exact_campaigns.find(({ campaign_id }) => campaign_id === id);
  if (!campaign) return { mode: "HOLD", causes: [{ kind: "unknown_campaign", detail: id }] };
  const declared = new Set(campaign.changed_paths);
  const causes: Cause[] = [];
  for (const path of paths) {
    if (!declared.delete(path.replace(/\/$/, ""))) {
      causes.push({ kind: "campaign_path_undeclared", path });
    } else if (holdsPolicy(path, policyPaths)) {
      causes.push({ kind: "campaign_changes_policy", path });
    }
  }
  for (const path of declared) causes.push({ kind: "campaign_path_unchanged", path });
  if (causes.length > 0) return { mode: "HOLD", causes };
  const { test_ids, reasons } = campaign;
  return { mode: "FOCUSED", causes: [{ kind: "exact_campaign", detail: id }], test_ids, reasons };
}

function decideByRules(question: Question): Decision {
  const { policy, paths, policyPaths, full, trace } = question;
  const causes: Cause[] = full ? [{ kind: "full_requested" }] : [];
  if (question.declaredCount > policy.max_changed_paths) {
    causes.push({ kind: "too_many_paths", detail: String(policy.max_changed_paths) });
  }
  const index = new RuleIndex(policy);
  const rulings = paths.map((path) => [path, index.lookUp(path)] as const);
  const covered_paths: Plan["covered_paths"] = [];
  const tracedPaths: TracedPath[] = [];
  for (const [path, { authority, rule, traceRule }] of rulings) {
    if (holdsPolicy(path, policyPaths)) causes.push({ kind: "policy_changed", path });
    else if (authority !== undefined) {
      causes.push({ kind: "authority_path", path, detail: authority });
    } else if (rule ?? traceRule) {
      covered_paths.push({ path, rule_id: (rule ?? traceRule)!.rule_id });
      if (traceRule || trace?.takesAll) {
        tracedPaths.push({ path, hasOtherRule: rule !== undefined });
      }
    } else {causes.push({
        kind: leavesRoot(path) ? "uncovered_outer_path" : "uncovered_path",
        path,
      });}
  }
  // With no changes at all, only a trace rule has kept the plan from HOLD.
  if (!trace && !full && (tracedPaths.length > 0 || paths.length === 0)) {
    return { mode: "FULL", causes: causes.concat(untraced(tracedPaths, question.traceProblem)) };
  }
  if (causes.length > 0) return { mode: "FULL", causes };
  const selection = trace?.select(tracedPaths);
  if (selection?.obstacles.length) return { mode: "FULL", causes: [...selection.obstacles] };

  const matched = [...index.applying(rulings)].sort(([a], [b]) =>
    compareText(a.rule_id, b.rule_id)
  );
  const named = policy.default_test_ids.concat(matched.flatMap(([rule]) => rule.test_ids));
  const traced = selection && trace!.describe(selection, named);
  return {
    mode: "CAUSAL",
    test_ids: named.concat(traced?.test_ids ?? []),
    reasons: paths.length === 0 ? ["nothing_changed"] : matched.flatMap(([rule]) => rule.reasons),
    trace: traced ?? null,
    default_test_ids: policy.default_test_ids,
    rules: matched.map(([{ rule_id, test_ids }, path]) => ({ rule_id, test_ids, path })),
    covered_paths,
  };
}

/** Without a trace, nothing is known about the paths that are left to it. */
function untraced(paths: readonly TracedPath[], problem: string | undefined): Cause[] {
  if (problem) return [{ kind: "unusable_trace", detail: problem }];
  const kind = "no_trace";
  return paths.length === 0 ? [{ kind }] : paths.map(({ path }) => ({ kind, path }));
}
