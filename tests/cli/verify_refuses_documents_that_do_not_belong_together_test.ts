import { assertEquals, assertStringIncludes } from "@std/assert";
import { seal } from "../../lib/document/seal.ts";
import { replanDifferences } from "../../lib/plan/replan.ts";
import { planOf, policyOf } from "../plan/support.ts";
import { Project, rule } from "../support/project.ts";

const POLICY = ".tevprober/repository.json";
const FIELDS = {
  rules: [rule("src", ["src/"], ["test_a.py"])],
  exact_campaigns: [{ campaign_id: "c", changed_paths: ["x"], test_ids: ["t"], reasons: [] }],
};

Deno.test("verify accepts one run's documents, and says what is wrong with any others", async (test) => {
  using project = new Project({ "test_a.py": "def test_a():\n    assert False\n" });
  project.writePolicy(FIELDS);
  const plan = await planOf(FIELDS, ["src/a.py"]);
  const { plan_hash: _, ...content } = plan;
  project.write({
    "plan.json": JSON.stringify(plan),
    "other.json": JSON.stringify(await planOf(FIELDS, ["src/b.py"])),
    "foreign.json": JSON.stringify(await planOf({ ...FIELDS, version: "2" }, ["src/a.py"])),
    "edited.json": JSON.stringify({ ...plan, test_ids: [] }),
    "resealed.json": JSON.stringify(await seal({ ...content, test_ids: [] }, "plan_hash")),
    "stranger.json": "{}",
  });
  await project.cli(["run", "--plan", "plan.json", "--report", "report.json"]);
  project.write({
    "green.json": JSON.stringify({ ...project.readJson("report.json"), status: "PASS" }),
  });
  for (
    const [args, code, said] of [
      [`${POLICY} plan.json report.json --policy ${POLICY}`, 0, "report, CAUSAL, FAIL"],
      ["edited.json", 5, "seal"],
      ["green.json", 5, "seal"],
      ["other.json report.json", 5, "another plan"],
      [`${POLICY} foreign.json`, 5, "another policy"],
      [`resealed.json --policy ${POLICY}`, 5, "differs in test_ids"],
      ["plan.json --require-mode FULL", 5, "CAUSAL, not FULL"],
      ["report.json --require-mode CAUSAL", 1, "not a PASS"],
      [`${POLICY} --require-mode FULL`, 2, "without a plan"],
      ["stranger.json", 2, "no schema"],
    ]
  ) {
    await test.step(`${args} exits ${code}`, async () => {
      const result = await project.cli(["verify", ...args.split(" ")]);
      assertEquals(result.code, code, result.stderr);
      assertStringIncludes(result.stderr, said);
    });
  }
});

Deno.test("a true plan of any mode comes out the same when it is made again", async () => {
  for (
    const [paths, request] of [
      [["src/"], { seed: 7 }],
      [["src/a"], { full: true }],
      [[POLICY], {}],
      [["x"], { campaign: "c" }],
      [["y"], { campaign: "c" }],
      [["/a", "../b", "c"], {}],
      [[], {}],
    ]
  ) {
    const plan = await planOf(FIELDS, paths, request);
    assertEquals(await replanDifferences(plan, await policyOf(FIELDS), []), []);
  }
});
