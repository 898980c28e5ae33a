import { assertEquals } from "@std/assert";
import { jsonSchemas, SCHEMAS_FOLDER } from "../../scripts/schemas.ts";

Deno.test("schemas/ holds exactly what the validating definitions give", () => {
  const committed = [...Deno.readDirSync(SCHEMAS_FOLDER)].map((
    { name },
  ) => [name, JSON.parse(Deno.readTextFileSync(new URL(name, SCHEMAS_FOLDER)))]);
  assertEquals(
    Object.fromEntries(committed),
    JSON.parse(JSON.stringify(jsonSchemas())),
    "Run `deno run --allow-write=schemas scripts/schemas.ts && deno fmt schemas`",
  );
});
