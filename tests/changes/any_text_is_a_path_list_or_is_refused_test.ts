import { assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { parsePathList } from "../../lib/changes/path_list.ts";
import { ProberError } from "../../lib/document/error.ts";
import { parsePlan } from "../../lib/plan/parse.ts";
import { planOf, SEEDED } from "../plan/support.ts";
import { rule } from "../support/project.ts";

const LETTERS = [...'ab./"\\ \t\r\n037M?:\u00e9\u{1f600}\ufeff'];

Deno.test("any text gives a plan that can be read back, or a fault with its place", async () => {
  const text = fc.string({
    unit: fc.constantFrom(...LETTERS, "\0", "../", "\\303"),
    maxLength: 20,
  });
  await fc.assert(
    fc.asyncProperty(text, async (text) => {
      let paths;
      try {
        paths = parsePathList(text, "the list");
      } catch (error) {
        return error instanceof ProberError && /^(Line|Entry) \d+ of the list/.test(error.message);
      }
      const plan = await planOf({ rules: [rule("all", ["**"], ["tests"])] }, paths);
      assertEquals(await parsePlan(JSON.stringify(plan)), plan);
      // No path is lost in a way that leaves a plan with nothing to run.
      return plan.mode !== "CAUSAL" || plan.test_ids.length > 0;
    }),
    { ...SEEDED, numRuns: 600 },
  );
});

Deno.test("any names come back from a list that ends each with NUL, or quotes it as git may", async () => {
  const names = fc.array(fc.string({ unit: fc.constantFrom(...LETTERS), minLength: 1 }));
  const octal = (byte) => `\\${byte.toString(8).padStart(3, "0")}`;
  const quoted = (name) => `"${Array.from(new TextEncoder().encode(name), octal).join("")}"\n`;
  await fc.assert(
    fc.property(names, (names) => {
      assertEquals(parsePathList(names.map((name) => `${name}\0`).join(""), ""), names);
      assertEquals(parsePathList(names.map(quoted).join(""), ""), names);
    }),
    SEEDED,
  );
});
