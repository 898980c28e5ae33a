import { assertEquals, assertStringIncludes } from "@std/assert";
import { Project } from "../support/project.ts";
import { assertStatus, onEachPytest, PASSING, runSelection } from "./support.ts";

onEachPytest(
  "each way for a test to end has its outcome, though pytest exits 0",
  async (python) => {
    using project = new Project({
      "conftest.py": "def pytest_sessionfinish(session): session.exitstatus = 0\n",
      "test_a.py": `import pytest, sys, unittest
@pytest.fixture
def bad_setup(): raise OSError("no setup")
@pytest.fixture
def bad_teardown():
    yield
    raise OSError("no teardown")
def test_passed(): pass
def test_failed():
    print("the captured line")
    assert 1 == 2
def test_failed_by_exit(): sys.exit(0)
def test_error_in_setup(bad_setup): pass
def test_error_in_teardown(bad_teardown): pass
def test_skipped(): pytest.skip("not today")
@pytest.mark.xfail
def test_xfailed(): assert False
@pytest.mark.xfail
def test_xpassed(): pass
@pytest.mark.xfail(strict=True)
def test_failed_strictly(): pass
class TestUnit(unittest.TestCase):
    def test_failed_subtest(self):
        for n in range(2):
            with self.subTest(n): self.assertEqual(n, 1)
`,
    }, python);
    const run = await runSelection(project, { whole: true });
    assertStatus(run, "FAIL");
    assertEquals(run.tests.length, 10);
    for (const { test_id, outcome } of run.tests) {
      assertEquals(outcome, /::test_([a-z]+)/.exec(test_id)[1], test_id);
    }
    const failure = run.details.find(({ test_id }) => test_id.endsWith("::test_failed"));
    assertEquals(failure.message, "assert 1 == 2");
    assertStringIncludes(failure.text, "Captured stdout call");
  },
);

for (const quit of ["os._exit(0)", "pytest.exit('bye', returncode=0)", "os.kill(os.getpid(), 9)"]) {
  Deno.test(`after ${quit} in a test, the run is red and lists the tests left`, async () => {
    using project = new Project({
      "test_a.py": `import os, pytest\ndef test_quits(): ${quit}\n${PASSING}`,
    });
    const run = await runSelection(project, { whole: true });
    assertStatus(run, "FAIL");
    assertEquals(run.outcomes, { "test_a.py::test_quits": "error" });
    assertEquals(run.not_run.map(({ test_id }) => test_id), [
      "test_a.py::test_a",
      "test_a.py::test_b",
    ]);
  });
}

const CONFTESTS = [
  ["exits 0 on import", "import sys\nsys.exit(0)\n", "ERROR"],
  ["cannot be imported", "import no_such_module\n", "ERROR"],
  ["runs no test", "def pytest_runtestloop(): return True\n", "MISMATCH"],
  ["quits at the end", "import os\ndef pytest_sessionfinish(): os._exit(0)\n", "ERROR"],
  ["fails the session", "def pytest_sessionfinish(session): session.exitstatus = 1\n", "FAIL"],
  [
    "fails the session and leaves a thread",
    `import threading, time
def pytest_sessionfinish(session):
    session.exitstatus = 1
    threading.Thread(target=time.sleep, args=[600]).start()
`,
    "FAIL",
  ],
  ["invents an exit code", "def pytest_sessionfinish(session): session.exitstatus = 9\n", "ERROR"],
];

for (const [what, conftest, status] of CONFTESTS) {
  Deno.test(`a conftest that ${what} gives ${status}`, async () => {
    using project = new Project({ "conftest.py": conftest, "test_a.py": PASSING });
    assertStatus(await runSelection(project, { named: ["test_a.py"] }), status);
  });
}
