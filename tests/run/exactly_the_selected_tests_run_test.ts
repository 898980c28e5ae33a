import { assert, assertEquals } from "@std/assert";
import { collectTests } from "../../lib/run/collect.ts";
import { Project } from "../support/project.ts";
import {
  assertStatus,
  NEVER_IMPORTED,
  onEachPytest,
  PASSING,
  requestFor,
  runSelection,
} from "./support.ts";

onEachPytest("overlapping and odd ids run once each, and no other file is read", async (python) => {
  const odd = ["a::b", "a b", "a/b", "[x]", "@x", "-k", "é\n"];
  using project = new Project({
    "pytest.ini": "[pytest]\ntestpaths = tests tests/unit\n",
    "tests/unit/__init__.py": "",
    "tests/unit/conftest.py": "import pytest\n@pytest.fixture\ndef local(): return 1\n",
    "tests/unit/sub/__init__.py": "",
    "tests/unit/sub/test_deep.py": "def test_a(local): pass\n",
    "tests/unit/test_a.py": "def test_a(local): pass\ndef test_b(local): pass\n",
    "tests/unit/test_z.py": "def test_z(local): pass\n",
    "tests/unit_more/conftest.py": NEVER_IMPORTED,
    "tests/test_other.py": NEVER_IMPORTED,
    "tests/test_odd.py": `import pytest
@pytest.mark.parametrize("x", ${JSON.stringify([...odd, "spared"])})
def test_p(x): pass
@pytest.mark.parametrize("x", [1, 1, 10])
def test_twins(x): pass
def test_twins_not(): assert False
class TestC:
    def test_m(self): pass
class TestCD:
    def test_m(self): assert False
`,
    "out[1]/test_x.py": PASSING,
    "-dash/test_y.py": PASSING,
    "@at/checks.py": PASSING,
  }, python);
  const parameters = odd.map((x) => `tests/test_odd.py::test_p[${x.replace("é\n", "\\xe9\\n")}]`);
  const order = [
    "tests/unit/test_a.py::test_a",
    "tests/test_odd.py::TestC::test_m",
    "tests/unit/test_z.py::test_z",
  ];
  const run = await runSelection(project, {
    named: [
      ...["tests/unit/", "tests/unit/test_a.py", "tests/unit/test_a.py::test_a"],
      ...["tests/test_odd.py::TestC", "tests/test_odd.py::test_twins", ...parameters],
      ...["out[1]/test_x.py::test_a", "-dash", "@at/checks.py::test_b"],
    ],
  }, { order });
  assertStatus(run, "PASS");
  assertEquals(run.ids.slice(0, 3), order);
  assertEquals(run.ids.filter((id) => id.includes("twins")).length, 3);
  assertEquals(
    run.ids.filter((id) => !id.includes("twins")).sort(),
    [
      ...order,
      ...parameters,
      "tests/unit/sub/test_deep.py::test_a",
      "tests/unit/test_a.py::test_b",
      "out[1]/test_x.py::test_a",
      "-dash/test_y.py::test_a",
      "-dash/test_y.py::test_b",
      "@at/checks.py::test_b",
    ].sort(),
  );
});

onEachPytest("filters bind folders, files and traced ids, but not a named test", async (python) => {
  const marked = `import pytest
def test_a(): pass
@pytest.mark.slow
def test_slow(): pass
def test_keyword(): pass
`;
  using project = new Project({
    "pytest.ini": `[pytest]
markers = slow
addopts = -m "not slow" -k "not keyword" --ignore=tests/off --deselect=tests/test_named.py::test_a
`,
    "tests/test_folder.py": marked,
    "tests/test_named.py": marked,
    "tests/off/test_ignored.py": PASSING,
    "tests/off/test_other.py": NEVER_IMPORTED,
    "tests/helpers.py": NEVER_IMPORTED,
  }, python);
  const named = ["test_a", "test_keyword", "test_slow"].map((name) =>
    `tests/test_named.py::${name}`
  );
  const run = await runSelection(project, {
    named: ["tests", ...named, "tests/off/test_ignored.py::test_b"],
    exact: ["tests/test_folder.py::test_slow"],
  });
  assertStatus(run, "PASS");
  assertEquals(Object.keys(run.outcomes), [
    "tests/off/test_ignored.py::test_b",
    "tests/test_folder.py::test_a",
    ...named,
  ]);
  assertEquals(run.not_run, [{ test_id: "tests/test_folder.py::test_slow", reason: "deselected" }]);
});

onEachPytest("a recollected file is found as pytest's own walk would find it", async (python) => {
  using project = new Project({
    "pytest.ini": "[pytest]\ntestpaths = tests\naddopts = --doctest-glob=*.rst\n",
    "tests/test_edited.py": PASSING + "def test_new(): pass\n",
    "tests/test_new.py": "def test_new(): pass\n",
    "tests/guide.rst": ">>> 1 + 1\n2\n",
    "tests/helpers.py": NEVER_IMPORTED,
    "src/test_outside.py": NEVER_IMPORTED,
  }, python);
  const files = ["test_new.py", "guide.rst", "helpers.py", "test_gone.py"];
  const run = await runSelection(project, {
    exact: [
      "tests/test_edited.py::test_a",
      "tests/test_edited.py::test_old",
      "tests/test_gone.py::test_a",
    ],
    recollect: [
      { path: "tests/test_edited.py", spared_test_ids: ["tests/test_edited.py::test_b"] },
      { path: "src/test_outside.py", spared_test_ids: [] },
      ...files.map((name) => ({ path: `tests/${name}`, spared_test_ids: [] })),
    ],
  });
  assertStatus(run, "PASS");
  assertEquals(run.ids, [
    "tests/guide.rst::guide.rst",
    "tests/test_edited.py::test_a",
    "tests/test_edited.py::test_new",
    "tests/test_new.py::test_new",
  ]);
  assertEquals(run.not_run.map(({ reason }) => reason), ["removed", "removed"]);
});

onEachPytest("a file that fails or skips at import gives that to its ids", async (python) => {
  using project = new Project({
    "test_broken.py": "import no_such_module\n",
    "test_recollected.py": "def (:\n",
    "test_optional.py": "import pytest\npytest.importorskip('no_such_module')\n",
    "test_fine.py": PASSING,
  }, python);
  const run = await runSelection(project, {
    named: ["test_broken.py::test_a", "test_optional.py::test_a", "test_fine.py::test_a"],
    exact: ["test_fine.py::test_vanished"],
    recollect: [{ path: "test_recollected.py", spared_test_ids: [] }],
  });
  assertStatus(run, "FAIL");
  assertEquals(run.outcomes, {
    "test_broken.py::test_a": "error",
    "test_fine.py::test_a": "passed",
    "test_optional.py::test_a": "skipped",
    "test_recollected.py": "error",
  });
  assertEquals(run.not_run, [{ test_id: "test_fine.py::test_vanished", reason: "not_found" }]);
});

onEachPytest("a conftest that skips its folder never hides the tests beside it", async (python) => {
  using project = new Project({
    "checks/optional/conftest.py": "import pytest\npytest.importorskip('no_such_module')\n",
    "checks/optional/test_a.py": PASSING,
    "checks/test_red.py": "def test_a(): assert False\n",
  }, python);
  const run = await runSelection(project, { named: ["checks"] });
  assertStatus(run, python === "pytest7" ? "MISMATCH" : "FAIL");
});

onEachPytest("an empty selection starts pytest and collects nothing", async (python) => {
  using project = new Project({ "tests/test_a.py": NEVER_IMPORTED }, python);
  const run = await runSelection(project, {});
  assertStatus(run, "PASS");
  assert(run.events.some(({ type }) => type === "loaded"));
});

Deno.test("a full suite that collects nothing is a MISMATCH", async () => {
  using project = new Project({ "app.py": "" });
  assertStatus(await runSelection(project, { whole: true }), "MISMATCH");
});

Deno.test("50,000 ids, far beyond a command line, select exactly their tests", async () => {
  using project = new Project({
    "test_many.py":
      "import pytest\n@pytest.mark.parametrize('n', range(50_010))\ndef test_many(n): pass\n",
  });
  const exact = Array.from({ length: 50_000 }, (_, n) => `test_many.py::test_many[${n + 5}]`);
  assertEquals((await collectTests(requestFor(project, { exact }))).testIds, exact);
});

Deno.test("collecting runs no test, and names what is stale or broken", async () => {
  using project = new Project({
    "test_a.py": "def test_a(): open('ran', 'w')\n",
    "test_broken.py": "import no_such_module\n",
  });
  const named = ["test_a.py", "test_a.py::test_gone", "test_broken.py"];
  const collection = await collectTests(requestFor(project, { named }));
  assertEquals(collection.testIds, ["test_a.py::test_a"]);
  assertEquals(collection.unmatched, ["test_a.py::test_gone"]);
  assertEquals(collection.errors.map(({ test_id }) => test_id), ["test_broken.py"]);
  assert(![...Deno.readDirSync(project.root)].some(({ name }) => name === "ran"));
});

Deno.test("the root as an id means the default suite, with or without testpaths", async () => {
  using project = new Project({ "tests/test_a.py": PASSING, "test_top.py": PASSING });
  const whole = await runSelection(project, { named: ["."] });
  assertEquals([whole.status, whole.ids.length], ["PASS", 4]);
  project.write({ "pytest.ini": "[pytest]\ntestpaths = tests\n" });
  const narrow = await runSelection(project, { named: ["./"] });
  assertEquals([narrow.status, narrow.ids.length], ["PASS", 2]);
});
