import { ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";
import type { Plan } from "../plan/schema.ts";
import { admitPlan, type RunOptions } from "../report/run_plan.ts";
import { type Collection, collectTests } from "../run/collect.ts";
import { isEmpty } from "../run/selection.ts";
import { createManifest, type Manifest, MAX_SHARDS } from "./manifest.ts";

/** A plan's collection, and its manifest unless something failed to collect. */
export interface Sharded {
  readonly collection: Collection;
  readonly manifest: Manifest | null;
}

const NOTHING: Collection = {
  testIds: [],
  unmatched: [],
  errors: [],
  skipped: [],
  skips: [],
  deselected: [],
  groups: {},
  revealing: [],
};

/**
 * Verifies a plan, collects its tests once, and partitions them into `count` shards. Throws a
 * `ProberError` if the plan may not run, or if it asks for tests and none is collected.
 */
export async function shardPlan(plan: Plan, count: number, options: RunOptions): Promise<Sharded> {
  if (!Number.isInteger(count) || count < 1 || count > MAX_SHARDS) {
    const hint = `Give a whole number from 1 to ${MAX_SHARDS}`;
    throw new ProberError("usage", `Cannot make ${count} shards`, hint);
  }
  const { request } = await admitPlan(plan, options);
  const { selection } = request;
  const collection = isEmpty(selection) ? NOTHING : await collectTests(request);
  if (collection.errors.length > 0) return { collection, manifest: null };
  // What a trace selected may all have been removed by the change, and then nothing is amiss.
  const expected = selection.whole || selection.named?.length || collection.unmatched.length;
  if (expected && collection.testIds.length === 0) {
    throw new ProberError(
      "stale",
      "Cannot make shards: the plan's collection holds no test",
      "Check the root, the policy's ids, and the project's testpaths and filters",
    );
  }
  if (collection.revealing.length > 0) {
    throw new ProberError(
      "input",
      `Cannot write a manifest: the id ${quote(collection.revealing[0]!)} holds a credential`,
      "Give that parameter an id of its own, as in pytest.param(token, id='token')",
    );
  }
  return { collection, manifest: await createManifest(plan, collection, count, options.durations) };
}
