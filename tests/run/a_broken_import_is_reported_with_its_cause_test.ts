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
