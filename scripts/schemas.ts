// Writes schemas/ from the definitions that validate each document.
import { toJsonSchema } from "@valibot/to-json-schema";
import { DOCUMENT_KINDS } from "../lib/cli/document_kinds.ts";
import { MetadataSchema } from "../lib/policy/schema.ts";

/** The folder that holds the committed JSON Schemas. */
export const SCHEMAS_FOLDER: URL = new URL("../schemas/", import.meta.url);

/** Each document's JSON Schema, by its file's name. */
export function jsonSchemas(): Record<string, object> {
  return Object.fromEntries(DOCUMENT_KINDS.map(({ name, id, schema }) => [
    `${name}.schema.json`,
    {
      title: id,
      ...toJsonSchema(schema, {
        // JSON Schema cannot say what these check, such as that a glob is well formed.
        ignoreActions: ["raw_check", "check"],
        typeMode: "input",
        overrideSchema: ({ valibotSchema }) =>
          valibotSchema === MetadataSchema.pipe[0]
            ? { type: "object", additionalProperties: { type: "string" } }
            : undefined,
      }),
    },
  ]));
}

if (import.meta.main) {
  for (const [file, schema] of Object.entries(jsonSchemas())) {
    Deno.writeTextFileSync(new URL(file, SCHEMAS_FOLDER), `${JSON.stringify(schema, null, 2)}\n`);
  }
}
