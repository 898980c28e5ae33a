import * as v from "valibot";
import { sortedSet } from "../document/sets.ts";
import { printable, quote } from "../document/text.ts";
import type { Obstacle } from "../trace/select/changes.ts";

/** Validates a `Mode`. */
export const ModeSchema = v.picklist(["CAUSAL", "FOCUSED", "FULL", "HOLD"]);

/** How much a plan asks for. */
export type Mode = "CAUSAL" | "FOCUSED" | "FULL" | "HOLD";

/** Words for one cause. `path` is already quoted, and either may be empty. */
type Wording = (path: string, detail: string) => string;

/** What can make a plan other than CAUSAL. */
export type CauseKind =
  | "path_outside_root"
  | "no_changes"
  | "unknown_campaign"
  | "campaign_path_unchanged"
  | "campaign_path_undeclared"
  | "campaign_changes_policy"
  | "exact_campaign"
  | "full_requested"
  | "policy_changed"
  | "authority_path"
  | "too_many_paths"
  | "uncovered_path"
  | "uncovered_outer_path"
  | "no_trace"
  | "unusable_trace"
  | Obstacle["kind"];

/** One reason for a plan's mode. */
export interface Cause {
  readonly kind: CauseKind;
  /** The path that it is about. One outside the root that was given as absolute is left out. */
  readonly path?: string;
  /** The pattern, limit, campaign or commits involved. */
  readonly detail?: string;
}

const PATHS_SUGGESTED = 5;

/** The remedy for files that nothing uses. Above the root, a file stands for its neighbour project. */
function testFreeHint(paths: readonly string[]): string {
  const places = paths.map((path) => /^(\.\.\/)+[^/]+\/?/.exec(path)?.[0] ?? path);
  const include = sortedSet(places).slice(0, PATHS_SUGGESTED)
    .map((place) => place.replace(/[*?[{}]/g, "[$&]").replace(/^!|\\/g, "?"));
  const rule = `{"rule_id": ${quote(`unused ${include[0]}`)}, "include": [${
    include.map(quote).join(", ")
  }], "test_ids": [], "reasons": ["unused"]}`;
  return "If a run writes it, have git ignore it. If no test needs it, add this to the policy's " +
    `"rules"; a test that is seen to use it is still selected:\n  ${rule}`;
}

const RECORD = "Record one with `tevprober record`";

/** What each cause says, and what a user can do about it. */
const CAUSES: Record<CauseKind, { says: Wording; hint?: string | typeof testFreeHint }> = {
  path_outside_root: {
    says: (path) => `${path || "An absolute path"} is outside the project's root`,
    hint: "Declare paths from the root, or name another root with --root",
  },
  no_changes: {
    says: (_, compared) => `Nothing changed${compared && `: ${printable(compared)}`}`,
    hint: "Name the change with --since REF or --changed-path PATH",
  },
  unknown_campaign: {
    says: (_, id) => `The policy has no campaign ${quote(id)}`,
    hint: 'Use a "campaign_id" from the policy\'s "exact_campaigns"',
  },
  campaign_path_unchanged: {
    says: (path) => `The campaign declares ${path}, which did not change`,
    hint: "A campaign needs exactly its declared paths; plan without --campaign",
  },
  campaign_path_undeclared: {
    says: (path) => `${path} changed, which the campaign does not declare`,
    hint: "A campaign needs exactly its declared paths; plan without --campaign",
  },
  campaign_changes_policy: {
    says: (path) => `A campaign cannot cover a change to the policy, ${path}`,
    hint: "Plan without --campaign",
  },
  exact_campaign: {
    says: (_, id) => `The campaign ${quote(id)} was asked for, and its paths match`,
  },
  full_requested: { says: () => "--full was asked for" },
  policy_changed: { says: (path) => `The policy changed: ${path}` },
  authority_path: { says: (path, glob) => `${path} matches the authority pattern ${quote(glob)}` },
  too_many_paths: {
    says: (_, limit) => `More paths changed than max_changed_paths, ${printable(limit)}`,
  },
  uncovered_path: {
    says: (path) => `No rule covers ${path}`,
    hint: 'Add a rule for it; one with empty "test_ids" says that it needs no test',
  },
  uncovered_outer_path: {
    says: (path) => `${path} changed above the project's root, and no rule says whether it matters`,
    hint: 'Add a rule whose glob starts with "../"; with empty "test_ids" it does not matter',
  },
  no_trace: {
    says: (path) =>
      path ? `${path} is left to the trace, and there is none` : "There is no trace yet",
    hint: RECORD,
  },
  unusable_trace: { says: (_, why) => `The trace cannot be used: ${printable(why)}`, hint: RECORD },
  unused_path: {
    says: (path) => `No test was seen to use ${path}, and no other rule covers it`,
    hint: testFreeHint,
  },
  unparsable_path: { says: (path, why) => `${path} cannot be compared: ${printable(why)}` },
  configuration_changed: { says: (path) => `${path} can configure pytest` },
  import_system_changed: {
    says: (path) => `${path} changes which modules or files a name leads to`,
  },
  process_state: {
    says: (path, where) =>
      `${path} changes the whole process or pytest's session${where && ` (${printable(where)})`}`,
  },
  unfollowed_session: {
    says: (_, where) =>
      `The whole session depends on a process that could not be followed${
        where && ` (${printable(where)})`
      }`,
    hint: "Start that process in a fixture, so that only the fixture's users always run",
  },
};

/** Validates a `Cause`. */
export const CauseSchema: v.GenericSchema<Cause> = v.strictObject({
  kind: v.picklist(Object.keys(CAUSES) as CauseKind[]),
  path: v.exactOptional(v.string()),
  detail: v.exactOptional(v.string()),
});

/** A cause as a member of a plan's `reasons`, such as `uncovered_path:tools/gen.py`. */
export function reasonOf({ kind, path }: Cause): string {
  return path === undefined ? kind : `${kind}:${path}`;
}

/** A cause as a sentence that is safe to print. */
export function describeCause({ kind, path, detail }: Cause): string {
  return CAUSES[kind].says(path === undefined ? "" : quote(path), detail ?? "");
}

/** What a user can do about some causes, each remedy once. */
export function hintsFor(causes: readonly Cause[]): string[] {
  const hints = [...new Set(causes.map(({ kind }) => kind))].map((kind) => {
    const { hint } = CAUSES[kind];
    if (typeof hint !== "function") return hint;
    return hint(causes.flatMap((cause) => cause.kind === kind && cause.path || []));
  });
  return [...new Set(hints)].filter((hint) => hint !== undefined);
}
