import { assertEquals } from "@std/assert";
import { join } from "@std/path/join";
import { TRACE_RULE } from "../support/cases.ts";
import { inShell, Project, REPOSITORY } from "../support/project.ts";
import { BASE } from "./support.ts";

Deno.test("the CI guide records, selects for an edit, and runs everything for a release", async () => {
  using project = new Project({
    ...BASE,
    "tests/test_shop.py": "def test_one(): assert 1\ndef test_two(): assert 2\n",
  });
  project.writePolicy({ rules: [TRACE_RULE] });
  await project.commit();
  const guide = Deno.readTextFileSync(join(REPOSITORY, "docs", "ci.md"));
  const runs = [];
  for (const [, script] of guide.matchAll(/^```sh\n([^]*?)^```/gm)) {
    const { code, stderr } = await inShell(project, `set -e\n${script}`);
    assertEquals(code, 0, stderr);
    const { mode, tests } = project.readJson("probe-report.json");
    if (runs.push(`${mode} ${tests.length}`) === 1) project.edit("tests/test_shop.py", "2", "22");
  }
  assertEquals(runs, ["FULL 2", "CAUSAL 1", "CAUSAL 1", "FULL 2"]);
});
