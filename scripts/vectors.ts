// Writes fixtures/conformance/. No expected value in it comes from running TEVProber.
import type { Vector } from "../lib/conformance/vector.ts";
import { globs } from "./vectors/globs.ts";
import { hashes } from "./vectors/hashes.ts";
import { modes } from "./vectors/modes.ts";
import { reports } from "./vectors/reports.ts";

/** The vectors, by their group. */
export function vectorGroups(): Record<string, Vector[]> {
  return Object.fromEntries(
    Object.entries({ hashes, globs, modes, reports }).map(([group, make]) => [
      group,
      make().map((vector) => ({ ...vector, name: `${group}: ${vector.name}` })),
    ]),
  );
}

/** A vector to a paragraph, and a field to a line, so that a diff names the vectors that changed. */
function layOut(vectors: readonly Vector[]): string {
  const line = ([field, value]: [string, unknown]) => `    "${field}": ${JSON.stringify(value)}`;
  const paragraphs = vectors.map((vector) =>
    `  {\n${Object.entries(vector).map(line).join(",\n")}\n  }`
  );
  return `[\n${paragraphs.join(",\n")}\n]\n`;
}

if (import.meta.main) {
  for (const [group, vectors] of Object.entries(vectorGroups())) {
    const file = new URL(`../fixtures/conformance/${group}.json`, import.meta.url);
    Deno.writeTextFileSync(file, layOut(vectors));
  }
}
