import * as v from "valibot";

/** A lowercase hex SHA-256. */
export const HashSchema = v.pipe(
  v.string(),
  v.regex(/^[0-9a-f]{64}$/, "Expected 64 lowercase hexadecimal digits"),
);

/** Paths, ids or reasons. */
export const StringsSchema = v.array(v.string());

/** A whole number from zero up. */
export const CountSchema = v.pipe(v.number(), v.integer(), v.minValue(0));

/** What TEVProber never grants. Plans and reports carry all six. */
export const NO_AUTHORITY = {
  formal_proof_authority: false,
  execution_policy_authority: false,
  release_authority: false,
  promotion_authority: false,
  merge_authority: false,
  consumer_refactor_authority: false,
} as const;

/** An authority flag, which is only ever `false`. */
export const DeniedSchema = v.literal(false, "TEVProber grants no authority, so it must be false");

/** The six authority fields, to spread into a document's schema. */
export const AUTHORITY_ENTRIES = Object.fromEntries(
  Object.keys(NO_AUTHORITY).map((field) => [field, DeniedSchema]),
) as Record<keyof typeof NO_AUTHORITY, typeof DeniedSchema>;
