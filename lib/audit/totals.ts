import { NO_AUTHORITY } from "../document/fields.ts";
import { seal } from "../document/seal.ts";
import { compareText, entryOf } from "../document/sets.ts";
import type { Audit, AuditedChange } from "./schema.ts";

const WIDEST_FILES = 15;

/** The part of the test time that was selected, from 0 to 1. */
export function selectedShare(times: { test_ms: number; selected_ms: number }): number {
  return times.test_ms === 0 ? 1 : Math.min(1, times.selected_ms / times.test_ms);
}

/** The sums over some changes. */
export function totalsOf(changes: readonly AuditedChange[]): Audit["totals"] {
  const sum = (part: (change: AuditedChange) => number | boolean) =>
    Math.round(changes.reduce((total, change) => total + Number(part(change)), 0) * 1000) / 1000;
  return {
    change_count: changes.length,
    breaking_count: sum(({ failed_count }) => failed_count > 0),
    missed_count: sum(({ missed_test_ids }) => missed_test_ids.length > 0),
    full_count: sum(({ mode }) => mode === "FULL"),
    test_ms: sum(({ test_ms }) => test_ms),
    selected_ms: sum(({ selected_ms }) => selected_ms),
    plan_ms: sum(({ plan_ms }) => plan_ms),
  };
}

function widestFiles(changes: readonly AuditedChange[]): Audit["widest_files"] {
  const byPath = new Map<string, { reason: string; changes: Set<AuditedChange> }>();
  // Widest first, so that each file keeps the reason of its widest run.
  for (const change of changes.toSorted((a, b) => selectedShare(b) - selectedShare(a))) {
    for (const { path, reason } of change.widened_by) {
      entryOf(byPath, path, () => ({ reason, changes: new Set() })).changes.add(change);
    }
  }
  return [...byPath].map(([path, { reason, changes }]) => {
    const totals = totalsOf([...changes]);
    const { change_count, full_count } = totals;
    return { path, change_count, full_count, mean_selected_share: selectedShare(totals), reason };
  }).sort((a, b) =>
    b.mean_selected_share - a.mean_selected_share || b.change_count - a.change_count ||
    compareText(a.path, b.path)
  ).slice(0, WIDEST_FILES);
}

/** What an audit found. */
export type Findings = Pick<Audit, "changes" | "skipped_commits">;

/** Adds up the findings, and seals them. */
export function sealAudit(
  about: Pick<Audit, "kind" | "policy_id" | "policy_hash" | "seed">,
  { changes, skipped_commits }: Findings,
): Promise<Audit> {
  const { kind, policy_id, policy_hash, seed } = about;
  return seal({
    schema: "TEVPROBER_AUDIT_V1" as const,
    kind,
    policy_id,
    policy_hash,
    seed,
    totals: totalsOf(changes),
    widest_files: widestFiles(changes),
    changes,
    skipped_commits,
    ...NO_AUTHORITY,
  }, "audit_hash");
}
