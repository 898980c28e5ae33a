import { assert, assertEquals, assertNotEquals } from "@std/assert";
import { lacks, Project } from "../support/project.ts";
import { assertStatus, PASSING, reportOf, runSelection, testArguments } from "./support.ts";

const options = { ignore: lacks("plugins") };

const FLAKY = `import os, pytest
@pytest.mark.flaky(reruns=1)
def test_flaky():
    if not os.path.exists("tried"):
        open("tried", "w").close()
        assert False
`;

const EXTRA_PLUGIN = `import os
from tevprober_session import FOLDER, SETTINGS, emit
os.environ["EXTRA_LOADED"] = "yes"
emit("hello", [SETTINGS["word"], os.environ.get("PYTEST_XDIST_WORKER"), os.path.isdir(FOLDER)])
`;

Deno.test(
  "under xdist, groups, reruns, crashes and extra plugins are accounted for",
  options,
  async () => {
    using project = new Project({
      "pytest.ini": "[pytest]\naddopts = -n 2 --dist loadgroup\n",
      "conftest.py": "import os\nassert os.environ['EXTRA_LOADED']\n",
      "test_a.py": `${FLAKY}
@pytest.mark.xdist_group("db")
def test_grouped(): pass
@pytest.mark.parametrize("x", {"a", "b", "c"})
def test_set(x): pass
def test_spared(): assert False
`,
    }, "plugins");
    const plugins = { modules: { extra_plugin: EXTRA_PLUGIN }, settings: { word: "hi" } };
    const run = await runSelection(project, {
      named: ["test_a.py::test_set", "test_a.py::test_flaky"],
      exact: ["test_a.py::test_grouped"],
    }, { plugins });
    assertStatus(run, "PASS");
    assertEquals(run.outcomes, {
      "test_a.py::test_flaky": "flaky",
      "test_a.py::test_grouped": "passed",
      "test_a.py::test_set[a]": "passed",
      "test_a.py::test_set[b]": "passed",
      "test_a.py::test_set[c]": "passed",
    });
    assertEquals(
      run.events.filter(({ type }) => type === "plugin").map(({ data }) => data).sort(),
      [
        ["hi", null, true],
        ["hi", "gw0", true],
        ["hi", "gw1", true],
      ],
    );
  },
);

Deno.test("a crashed worker is replaced, and its test is an error", options, async () => {
  using project = new Project({
    "pytest.ini": "[pytest]\naddopts = -n 1 -p no:randomly\n",
    "test_a.py": `import os\ndef test_crash(): os._exit(1)\n${PASSING}`,
  }, "plugins");
  assertEquals((await runSelection(project, { whole: true })).outcomes, {
    "test_a.py::test_a": "passed",
    "test_a.py::test_b": "passed",
    "test_a.py::test_crash": "error",
  });
});

Deno.test("--dist=each does not repeat tests", options, async () => {
  using project = new Project({
    "pytest.ini": "[pytest]\naddopts = -n 2 --dist each\n",
    "test_a.py": PASSING,
  }, "plugins");
  const run = await runSelection(project, { whole: true });
  assertEquals([run.status, run.ids.length], ["PASS", 2]);
});

Deno.test(
  "the seed fixes pytest-randomly's order, and an explicit order beats it",
  options,
  async () => {
    using project = new Project({
      "pytest.ini": "[pytest]\naddopts = -n 2\n",
      "test_a.py": `import os, pytest
@pytest.mark.parametrize("n", range(20))
def test_n(n): assert "PYTEST_XDIST_WORKER" not in os.environ
`,
    }, "plugins");
    const run = (more) => runSelection(project, { whole: true }, { xdist: false, ...more });
    const [first, again, other] = await Promise.all([1, 1, 2].map((seed) => run({ seed })));
    assertStatus(first, "PASS");
    assertEquals(first.ids, again.ids);
    assertNotEquals(first.ids, other.ids);
    assertEquals((await run({ seed: 2, order: first.ids })).ids, first.ids);
  },
);

Deno.test("only the whole suite answers for the coverage threshold", options, async () => {
  using project = new Project({
    "pytest.ini": "[pytest]\naddopts = --cov=.\n",
    ".coveragerc": "[report]\nfail_under = 100\n",
    "unused.py": "print('never')\n",
    "test_a.py": "def test_a(no_cover): pass\ndef test_b(): pass\n",
  }, "plugins");
  const args = testArguments(project, ["test_a.py"]);
  const part = (await reportOf(project, args)).report;
  assertEquals([part.status, part.coverage_threshold], ["PASS", "not_evaluated"]);
  assert(part.versions["pytest-cov"]);
  const whole = (await reportOf(project, [...args, "--full"])).report;
  assertEquals([whole.status, whole.coverage_threshold], ["FAIL", "evaluated"]);
});
