import { assert, assertEquals, assertRejects, assertStringIncludes } from "@std/assert";
import { ProberError } from "../../lib/document/error.ts";
import { mergeReports } from "../../lib/shards/merge.ts";
import { shardPlan } from "../../lib/shards/shard_plan.ts";
import { assertStatus, onEachPytest, outcomesOf, PASSING } from "../run/support.ts";
import { Project } from "../support/project.ts";
import { assertExit, optionsFor, planOf, runSharded } from "./support.ts";

const NOTES_ITS_IMPORT = `open("imports", "a").write(__name__ + " ")\n${PASSING}`;
const messagesOf = ({ problems }) => problems.map(({ message }) => message).join("\n");

Deno.test("plan, shard, run and merge give one report, and a shard imports only its files", async () => {
  using project = new Project({ "test_x.py": NOTES_ITS_IMPORT, "test_y.py": NOTES_ITS_IMPORT });
  const plan = await planOf();
  project.write({ "plan.json": JSON.stringify(plan) });
  const call = (line: string) => project.cli(line.split(" "));
  const shard = "shard --plan plan.json --shards 2 --output m.json";
  assertExit(await call(shard), 4);
  const made = await call(`${shard} --allow-full --matrix -`);
  assertExit(made, 0);
  assertEquals(JSON.parse(made.stdout), { shard: [1, 2] });
  for (const [index, module] of [[1, "test_x"], [2, "test_y"]]) {
    project.write({ imports: "" });
    const run = `run --plan plan.json --manifest m.json --shard ${index} --report ${index}.json`;
    assertExit(await call(run), 0);
    assertEquals(project.read("imports"), `${module} `);
  }
  const merge = "merge --plan plan.json --manifest m.json";
  const merged = await call(`${merge} 2.json 1.json --junit junit.xml`);
  assertExit(merged, 0);
  assertEquals(JSON.parse(merged.stdout).tests.length, 4);
  assertEquals(project.read("junit.xml").match(/<testcase/g).length, 4);
  const short = await call(`${merge} 1.json`);
  assertExit(short, 5);
  assertStringIncludes(short.stderr, "Shard 2 of 2 has no report");
  assertStringIncludes(short.stderr, "test_y.py::test_b");
  for (
    const [line, code, message] of [
      ["run --plan plan.json --manifest m.json --shard 3", 2, "There is no shard 3"],
      ["run --plan plan.json --manifest m.json", 2, "Missing --shard"],
      ["run --plan plan.json --shard 1", 2, "Missing --manifest"],
      [`${merge} 1.json 2.json --report 1.json`, 2, "for two documents"],
      ["run --plan plan.json --jobs 0", 2, "for --jobs"],
    ]
  ) {
    const refused = await call(line);
    assertExit(refused, code);
    assertStringIncludes(refused.stderr, message);
  }
  project.edit("m.json", "test_y.py::test_b", "test_y.py::test_c");
  assertExit(await call(`${merge} 1.json 2.json`), 5);
});

Deno.test("two tests in four shards pass, and whatever does not add up is named", async () => {
  using project = new Project({ "test_x.py": PASSING });
  const plan = await planOf(["test_x.py"]);
  const { manifest, reports, merged } = await runSharded(project, plan, 4);
  assertEquals(manifest.shards.map(({ test_ids }) => test_ids.length), [1, 1, 0, 0]);
  assertEquals(reports.map(({ report }) => report.status), Array(4).fill("PASS"));
  assertStatus(merged, "PASS");
  const [first, second] = reports;
  const altered = (fields) => reports.with(0, { ...first, report: { ...first.report, ...fields } });
  const refused = async (given) => {
    const report = await mergeReports(plan, manifest, given);
    assertStatus(report, "MISMATCH");
    return report;
  };
  assertEquals(messagesOf(await refused(reports.slice(0, 3))), "Shard 4 of 4 has no report");
  assertStringIncludes(messagesOf(await refused([...reports, reports[3]])), "has 2 reports");
  assertEquals((await refused([...reports, first])).repeated_test_ids, ["test_x.py::test_a"]);
  assertEquals((await refused(altered({ tests: [] }))).not_run[0].test_id, "test_x.py::test_a");
  const both = [...first.report.tests, ...second.report.tests];
  assertEquals((await refused(altered({ tests: both }))).repeated_test_ids, ["test_x.py::test_b"]);
  const unknown = [...first.report.tests, { ...both[0], test_id: "test_x.py::test_z" }];
  assertEquals((await refused(altered({ tests: unknown }))).unexpected_test_ids, [
    "test_x.py::test_z",
  ]);
  const other = "0".repeat(64);
  for (
    const [fields, why] of [
      [{ plan_hash: other }, "from another plan"],
      [{ shard: { ...first.report.shard, manifest_hash: other } }, "from another manifest"],
      [{ shard: undefined }, "not the report of one shard"],
    ]
  ) assertStringIncludes(messagesOf(await refused(altered(fields))), why);
  for (const status of ["FAIL", "TIMEOUT", "ERROR"]) {
    assertStatus(await mergeReports(plan, manifest, altered({ status })), status);
  }
  const stranger = await planOf();
  await assertRejects(async () => await mergeReports(stranger, manifest, reports), ProberError);
});

Deno.test("parameters from a set run once each, whatever each machine's hash seed", async () => {
  using project = new Project({
    "test_x.py": `import pytest
@pytest.mark.parametrize("pair", {(word, 1) for word in "abcdefgh"})
def test_a(pair): open("ran", "a").write(pair[0])`,
  });
  project.write({ "plan.json": JSON.stringify(await planOf()) });
  const call = (line: string, seed: string) =>
    project.cli(`${line} --plan plan.json`.split(" "), { env: { PYTHONHASHSEED: seed } });
  assertExit(await call("shard --allow-full --shards 2 --output m.json", "random"), 0);
  for (const index of ["1", "2"]) {
    assertExit(await call(`run --manifest m.json --shard ${index}`, index), 0);
  }
  assertEquals([...project.read("ran")].sort().join(""), "abcdefgh");
});

onEachPytest(
  "shards run what the plan would: filters, named tests and skips",
  async (environment) => {
    using project = new Project({
      "pytest.ini": "[pytest]\ntestpaths = tests\naddopts = -k 'not slow'",
      "tests/__init__.py": "",
      "tests/test_x.py": `${PASSING}def test_slow(): pass\ndef test_slow_too(): pass`,
      "tests/test_skipped.py": "import pytest\npytest.importorskip('absent')",
      "extra/test_y.py": "def test_a(): pass\ndef test_b(): assert 0",
    }, environment);
    const plan = await planOf(["tests", "tests/test_x.py::test_slow", "extra", "gone.py"]);
    const { merged } = await runSharded(project, plan, 2);
    assertEquals(outcomesOf(merged), {
      "extra/test_y.py::test_a": "passed",
      "extra/test_y.py::test_b": "failed",
      "tests/test_skipped.py": "skipped",
      "tests/test_x.py::test_a": "passed",
      "tests/test_x.py::test_b": "passed",
      "tests/test_x.py::test_slow": "passed",
    });
    assertStatus(merged, "FAIL");
    assertEquals(messagesOf(merged), 'No test matches "gone.py", named by rule "source"');
  },
);

Deno.test("a test that only the shard's machine collects is unknown, and never passed over", async () => {
  using project = new Project({
    "test_x.py": `import os, pytest
@pytest.mark.parametrize("n", ["a", os.environ["MACHINE"]])
def test_a(n): pass`,
  });
  const { merged } = await runSharded(project, await planOf(), 1, (at) => ({ MACHINE: `${at}` }));
  assertStatus(merged, "MISMATCH");
  assertEquals(merged.unexpected_test_ids, ["test_x.py::test_a[1]"]);
  assertEquals(merged.not_run.map(({ test_id }) => test_id), ["test_x.py::test_a[0]"]);
});

Deno.test("an empty or broken collection gives no manifest, but a plan with no ids does", async () => {
  using project = new Project();
  const full = await planOf();
  const error = await assertRejects(() => shardPlan(full, 2, optionsFor(project)), ProberError);
  assertEquals(error.exitCode, 5);
  project.write({ "test_x.py": PASSING, "test_y.py": "import absent" });
  const { manifest, collection } = await shardPlan(full, 2, optionsFor(project));
  assertEquals(manifest, null);
  assertStringIncludes(collection.errors[0].text, "No module named 'absent'");
  assertStatus((await runSharded(project, await planOf([]), 2)).merged, "PASS");
});

Deno.test("a redacted id still merges, and a credential never reaches a manifest", async () => {
  using project = new Project({
    "test_x.py": `import os, pytest
@pytest.mark.parametrize("n", [os.environ["DB_PASSWORD"], "sqlite"])
def test_a(n): pass`,
  });
  const planWith = (DB_PASSWORD) => planOf(undefined, { runner: { env: { DB_PASSWORD } } });
  const { merged } = await runSharded(project, await planWith("postgres"), 1);
  assertStatus(merged, "PASS");
  assert(!JSON.stringify(merged).includes("postgres"));
  const plan = await planWith("x7Kq29ZpLm4w");
  const error = await assertRejects(() => shardPlan(plan, 1, optionsFor(project)), ProberError);
  assertStringIncludes(error.message, "test_a[[redacted]]");
});
