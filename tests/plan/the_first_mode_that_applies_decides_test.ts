import { assert, assertEquals } from "@std/assert";
import { makePlan, observedChanges } from "../../mod.ts";
import { rule } from "../support/project.ts";
import { planOf, policyOf } from "./support.ts";

const POLICY_FILE = ".tevprober/repository.json";
const campaign = (campaign_id, changed_paths) => ({
  campaign_id,
  changed_paths,
  test_ids: ["t/c.py"],
  reasons: ["why"],
});
const FIELDS = {
  max_changed_paths: 2,
  default_test_ids: ["t/smoke.py"],
  authority_patterns: ["ci/**"],
  rules: [
    rule("src", ["src/**"], ["t/src.py"], { exclude: ["src/gen/**"] }),
    rule("cart", ["src/cart/*.py"], ["t/cart.py"]),
    rule("docs", ["docs/", ".tevprober/", "ci/"], []),
  ],
  exact_campaigns: [campaign("c", ["ci/a", "x"]), campaign("self", [POLICY_FILE])],
};

const ROWS = {
  "a covered path": [["src/a.py"], {}, "CAUSAL", ["t/smoke.py", "t/src.py"], ["src"]],
  "a path under two rules": [["src/cart/a.py"], {}, "CAUSAL", [
    "t/cart.py",
    "t/smoke.py",
    "t/src.py",
  ], ["cart", "src"]],
  "a path that needs no test": [["docs/a", "docs/b"], {}, "CAUSAL", ["t/smoke.py"], ["docs"]],
  "a path with no rule": [["src/a.py", "tools/gen.py"], {}, "FULL", [], [
    "uncovered_path:tools/gen.py",
  ]],
  "an excluded path": [["src/gen/a.py"], {}, "FULL", [], ["uncovered_path:src/gen/a.py"]],
  "an authority path that a rule covers": [["ci/a"], {}, "FULL", [], ["authority_path:ci/a"]],
  "the policy, though a rule covers it": [[POLICY_FILE], {}, "FULL", [], [
    `policy_changed:${POLICY_FILE}`,
  ]],
  "the policy's folder": [[".tevprober/"], {}, "FULL", [], ["policy_changed:.tevprober/"]],
  "one path too many": [["docs/a", "docs/b", "docs/c"], {}, "FULL", [], ["too_many_paths"]],
  "a request for everything": [["docs/a"], { full: true }, "FULL", [], ["full_requested"]],
  "a folder": [["src/cart/"], {}, "CAUSAL", ["t/cart.py", "t/smoke.py", "t/src.py"], [
    "cart",
    "src",
  ]],
  "a folder with an excluded part": [["src/"], {}, "FULL", [], ["uncovered_path:src/"]],
  "a campaign": [["x", "ci/a"], { campaign: "c", full: true }, "FOCUSED", ["t/c.py"], [
    "exact_campaign",
    "why",
  ]],
  "a campaign's paths, unasked": [["x", "ci/a"], {}, "FULL", [], [
    "authority_path:ci/a",
    "uncovered_path:x",
  ]],
  "a campaign short of a path": [["x"], { campaign: "c" }, "HOLD", [], [
    "campaign_path_unchanged:ci/a",
  ]],
  "a campaign with a path more": [["x", "y", "ci/a"], { campaign: "c" }, "HOLD", [], [
    "campaign_path_undeclared:y",
  ]],
  "an unknown campaign": [["x"], { campaign: "d" }, "HOLD", [], ["unknown_campaign"]],
  "a campaign over the policy": [[POLICY_FILE], { campaign: "self" }, "HOLD", [], [
    `campaign_changes_policy:${POLICY_FILE}`,
  ]],
  "a path that leaves the root": [["src/../../a"], { full: true }, "HOLD", [], [
    "path_outside_root:../a",
  ]],
  "no change": [[], {}, "HOLD", [], ["no_changes"]],
};

for (const [name, [paths, request, ...expected]] of Object.entries(ROWS)) {
  Deno.test(`${name} gives ${expected[0]}`, async () => {
    const { mode, test_ids, reasons } = await planOf(FIELDS, paths, request);
    assertEquals([mode, test_ids, reasons], expected);
  });
}

Deno.test("a plan holds no absolute path, even when one is why it holds", async () => {
  const plan = await planOf(FIELDS, ["/home/someone/a.py", "C:\\Users\\someone\\a.py", "src/a.py"]);
  assertEquals([plan.mode, plan.reasons], ["HOLD", ["path_outside_root"]]);
  assert(!JSON.stringify(plan).includes("someone"));
});

Deno.test("rules for a folder and its subfolder give the same plan in either order", async () => {
  const rules = [rule("all", ["tests/"], ["tests"]), rule("system", ["tests/system/"], ["e2e"])];
  const plan = await planOf({ rules }, ["tests/system/a.py"]);
  assertEquals(plan.test_ids, ["e2e", "tests"]);
  assertEquals(await planOf({ rules: rules.toReversed() }, ["tests/system/a.py"]), plan);
});

Deno.test("a change above the root gives FULL until the policy says whether it matters", async () => {
  const rules = [
    rule("all", ["**"], []),
    rule("web", ["../web/"], []),
    rule("api", ["../api/"], ["t"]),
  ];
  const policy = await policyOf({ rules });
  const decided = async (path) => {
    const plan = await makePlan({ policy, changes: observedChanges([path]) });
    return [plan.mode, plan.changed_paths, plan.test_ids];
  };
  assertEquals(await decided("../Makefile"), ["FULL", ["../Makefile"], []]);
  assertEquals(await decided("../web/a.js"), ["CAUSAL", ["../web/a.js"], []]);
  assertEquals(await decided("../api/a.proto"), ["CAUSAL", ["../api/a.proto"], ["t"]]);
});

Deno.test("with no trace, what is left to the trace gives FULL", async () => {
  const rules = [rule("traced", ["**"], [], { from_trace: true }), rule("docs", ["docs/"], [])];
  assertEquals((await planOf({ rules }, ["docs/a.md"])).reasons, ["no_trace:docs/a.md"]);
  assertEquals((await planOf({ rules }, [])).mode, "FULL");
});

Deno.test("a plan grows with its rules plus its paths, not their product", async () => {
  const numbers = Array.from({ length: 2000 }, (_, at) => at);
  const rules = numbers.map((at) => rule(`r${at}`, ["**"], [`t${at}`]));
  const plan = await planOf({ rules, max_changed_paths: 2000 }, numbers.map((at) => `p${at}`));
  assertEquals([plan.rules.length, plan.covered_paths.length], [2000, 2000]);
  assert(JSON.stringify(plan).length < 2000 * 200);
});
