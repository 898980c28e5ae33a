import type { Plan } from "../plan/schema.ts";

/** Which tests a session runs: everything that any of the fields asks for. */
export interface Selection {
  /** The project's whole default suite. */
  readonly whole?: boolean;
  /** Ids from a policy: a folder or file with the project's filters, a class or test without. */
  readonly named?: readonly string[];
  /** Whole ids from a trace or a shard. The project's filters apply. */
  readonly exact?: readonly string[];
  /** Files in which everything runs but the spared ids, if pytest's own walk finds tests there. */
  readonly recollect?: readonly {
    readonly path: string;
    readonly spared_test_ids: readonly string[];
    /** If there are any, the file is passed over once all these modules have been imported. */
    readonly unless_imported?: readonly string[];
  }[];
  /** Narrows all of the above to one shard. */
  readonly share?: Share;
}

/** Which shard of which manifest. Shards count from 1. */
export interface ShardLabel {
  readonly manifest_hash: string;
  readonly index: number;
  readonly count: number;
}

/** One shard's part of a selection. A test in its files that no shard has runs, and is reported. */
export interface Share {
  /** Absent for a part that no manifest holds. */
  readonly shard?: ShardLabel;
  readonly test_ids: readonly string[];
  /** The tests in the same files that belong to other shards. */
  readonly foreign: readonly string[];
}

/** What a plan that is not HOLD asks for. */
export function selectionOf(plan: Plan): Selection {
  if (plan.mode === "FULL") return { whole: true };
  if (plan.trace === null) return { named: plan.test_ids };
  const tracedOnly = new Set(plan.trace.test_ids);
  for (const id of plan.trace.named_test_ids) tracedOnly.delete(id);
  return {
    named: plan.test_ids.filter((id) => !tracedOnly.has(id)),
    exact: plan.trace.test_ids,
    recollect: plan.trace.recollect,
  };
}

/** Whether a selection asks for nothing at all. */
export function isEmpty({ whole, named, exact, recollect, share }: Selection): boolean {
  if (share) return share.test_ids.length === 0;
  return !whole && !named?.length && !exact?.length && !recollect?.length;
}
