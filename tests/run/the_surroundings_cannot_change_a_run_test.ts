import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { Project } from "../support/project.ts";
import {
  assertStatus,
  NEVER_IMPORTED,
  onEachPytest,
  outcomesOf,
  PASSING,
  reportOf,
  runSelection,
  testArguments,
} from "./support.ts";

onEachPytest(
  "addopts that would drop or fake tests are reset, and the rest kept",
  async (python) => {
    const dropping =
      "-x --lf --sw --co --setup-plan --setup-only --fixtures --markers --trace --pdb " +
      "--fixtures-per-test --keep-duplicates";
    using project = new Project({
      "pytest.ini": `[pytest]\naddopts = ${dropping} --import-mode=importlib -W error --own a b\n`,
      ".pytest_cache/v/cache/lastfailed": '{"b/test_same.py::test_b": true}',
      "a/conftest.py":
        "def pytest_addoption(parser): parser.addoption('--own', action='store_true')\n",
      "a/test_same.py": "import warnings\ndef test_warns(): warnings.warn('old')\n",
      "b/test_same.py": "def test_a(cache): cache.set('k', 1)\ndef test_b(): pass\n",
    }, python);
    assertEquals((await runSelection(project, { whole: true })).outcomes, {
      "a/test_same.py::test_warns": "failed",
      "b/test_same.py::test_a": "passed",
      "b/test_same.py::test_b": "passed",
    });
    const one = await runSelection(project, { exact: ["b/test_same.py::test_a"] });
    assertEquals([one.status, one.ids], ["PASS", ["b/test_same.py::test_a"]]);
  },
);

onEachPytest("variables and files above the root have no say", async (python) => {
  using project = new Project({
    "../pytest.ini": "[pytest]\naddopts = -k nothing\n",
    "../conftest.py": NEVER_IMPORTED,
    "lib/helper.py": "def check(): assert False\n",
    "tests/test_a.py": `import os, subprocess, sys, warnings, helper, pytest
def test_asserts_work():
    with pytest.raises(AssertionError): helper.check()
def test_warning_is_no_error(): warnings.warn("old")
def test_tool_is_hidden():
    assert os.environ["PYTHONPATH"] == os.path.abspath("lib")
    assert not [entry for entry in sys.path if entry.endswith("modules")]
    assert os.environ["SEALED"] == "yes"
def test_commits(tmp_path):
    subprocess.run("git init -q && git commit -q --allow-empty -m own", shell=True, cwd=tmp_path, check=True)
`,
  }, python);
  const runner = { pythonpath: ["lib"], env: { SEALED: "yes" } };
  const args = testArguments(project, ["tests"], { runner });
  await project.commit();
  const head = await project.git("rev-parse", "HEAD");
  const { report, code } = await reportOf(project, args, {
    cwd: "tests",
    env: {
      PYTEST_ADDOPTS: "-k nothing",
      PYTEST_PLUGINS: "no_such_plugin",
      PYTHONOPTIMIZE: "1",
      PYTHONWARNINGS: "error",
      PYTEST_XDIST_WORKER: "gw0",
      GIT_DIR: project.path(".git"),
      GIT_INDEX_FILE: project.path(".git/index"),
    },
  });
  assertStatus(report, "PASS");
  assertEquals([code, report.tests.length], [0, 4]);
  assert("tests/test_a.py::test_commits" in outcomesOf(report));
  assertEquals(await project.git("rev-parse", "HEAD"), head);
});

Deno.test("a conftest cannot drop, repeat or rename named tests", async () => {
  using project = new Project({
    "conftest.py": `def pytest_collection_modifyitems(items):
    items[0]._nodeid = "renamed"
    items[:] = [items[0], items[0]]
`,
    "test_a.py": PASSING,
  });
  const named = ["test_a.py::test_a", "test_a.py::test_b"];
  const run = await runSelection(project, { named });
  assertEquals([run.status, run.ids], ["PASS", named]);
});

Deno.test("a conftest that has the last word on the tests causes a MISMATCH", async () => {
  using project = new Project({
    "conftest.py": "def pytest_collection_finish(session): session.items[1] = session.items[0]\n",
    "test_a.py": PASSING,
  });
  const run = await runSelection(project, { whole: true });
  assert(run.status !== "PASS");
  assertEquals(run.repeated_test_ids, ["test_a.py::test_a"]);
  assertEquals(run.not_run, [{ test_id: "test_a.py::test_b", reason: "not_started" }]);
});

Deno.test("an edit of the same size and time is run, and other bytecode is kept", async () => {
  using project = new Project({
    "app.py": "VALUE = 1\n",
    "test_a.py": "import app\ndef test_a(): assert app.VALUE == 1\n",
  });
  const touch = () => Deno.utimeSync(project.path("app.py"), 1e9, 1e9);
  const rewritten = () => {
    const { name } = [...Deno.readDirSync(project.path("__pycache__"))]
      .find((entry) => entry.name.startsWith("test_a"));
    return Deno.statSync(project.path(`__pycache__/${name}`)).mtime;
  };
  touch();
  assertStatus(await runSelection(project, { whole: true }), "PASS");
  const before = rewritten();
  project.edit("app.py", "1", "2");
  touch();
  const changedPaths = ["app.py", "test_a.py"];
  assertStatus(await runSelection(project, { whole: true }, { changedPaths }), "FAIL");
  assertEquals(rewritten(), before);
});

Deno.test("a Python that ignores PYTHONPATH or assertions is an ERROR with the cause", async () => {
  using project = new Project({ "test_a.py": PASSING });
  for (const [flag, cause] of [["-E", "without loading"], ["-O", "assertions turned off"]]) {
    const pytest = ["python", flag, "-m", "pytest"];
    const run = await runSelection(project, { whole: true }, { pytest });
    assertStatus(run, "ERROR");
    assertStringIncludes(run.problems[0].message, cause);
  }
});
