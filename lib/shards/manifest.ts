import * as v from "valibot";
import { ProberError } from "../document/error.ts";
import { CountSchema, HashSchema, StringsSchema } from "../document/fields.ts";
import { parseSealed } from "../document/parse.ts";
import { seal } from "../document/seal.ts";
import { compareText, sortedSet } from "../document/sets.ts";
import { plural, quote } from "../document/text.ts";
import type { Plan } from "../plan/schema.ts";
import { fileOf } from "../policy/test_ids.ts";
import type { Collection } from "../run/collect.ts";
import { type Durations, partition } from "../run/partition.ts";
import { type Selection, selectionOf } from "../run/selection.ts";

/** The most shards that a manifest holds. */
export const MAX_SHARDS = 1024;

/** One collection of a plan's tests, partitioned. */
export interface Manifest {
  schema: "TEVPROBER_SHARD_MANIFEST_V1";
  plan_hash: string;
  /** In order from shard 1. The ids are sorted, and one that two tests bear is there twice. */
  shards: { test_ids: string[]; estimated_ms: number }[];
  /** Selected ids that the project's own filters dropped. */
  deselected_test_ids: string[];
  /** Folders, files and classes that skipped themselves while they were collected. */
  skipped: { test_id: string; message: string }[];
  manifest_hash: string;
}

/** Validates a {@link Manifest}. */
export const ManifestSchema: v.GenericSchema<unknown, Manifest> = v.strictObject({
  schema: v.literal("TEVPROBER_SHARD_MANIFEST_V1"),
  plan_hash: HashSchema,
  shards: v.pipe(
    v.array(v.strictObject({ test_ids: StringsSchema, estimated_ms: CountSchema })),
    v.minLength(1),
    v.maxLength(MAX_SHARDS),
  ),
  deselected_test_ids: StringsSchema,
  skipped: v.array(v.strictObject({ test_id: v.string(), message: v.string() })),
  manifest_hash: HashSchema,
});

/** Reads a manifest's text and verifies its seal. Throws a `ProberError` that names the file. */
export function parseManifest(text: string, name = "the manifest"): Promise<Manifest> {
  return parseSealed(ManifestSchema, "manifest_hash", text, name);
}

/** Partitions a plan's collection into `count` shards, and seals the result. */
export function createManifest(
  plan: Plan,
  collection: Pick<Collection, "testIds"> & Partial<Collection>,
  count: number,
  durations?: Durations,
): Promise<Manifest> {
  const { testIds, groups, deselected = [], skips = [] } = collection;
  // A whole suite names no id that a filter could account for.
  const planned = new Set(plan.test_ids);
  return seal({
    schema: "TEVPROBER_SHARD_MANIFEST_V1" as const,
    plan_hash: plan.plan_hash,
    shards: partition(testIds, count, durations, groups)
      .map((part) => ({ test_ids: part.testIds, estimated_ms: part.estimatedMs })),
    deselected_test_ids: sortedSet(deselected.filter((id) => planned.has(id))),
    skipped: skips.map(({ test_id, message }) => ({ test_id, message }))
      .sort((a, b) => compareText(a.test_id, b.test_id)),
  }, "manifest_hash");
}

/** Throws a `stale` error unless the manifest was made for this plan. */
export function checkManifest(plan: Plan, manifest: Manifest, name = "the manifest"): void {
  if (manifest.plan_hash === plan.plan_hash) return;
  throw new ProberError(
    "stale",
    `Cannot use ${quote(name)}: it was made for another plan`,
    "Make the plan and the manifest once, and give the same two files to every shard",
  );
}

/** What one shard of a manifest runs. Shards count from 1. */
export function shardSelection(plan: Plan, manifest: Manifest, index: number): Selection {
  checkManifest(plan, manifest);
  const { shards, manifest_hash } = manifest;
  const own = shards[index - 1];
  if (own === undefined) {
    throw new ProberError(
      "usage",
      `There is no shard ${index}: the manifest has ${plural(shards.length, "shard")}`,
      `Give --shard a number from 1 to ${shards.length}`,
    );
  }
  const files = new Set(own.test_ids.map(fileOf));
  const foreign = shards.flatMap((shard) =>
    shard === own ? [] : shard.test_ids.filter((id) => files.has(fileOf(id)))
  );
  const shard = { manifest_hash, index, count: shards.length };
  return { ...selectionOf(plan), share: { shard, test_ids: own.test_ids, foreign } };
}
