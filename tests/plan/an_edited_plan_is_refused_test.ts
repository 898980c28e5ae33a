import { assertEquals, assertRejects } from "@std/assert";
import * as fc from "fast-check";
import { seal } from "../../lib/document/seal.ts";
import { NO_AUTHORITY, parsePlan, ProberError } from "../../mod.ts";
import { rule } from "../support/project.ts";
import { planOf, SEEDED } from "./support.ts";

const FIELDS = { rules: [rule("all", ["**"], ["t/a.py", "t/b.py"])] };
const plan = await planOf(FIELDS, ["a.py"]);
const text = JSON.stringify(plan);

async function exitCodeOf(text, cause = "") {
  return (await assertRejects(() => parsePlan(text, "p.json"), ProberError, cause)).exitCode;
}

async function resealed(changes) {
  const { plan_hash: _, ...content } = { ...plan, ...changes };
  return JSON.stringify(await seal(content, "plan_hash"));
}

Deno.test("a plan for any names reads back the same, whatever their order or its layout", async () => {
  const names = fc.array(fc.string({ unit: "binary", minLength: 1 }).map((name) => `x${name}x`), {
    minLength: 1,
  });
  await fc.assert(
    fc.asyncProperty(names, async (paths) => {
      const made = await planOf(FIELDS, paths);
      const shuffled = Object.fromEntries(Object.entries(made).reverse());
      assertEquals(
        await parsePlan(JSON.stringify(shuffled, null, 2).replaceAll("\n", "\r\n")),
        made,
      );
      assertEquals(JSON.stringify(await planOf(FIELDS, paths.toReversed())), JSON.stringify(made));
    }),
    { ...SEEDED, numRuns: 100 },
  );
});

Deno.test("no change to one character of a plan goes unnoticed", async () => {
  const position = fc.nat(text.length - 1);
  await fc.assert(
    fc.asyncProperty(position, fc.constantFrom(...'az09"[]{},:/\\'), async (at, character) => {
      fc.pre(text[at] !== character);
      await exitCodeOf(text.slice(0, at) + character + text.slice(at + 1));
    }),
    { ...SEEDED, numRuns: 600 },
  );
});

Deno.test("a dropped test breaks the seal, with exit 5", async () => {
  assertEquals(await exitCodeOf(JSON.stringify({ ...plan, test_ids: ["t/a.py"] }), "seal"), 5);
});

Deno.test("a repeated key is refused, though the last of the two is the sealed one", async () => {
  assertEquals(await exitCodeOf(`{"test_ids": [], ${text.slice(1)}`, "Repeated key"), 2);
});

Deno.test("a plan that claims an authority is refused, even under a good seal", async () => {
  for (const field of Object.keys(NO_AUTHORITY)) {
    assertEquals(await exitCodeOf(await resealed({ [field]: true }), field), 2);
  }
});

Deno.test("a good seal does not excuse a plan that no planner would make", async () => {
  await exitCodeOf(await resealed({ mode: "FULL" }), "FULL plan has no test_ids");
  await exitCodeOf(await resealed({ mode: "FOCUSED", test_ids: [] }), "needs test_ids");
  await exitCodeOf(await resealed({ test_ids: ["t/../../a.py::b"] }), "not inside the root");
  await exitCodeOf(await resealed({ test_ids: ["b", "a"] }), "not sorted");
  await exitCodeOf(await resealed({ extra: 1 }), "Unknown key");
});
