import { assert, assertEquals, assertNotEquals, assertStringIncludes } from "@std/assert";
import { findLeaks } from "../../lib/shards/leaks.ts";
import { reportOf, runSelection, testArguments } from "../run/support.ts";
import { lacks, Project } from "../support/project.ts";
import { assertExit } from "./support.ts";

const MANY = "import pytest\n@pytest.mark.parametrize('n', range(6))\ndef test_a(n): pass\n";

Deno.test("a seed gives one order, also for a subset, and an explicit order outranks it", async () => {
  using project = new Project({ "a/test_x.py": MANY, "a/test_y.py": MANY, "test_z.py": MANY });
  const orderOf = async (options, selection = { whole: true }) =>
    (await runSelection(project, selection, { settings: { random_order: true }, ...options })).ids;
  const first = await orderOf({ seed: 1 });
  assertNotEquals(first, first.toSorted());
  assertNotEquals(await orderOf({ seed: 2 }), first);
  assertEquals(await orderOf({ seed: 1, order: first.toSorted() }), first.toSorted());
  const exact = first.filter((_, at) => at % 2 === 0);
  assertEquals(await orderOf({ seed: 1 }, { exact: exact.toSorted() }), exact);
  const files = first.map((id) => id.split("::")[0]);
  assertEquals(files.filter((file, at) => file !== files[at - 1]).length, 3);
});

Deno.test("the report prints the seed of a random order, and that seed repeats it", async () => {
  using project = new Project({
    "test_x.py": MANY.replace("pass", "open('ran', 'a').write(f'{n}')"),
  });
  const args = testArguments(project, ["."], { runner: { random_order: true } });
  const { report, stderr } = await reportOf(project, args);
  assertEquals(report.random_order, true);
  assertStringIncludes(stderr, `with seed ${report.seed}`);
  await reportOf(project, [
    ...testArguments(project, ["."]),
    "--random-order",
    `--seed=${report.seed}`,
  ]);
  const ran = project.read("ran");
  assertEquals(ran.slice(6), ran.slice(0, 6));
  assertNotEquals(ran.slice(6), "012345");
});

for (const environment of ["lean", "plugins"]) {
  Deno.test(`order prints a two-test command that shows the leak (${environment})`, {
    ignore: lacks(environment),
  }, async () => {
    using project = new Project({
      "test_x.py": "import os\ndef test_victim(): assert 'LEAK' not in os.environ",
      "test_y.py": `import os, pytest
@pytest.mark.parametrize("n", ["a", "it's $x", "b"])
def test_a(n):
    if "$" in n: os.environ["LEAK"] = n`,
    }, environment);
    const result = await project.cli(["order", "--runs", "1"]);
    assertExit(result, 1);
    assertStringIncludes(
      result.stderr,
      "state leak: test_x.py::test_victim passes alone, but fails after test_y.py::test_a[it's $x]",
    );
    assertStringIncludes(
      (await project.exec("sh", ["-c", result.stdout])).stdout,
      "1 failed, 1 passed",
    );
  });
}

Deno.test("order passes a clean suite, and never one with nothing to try", async () => {
  using project = new Project({ "test_x.py": MANY });
  const clean = await project.cli(["order", "--runs", "1", "--seed", "7"]);
  assertExit(clean, 0);
  assertStringIncludes(clean.stderr, "random order with seed 7: 6 tests, 0 failed");
  assertExit(await project.cli(["order", "test_x.py::test_gone"]), 5);
});

/** Searches a model suite of 64 tests, in which `fails` sees the tests before one and all. */
async function search(fails: (id: string, before: string[], all: string[]) => boolean, limit = 10) {
  const ids = Array.from({ length: 64 }, (_, n) => `t${n}`);
  let runs = 0;
  const run = (all) => {
    runs++;
    return Promise.resolve(new Map(all.map((id, at) => [id, fails(id, all.slice(0, at), all)])));
  };
  const trials = [];
  for (const order of [ids, ids.toReversed()]) trials.push({ name: "", failed: await run(order) });
  const findings = await findLeaks(trials, run, limit);
  return { ...findings, runs, sequences: findings.leaks.map(({ sequence }) => sequence.join(" ")) };
}

Deno.test("the search finds a cause, a pair of causes, a needed test and an import", async () => {
  const single = await search((id, before) => id === "t60" && before.includes("t7"));
  assertEquals(single.sequences, ["t7 t60"]);
  assert(single.runs <= 20, `${single.runs}`);
  const pair = await search((id, before) =>
    id === "t3" && ["t9", "t50"].every((each) => before.includes(each))
  );
  assertEquals(pair.sequences, ["t50 t9 t3"]);
  const needy = await search((id, before) => id === "t40" && !before.includes("t2"));
  assertEquals([needy.sequences, needy.leaks[0].failsAlone], [["t2 t40"], true]);
  const imported = await search((id, _, all) => id === "t1" && all.includes("t30"));
  assertEquals(imported.sequences, ["t1 t30"]);
});

Deno.test("a plain failure and a flaky test are not called leaks, and none is dropped", async () => {
  let turn = 0;
  const found = await search((id) => id === "t5" || id === "t9" && turn++ % 3 === 0);
  assertEquals([found.leaks, found.failing, found.unsteady], [[], ["t5"], ["t9"]]);
  const many = await search((_, before) => before.includes("t0"), 2);
  assertEquals([many.leaks.length, many.unexamined.length], [2, 61]);
});
