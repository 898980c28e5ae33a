import { assertEquals, assertStringIncludes } from "@std/assert";
import { Project } from "../support/project.ts";
import { assertStatus, onEachPytest, PASSING, runSelection } from "./support.ts";

onEachPytest(
  "spared tests fail with the file or folder that no longer collects",
  async (environment) => {
    using project = new Project({
      "test_x.py": `import absent\n${PASSING}`,
      "test_y.py": PASSING,
      "area/deep/conftest.py": "",
      "area/deep/test_z.py": PASSING,
    }, environment);
    const recollect = ["test_x.py", "test_y.py", "area/deep/test_z.py"]
      .map((path) => ({ path, spared_test_ids: [`${path}::test_a`, `${path}::test_b`] }));
    const run = await runSelection(project, { recollect });
    assertStatus(run, "FAIL");
    assertEquals(run.outcomes, { "test_x.py::test_a": "error", "test_x.py::test_b": "error" });
    project.write({ "area/deep/conftest.py": "import absent" });
    const inFolder = await runSelection(project, { recollect });
    assertStatus(inFolder, "FAIL");
    assertEquals(inFolder.outcomes["area/deep/test_z.py::test_a"], "error");
  },
);

onEachPytest(
  "a conftest that stops pytest is an ERROR in pytest's own words",
  async (environment) => {
    using project = new Project(
      { "conftest.py": "import absent", "test_x.py": PASSING },
      environment,
    );
    for (const selection of [{ whole: true }, {}]) {
      const run = await runSelection(project, selection);
      assertStatus(run, "ERROR");
      assertStringIncludes(run.problems[0].message, "conftest.py");
      assertStringIncludes(
        run.problems[0].message,
        "ModuleNotFoundError: No module named 'absent'",
      );
    }
  },
);

Deno.test("a suite that needs `python -m pytest` is told the setting, which mends it", async () => {
  using project = new Project({ "shop.py": "", "tests/test_x.py": `import shop\n${PASSING}` });
  const test = (...more) => project.cli(["test", "--changed-path", "shop.py", ...more]);
  project.writePolicy();
  const { stderr } = await test();
  assertStringIncludes(stderr, '"shop" is in the project\'s root');
  project.writePolicy(JSON.parse(`{${/"runner": \{.*\}/.exec(stderr)[0]}}`));
  assertEquals((await test()).code, 0);
  assertStringIncludes((await test("--pytest", "python -S -m pytest")).stderr, "has no pytest");
});
