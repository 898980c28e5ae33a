import * as v from "valibot";
import { CountSchema, HashSchema } from "../../document/fields.ts";

/** The first line of a trace, a sealed document that names the compressed rest by its hash. */
export const TraceHeaderSchema = v.strictObject({
  schema: v.literal("TEVPROBER_TRACE_V1"),
  test_count: CountSchema,
  context_count: CountSchema,
  set_count: CountSchema,
  body_hash: HashSchema,
  trace_hash: HashSchema,
});

/** The kinds of statement, by the numbers that stand for them. */
export const STATEMENT_KINDS = ["plain", "silent", "import", "def", "class"] as const;

/** Flags that are added to a statement's kind. The last is multiplied by the number of its binding. */
export const [DORMANT, PLAIN, BINDING] = [8, 16, 32];

/** Passes bytes through a compressing or decompressing stream. */
export async function transform(
  bytes: Uint8Array<ArrayBuffer>,
  stream: CompressionStream | DecompressionStream,
): Promise<Uint8Array<ArrayBuffer>> {
  return new Uint8Array(
    await new Response(new Blob([bytes]).stream().pipeThrough(stream)).arrayBuffer(),
  );
}
