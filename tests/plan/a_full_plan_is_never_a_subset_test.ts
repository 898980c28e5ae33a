import { assert, assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { GlobIndex } from "../../lib/policy/glob_index.ts";
import { rule } from "../support/project.ts";
import { planOf, SEEDED } from "./support.ts";

const glob = fc.constantFrom("a/", "b/", "a/x/", "**/*.py", "*.md", "a/*.py", "**/x/*", "**");
const path = fc.constantFrom("a/1.py", "a/x/2.py", "a/3.md", "b/4.py", "b/x/5", "6.md", "c/7");
const paths = fc.uniqueArray(path, { minLength: 1, maxLength: 3 });
const ids = fc.subarray(["t1", "t2", "t3", "t4", "t5"], { maxLength: 2 });
const fields = fc.record({
  max_changed_paths: fc.integer({ min: 2, max: 5 }),
  default_test_ids: ids,
  authority_patterns: fc.subarray(["c/", "**/5"], { maxLength: 1 }),
  rules: fc.array(
    fc.tuple(fc.array(glob, { minLength: 1, maxLength: 2 }), ids, fc.array(glob, { maxLength: 1 })),
  ).map((all) =>
    all.map(([include, ids, exclude], at) => rule(`r${at}`, include, ids, { exclude }))
  ),
});

const matchesAny = (globs, path) => new GlobIndex(globs).match(path).all.size > 0;

Deno.test("the planner agrees with trying every rule on every path", async () => {
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(fields, paths, async (policy, paths) => {
      const matched = paths.map((path) =>
        policy.rules.filter((rule) =>
          matchesAny(rule.include, path) && !matchesAny(rule.exclude, path)
        )
      );
      const isFull = paths.length > policy.max_changed_paths ||
        matched.some((rules) => rules.length === 0) ||
        paths.some((path) => matchesAny(policy.authority_patterns, path));
      const ids = [...policy.default_test_ids, ...matched.flat().flatMap((rule) => rule.test_ids)];
      const { mode, test_ids } = await planOf(policy, paths);
      assertEquals([mode, test_ids], isFull ? ["FULL", []] : ["CAUSAL", [...new Set(ids)].sort()]);
      seen.add(mode);
    }),
    SEEDED,
  );
  assertEquals(seen.size, 2);
});

function assertNoNarrower(wide, narrow) {
  if (wide.mode === "FULL") return assertEquals(wide.test_ids, []);
  assertEquals(narrow.mode, "CAUSAL");
  assert(narrow.test_ids.every((id) => wide.test_ids.includes(id)));
}

Deno.test("changing more never tests less", async () => {
  await fc.assert(
    fc.asyncProperty(fields, paths, paths, async (policy, some, more) => {
      assertNoNarrower(await planOf(policy, [...some, ...more]), await planOf(policy, some));
    }),
    SEEDED,
  );
});

Deno.test("a folder never tests less than a file in it", async () => {
  await fc.assert(
    fc.asyncProperty(fields, path, async (policy, file) => {
      const folder = file.replace(/[^/]*$/, "") || "./";
      assertNoNarrower(await planOf(policy, [folder]), await planOf(policy, [file]));
    }),
    SEEDED,
  );
});
