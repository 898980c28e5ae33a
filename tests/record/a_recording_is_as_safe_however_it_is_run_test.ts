import { assertEquals, assertStringIncludes } from "@std/assert";
import { runChanged, TRACE_RULE } from "../support/cases.ts";
import { lacks, Project } from "../support/project.ts";
import {
  BASE,
  call,
  distribution,
  FOLLOWS_ONLY_FUNCTIONS,
  install,
  planOf,
  reachOf,
} from "./support.ts";

const users = (file) =>
  `import keeper\nfrom shop import rates\n` +
  [1, 2, 3].map((n) => `def test_${file}${n}(): assert keeper.once(rates.load) == 7\n`).join("");

const USERS = ["a1", "a2", "a3", "b1", "b2", "b3"].map((name) => `test_${name}`);

/** Work that a library does once for six tests, and a branch that one test takes. */
async function shop(environment, files = {}, runner = {}) {
  const project = new Project({
    ...BASE,
    "shop/rates.py": "def load():\n    return 7\n",
    "shop/ship.py": "def cost(kg):\n    if kg > 10:\n        return 30\n    return 5\n",
    "tests/test_a.py": users("a"),
    "tests/test_b.py": users("b"),
    "tests/test_ship.py": `import subprocess, sys
from shop.ship import cost
def test_heavy(): assert cost(20) == 30
def test_child():
    subprocess.run([sys.executable, "-c", "import shop.ship as s; assert s.cost(1) == 5"], check=True)
`,
    ...files,
  }, environment);
  install(project, {
    "keeper.py":
      "_kept = []\ndef once(work):\n    if not _kept: _kept.append(work())\n    return _kept[0]\n",
    ...distribution("keeper", "1.0"),
  });
  project.writePolicy({ rules: [TRACE_RULE], runner });
  await project.commit();
  return project;
}

async function assertSafe(project, { always = [], lines = true } = {}) {
  const reached = await reachOf(project, "shop/rates.py", "7", "8");
  assertEquals(USERS.filter((name) => !reached.includes(name)), []);
  assertEquals(
    await reachOf(project, "shop/ship.py", "return 5", "return 6"),
    ["test_child", ...always, ...lines ? [] : ["test_heavy"]],
  );
}

for (
  const [environment, name, lines] of [
    ["pytest7", "Python 3.10 with pytest 7.4", false],
    ["python312", "Python 3.12", true],
    ["python314", "Python 3.14", true],
  ]
) {
  Deno.test(`on ${name}`, { ignore: lacks(environment) }, async () => {
    using project = await shop(environment);
    await call(project, ["record"]);
    await assertSafe(project, { lines });
  });
}

Deno.test("in jobs, and hermetic", { ignore: FOLLOWS_ONLY_FUNCTIONS }, async () => {
  using project = await shop("lean", {}, { hermetic: true });
  const { stderr } = await call(project, ["record", "--jobs", "2"]);
  assertStringIncludes(stderr, "[job 2 of 2]");
  await assertSafe(project);
  project.edit("shop/ship.py", "30", "31");
  assertEquals((await runChanged(project, ["--jobs", "2"])).report.status, "FAIL");
});

Deno.test(
  "under xdist, whose workers each do the work once",
  { ignore: lacks("plugins") || FOLLOWS_ONLY_FUNCTIONS },
  async () => {
    const conftest = `import os
def pytest_runtest_call(item):
    with open(f"../order-{os.getpid()}", "a") as file: file.write(item.name + " ")
`;
    using project = await shop("plugins", { "conftest.py": conftest });
    await call(project, ["record", "--", "-n", "2"]);
    await assertSafe(project);
    const orders = [...Deno.readDirSync(project.folder)].filter(({ name }) => /^order-/.test(name))
      .map(({ name }) => project.read(`../${name}`).trim().split(" "));
    assertEquals(orders.length, 4);
    assertEquals(orders.map((ids) => `${ids.toReversed()}`).sort(), orders.map(String).sort());
  },
);

Deno.test(
  "beside coverage, reruns and a shuffle with no seed",
  { ignore: lacks("plugins") || FOLLOWS_ONLY_FUNCTIONS },
  async () => {
    using project = await shop("plugins", {
      "pytest.ini":
        "[pytest]\npythonpath = .\naddopts = --cov=shop --cov-fail-under=100 --reruns 1\n",
      "conftest.py": `import random
def pytest_collection_modifyitems(items): random.SystemRandom().shuffle(items)
`,
      "shop/__init__.py": "",
      "tests/test_flaky.py": `from shop.ship import cost
tries = []
def test_flaky():
    tries.append(cost(1))
    assert len(tries) > 1
`,
    });
    const { stderr } = await call(project, ["record"]);
    assertStringIncludes(stderr, "Required test coverage of 100% reached");
    await assertSafe(project, { always: ["test_flaky"] });
    const { code, ran } = await runChanged(project);
    assertEquals([code, ran], [0, ["tests/test_flaky.py::test_flaky"]]);
  },
);

Deno.test("in shards", { ignore: FOLLOWS_ONLY_FUNCTIONS }, async (t) => {
  using project = await shop("lean", {
    "shop/__init__.py": "OPEN = False\n",
    "tests/test_shut.py": `import pytest, shop
if not shop.OPEN: pytest.skip(allow_module_level=True)
def test_open(): assert False
`,
  });
  const given = ["--plan", "probe-plan.json", "--manifest", "probe-manifest.json"];
  await call(project, ["plan", "--full", "--output", given[1]]);
  await call(project, [
    "shard",
    ...given.slice(0, 2),
    "--allow-full",
    "--shards",
    "2",
    "--output",
    given[3],
  ]);
  const [reports, traces] = ["json", "trace"].map((end) => [1, 2].map((n) => `../${n}.${end}`));
  for (const at of [0, 1]) {
    const outputs = ["--report", reports[at], "--trace", traces[at]];
    await call(project, ["record", ...given, "--shard", `${at + 1}`, ...outputs]);
  }

  await t.step("one shard's trace serves no plan, and merges into none", async () => {
    const { mode, causes } = await planOf(project, ["--trace", traces[0]]);
    assertEquals([mode, causes[0].detail], ["FULL", "it holds one shard of the suite"]);
    const { stderr } = await call(project, ["merge", ...given, ...reports, traces[0]], 5);
    assertStringIncludes(stderr, "is in none of them");
  });

  await t.step("all of them merge into one trace", async () => {
    await call(project, ["merge", ...given, ...reports, ...traces]);
    await assertSafe(project);
    const { report, ran } = await runChanged(project);
    assertEquals([report.status, report.mode, ran], ["PASS", "CAUSAL", ["tests/test_shut.py"]]);
  });

  await t.step("a file that was in no shard can still gain a test", async () => {
    project.edit("shop/__init__.py", "False", "True");
    assertEquals(
      (await runChanged(project)).outcomes.get("tests/test_shut.py::test_open"),
      "failed",
    );
  });
});
