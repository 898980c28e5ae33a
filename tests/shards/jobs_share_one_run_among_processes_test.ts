import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { assertStatus, onEachPytest, PASSING, reportOf, testArguments } from "../run/support.ts";
import { lacks, Project } from "../support/project.ts";
import { assertExit, runInJobs } from "./support.ts";

const WHOLE = { whole: true };
const WAIT = `import os, time
def wait_for(path):
    while not os.path.exists(path): time.sleep(0.01)
`;

onEachPytest(
  "each job has a worker's name and folder, and each test runs once",
  async (environment) => {
    const source = `import os
def test_a(request, tmp_path_factory):
    name = request.config.workerinput["workerid"]
    assert name == os.environ["PYTEST_XDIST_WORKER"]
    open(name, "x").write(str(tmp_path_factory.getbasetemp()))`;
    using project = new Project({ "test_x.py": source, "test_y.py": source }, environment);
    const run = await runInJobs(project, WHOLE);
    assertStatus(run, "PASS");
    assertEquals(run.started, [["test_x.py::test_a"], ["test_y.py::test_a"]]);
    assertEquals(project.read("gw0").replace(/0$/, "1"), project.read("gw1"));
  },
);

Deno.test("without durations, a job that is done takes over another's last files", async () => {
  const quick = "def test_a(): pass";
  using project = new Project({
    "test_1.py": `${WAIT}def test_a(): wait_for("done")\ndef test_b(): pass`,
    "test_2.py": PASSING,
    "test_3.py": "def test_a(): open('done', 'x').close()",
    "test_4.py": quick,
  });
  const run = await runInJobs(project, WHOLE, { timeoutSeconds: 120 });
  assertStatus(run, "PASS");
  assertEquals(run.started[0], ["test_1.py::test_a", "test_1.py::test_b"]);
});

Deno.test("plugins, variables, events and a reversed order reach every job", async () => {
  using project = new Project({ "test_x.py": PASSING, "test_y.py": PASSING });
  const seen = [];
  const run = await runInJobs(project, WHOLE, {
    order: ["y", "x"].flatMap((x) => [`test_${x}.py::test_b`, `test_${x}.py::test_a`]),
    settings: { env: { WORD: "hello" } },
    plugins: {
      modules: {
        extra: "import os\nfrom tevprober_session import emit\nemit('word', os.environ['WORD'])",
      },
    },
    onEvent: (event) => event.type === "plugin" && seen.push(event.data),
  });
  assertStatus(run, "PASS");
  assertEquals(seen, ["hello", "hello"]);
  assertEquals(
    run.started,
    ["x", "y"].map((x) => [`test_${x}.py::test_b`, `test_${x}.py::test_a`]),
  );
});

Deno.test("a job that dies, or collects other tests, never leaves a PASS", async () => {
  const inJob = "import os\nSECOND = os.environ['PYTEST_XDIST_WORKER'] == 'gw1'\n";
  using project = new Project({ "test_x.py": PASSING, "test_y.py": PASSING });
  project.write({ "conftest.py": `${inJob}if SECOND: os._exit(0)` });
  assertStatus(await runInJobs(project, WHOLE), "ERROR");
  project.write({
    "conftest.py": "",
    "test_y.py": `${inJob}if not SECOND:\n  def test_a(): pass\n  def test_b(): pass`,
  });
  const options = { plugins: { modules: {} } };
  const run = await runInJobs(project, WHOLE, options);
  assertStatus(run, "MISMATCH");
  assertEquals(run.not_run[0].test_id.split("::")[0], "test_y.py");
});

Deno.test("more jobs than tests pass, and a quick exact selection takes one process", async () => {
  using project = new Project({ "test_x.py": "def test_a(): pass", "test_y.py": PASSING });
  assertStatus(await runInJobs(project, { named: ["test_x.py"] }), "PASS");
  const exact = ["test_y.py::test_a", "test_y.py::test_b"];
  const traced = { durations: new Map(exact.map((id) => [id, 1])), plugins: { modules: {} } };
  const again = (path) => ({ exact, recollect: [{ path, spared_test_ids: [] }] });
  assertEquals((await runInJobs(project, again("test_y.py"), traced)).started, [exact]);
  assertEquals((await runInJobs(project, { named: ["test_y.py"] }, traced)).started, [exact]);
  assertEquals((await runInJobs(project, { named: ["."] }, traced)).started.length, 2);
  // Nothing says how long a new file takes.
  assertEquals((await runInJobs(project, again("test_x.py"), traced)).started.length, 2);
});

Deno.test("test --jobs names every job's failures, and -x stops them all", async () => {
  using project = new Project({
    "test_x.py": "def test_a(): assert 0\ndef test_b(): pass",
    "test_y.py": `${WAIT}def test_a(tmp_path): wait_for(tmp_path.parents[2] / "halt")
def test_b(): pass`,
  });
  const args = [...testArguments(project, ["."]), "--jobs", "2", "--timeout", "120", "--", "-x"];
  const result = await reportOf(project, args);
  assertExit(result, 1);
  assertStringIncludes(result.stderr, "Failed:\n  test_x.py::test_a");
  assertEquals(result.report.not_run.map(({ test_id }) => test_id), [
    "test_x.py::test_b",
    "test_y.py::test_b",
  ]);
});

Deno.test("the jobs' coverage combines, and the whole suite keeps its threshold", {
  ignore: lacks("plugins"),
}, async () => {
  using project = new Project({
    "pytest.ini": "[pytest]\naddopts = -n 2 --cov=app --cov-fail-under=100 --cov-report=json",
    "app.py": "def x():\n    return 1\ndef y():\n    return 2\n",
    "test_x.py": "import app\ndef test_a(worker_id): assert app.x() and worker_id == 'gw0'",
    "test_y.py": "import app\ndef test_a(worker_id): assert app.y() and worker_id == 'gw1'",
  }, "plugins");
  assertStatus(await runInJobs(project, WHOLE), "PASS");
  assertEquals(project.readJson("coverage.json").totals.percent_covered, 100);
  assert(Deno.statSync(project.path(".coverage")).size > 0);
  project.write({ "app.py": `${project.read("app.py")}def z():\n    return 3\n` });
  const run = await runInJobs(project, WHOLE);
  assertStatus(run, "FAIL");
  assertStringIncludes(run.output.text, "Required test coverage of 100% not reached");
});

Deno.test("tests of one xdist group stay in one job", { ignore: lacks("plugins") }, async () => {
  const source = "import pytest\n@pytest.mark.xdist_group('db')\ndef test_a(): pass";
  using project = new Project({ "test_x.py": source, "test_y.py": source }, "plugins");
  const run = await runInJobs(project, WHOLE);
  assertStatus(run, "PASS");
  assertEquals(run.started.map((ids) => ids.length), [2, 0]);
});

Deno.test(
  "each job has a Django test database of its own",
  { ignore: lacks("django") },
  async () => {
    const source = `from django.db import connection
def test_a(db): open(connection.settings_dict["NAME"] + ".seen", "x").close()`;
    using project = new Project({
      "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = settings\npythonpath = .",
      "settings.py":
        'DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "TEST": {"NAME": "db"}}}',
      "test_x.py": source,
      "test_y.py": source,
    }, "django");
    assertStatus(await runInJobs(project, WHOLE), "PASS");
    assertEquals([project.read("db_gw0.seen"), project.read("db_gw1.seen")], ["", ""]);
  },
);
