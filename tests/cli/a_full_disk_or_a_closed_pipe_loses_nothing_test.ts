import { assertEquals, assertStringIncludes } from "@std/assert";
import { PASSING, testArguments } from "../run/support.ts";
import { inShell, Project } from "../support/project.ts";

const FAILING = { "test_x.py": "def test_a(): assert 0" };

Deno.test("a report that cannot be written is exit 2, even after a PASS", {
  ignore: Deno.build.os !== "linux",
}, async () => {
  using project = new Project({ "test_x.py": PASSING });
  const command = testArguments(project, ["."]).join(" ");
  const { code, stderr } = await inShell(project, `tevprober ${command} >/dev/full`);
  assertEquals(code, 2, stderr);
  assertStringIncludes(stderr, "hint: Free some space");
});

Deno.test("a failure is still exit 1 when nobody reads the output", async () => {
  using project = new Project(FAILING);
  const command = testArguments(project, ["."]).join(" ");
  await inShell(project, `{ tevprober ${command} 2>&1; echo $? >../code; } | true`);
  assertEquals(project.read("../code"), "1\n");
});

Deno.test("a pytest that crashes after its session is an ERROR, not a failed test", async () => {
  using project = new Project({
    "test_x.py": PASSING,
    "conftest.py": "import atexit, os\natexit.register(os._exit, 1)",
  });
  const { code, stderr } = await project.cli(testArguments(project, ["."]));
  assertEquals(code, 2, stderr);
});
