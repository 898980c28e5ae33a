import * as v from "valibot";
import { AUTHORITY_ENTRIES, CountSchema, HashSchema, StringsSchema } from "../document/fields.ts";

const GitIdSchema = v.pipe(
  v.string(),
  v.regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, "Expected a whole git object id"),
);

/** A version or a target. Messages print these, so they hold nothing that a terminal obeys. */
const WordSchema = v.pipe(v.string(), v.regex(/^[\w.+-]+$/, "Expected one word"));

/**
 * Validates the list of distributable files. It follows from those files alone, so it has no place
 * for a commit, a tree or an executable's hash.
 */
export const SourceManifestSchema = v.strictObject({
  schema: v.literal("TEVPROBER_SOURCE_MANIFEST_V1"),
  name: v.string(),
  version: WordSchema,
  files: v.array(v.strictObject({ path: v.string(), sha256: HashSchema })),
  manifest_hash: HashSchema,
});

/** Validates a {@link Receipt}. */
export const ReceiptSchema = v.strictObject({
  schema: v.literal("TEVPROBER_EXTRACTION_RECEIPT_V1"),
  version: WordSchema,
  source_commit: GitIdSchema,
  source_tree: GitIdSchema,
  source_manifest_hash: HashSchema,
  target: WordSchema,
  toolchain: v.strictObject({ bundler: WordSchema, runtime: WordSchema }),
  distributable: v.boolean(),
  artifact: v.strictObject({ name: WordSchema, sha256: HashSchema, size: CountSchema }),
  build_sha256: v.strictTuple([HashSchema, HashSchema]),
  libraries: v.array(
    v.strictObject({ name: v.string(), version: WordSchema, license: v.string() }),
  ),
  permissions: StringsSchema,
  outside_checkout: v.strictObject({
    status: v.literal("PASS"),
    network_isolated: v.boolean(),
    absent_programs: StringsSchema,
    vectors_hash: HashSchema,
    vectors_passed: CountSchema,
    steps: v.array(
      v.strictObject({ command: v.string(), exit_code: CountSchema, result: v.string() }),
    ),
    python: WordSchema,
    pytest: WordSchema,
  }),
  ...AUTHORITY_ENTRIES,
  receipt_hash: HashSchema,
});

/** A sealed account of how one executable was built and tried. */
export type Receipt = v.InferOutput<typeof ReceiptSchema>;

/** An executable, by its bytes. */
export type Artifact = Receipt["artifact"];

/** The distributable files, each with its hash. */
export type SourceManifest = v.InferOutput<typeof SourceManifestSchema>;
