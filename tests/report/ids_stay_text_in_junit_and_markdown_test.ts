import { assertEquals, assertStringIncludes } from "@std/assert";
import {
  markdownBlock,
  markdownCode,
  markdownTable,
  markdownText,
} from "../../lib/document/markdown.ts";
import { PASSING, reportOf, testArguments } from "../run/support.ts";
import { Project } from "../support/project.ts";

const READ_JUNIT = `import json, sys, xml.etree.ElementTree as tree
cases = tree.parse(sys.argv[1]).iter("testcase")
print(json.dumps(sorted([case.get("classname"), case.get("name"), *[mark.tag for mark in case]] for case in cases)))`;

async function casesIn(project: Project, file: string) {
  return JSON.parse((await project.exec("python", ["-c", READ_JUNIT, file])).stdout);
}

Deno.test("JUnit XML parses, and has the names and outcomes of pytest's own", async () => {
  using project = new Project({
    "summary.md": "An earlier step\n",
    "tests/test_a.py": `import pytest
@pytest.mark.parametrize("x", ['<b a="1">&', "a::b/c.py", "\`x\`"])
def test_p(x):
    print("\\x00\\x1b]0;title\\x07 ]]> \\n\`\`\`\\n# heading")
    raise ValueError("\\ud800" + x)
class TestC:
    def test_m(self): pass
    def test_s(self): pytest.skip("<why>")
`,
  });
  const args = [...testArguments(project, ["tests"]), "--junit", "ours.xml"];
  const env = { GITHUB_STEP_SUMMARY: project.path("summary.md") };
  await reportOf(project, [...args, "--", "--junitxml=theirs.xml"], { env });
  assertEquals(await casesIn(project, "ours.xml"), await casesIn(project, "theirs.xml"));
  const summary = project.read("summary.md");
  assertStringIncludes(summary, "An earlier step\n\n## TEVProber: FAIL\n");
  assertStringIncludes(summary, "- ``tests/test_a.py::test_p[`x`]``\n");
  assertStringIncludes(summary, "\n````text\n");
});

Deno.test("JUnit XML is red when the run is, though no test failed", async () => {
  using project = new Project({
    "conftest.py": "def pytest_sessionfinish(session): session.exitstatus = 1\n",
    "test_a.py": PASSING,
  });
  await reportOf(project, [...testArguments(project, ["test_a.py"]), "--junit", "ours.xml"]);
  assertEquals((await casesIn(project, "ours.xml")).at(-1), ["tevprober", "run", "error"]);
});

Deno.test("Markdown's own characters are escaped or fenced", () => {
  assertEquals(markdownText("[a](b) <i> *c*\n# d"), "\\[a\\]\\(b\\) \\<i\\> \\*c\\*\\\\n\\# d");
  assertEquals(markdownCode("`a``b"), "``` `a``b ```");
  assertEquals(markdownBlock("```\nx"), "````text\n```\nx\n````");
  assertEquals(
    markdownTable(["A", "B"], [[markdownCode("a|b"), markdownText("c|d")]]),
    "| A | B |\n| --- | --- |\n| `a\\|b` | c\\|d |",
  );
});
