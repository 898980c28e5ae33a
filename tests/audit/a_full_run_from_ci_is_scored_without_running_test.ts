import { assertEquals, assertStringIncludes, assertThrows } from "@std/assert";
import { readJunit } from "../../lib/audit/junit.ts";
import { ProberError } from "../../lib/document/error.ts";
import { audit, shop, TOTAL } from "./support.ts";

const ODD = `
import pytest
from shop.tax import RATE

class TestOuter:
    class TestInner:
        @pytest.mark.parametrize("text", ["a.b::c", "<x> & @y"])
        def test_rate(self, text):
            assert RATE == 20
`;

Deno.test("pytest's JUnit XML is scored by id, with no program started", async () => {
  using project = await shop({ "tests/v1.2/test_odd.py": ODD });
  project.edit("shop/tax.py", "20", "25");
  await project.cli(["plan", "--since", "HEAD", "--output", "probe-plan.json"]);
  await project.exec("pytest", ["--junitxml", "junit.xml", "--junit-prefix", "linux"]);
  const permissions = ["--allow-read", "--allow-write", "--allow-env"];
  const args = ["--plan", "probe-plan.json", "--junit", "junit.xml"];
  const { kind, changes: [change] } = await audit(project, 1, args, { permissions });
  const odd = "tests/v1.2/test_odd.py::TestOuter::TestInner::test_rate";
  assertEquals(change.missed_test_ids, [TOTAL, `${odd}[<x> & @y]`, `${odd}[a.b::c]`]);
  assertEquals([kind, change.failed_count, change.selected_count], ["shadow", 4, 1]);
});

Deno.test("a file that failed to collect is missed if the plan would not import it", async () => {
  using project = await shop();
  project.edit("shop/cart.py", "import tax", "import gone");
  await project.exec("pytest", ["--junitxml", "../junit.xml"]);
  const score = (code: number, path: string) =>
    audit(project, code, ["--changed-path", path, "--junit", "../junit.xml"]);
  assertEquals((await score(1, "shop/tax.py")).changes[0].missed_test_ids, ["tests/test_cart.py"]);
  assertEquals((await score(0, "shop/cart.py")).totals.breaking_count, 1);
});

Deno.test("the run of a narrow plan is refused as a full run", async () => {
  using project = await shop();
  const change = ["--changed-path", "shop/tax.py", "--junit", "../junit.xml"];
  await project.cli(["test", ...change]);
  assertStringIncludes((await audit(project, 2, change)).stderr, "the run of a CAUSAL plan");
});

const read = (...texts: string[]) =>
  readJunit(texts.map((text) => ({ name: "junit.xml", text })), ["t/test_a.py", "t/case.yaml"]);

Deno.test("shards' files add up, with xdist's groups and items that are not Python", () => {
  const { failures, durations } = read(
    '<testsuite><testcase classname="t.test_a" name="test_x@db" time="1"><error/></testcase></testsuite>',
    '<testsuite><testcase classname="t.case.yaml" name="" time="0.5"><skipped/></testcase></testsuite>',
  );
  assertEquals(failures.tests, ["t/test_a.py::test_x"]);
  assertEquals(durations, { "t/test_a.py::test_x": 1000, "t/case.yaml::": 500 });
});

Deno.test("a file that cannot be scored gets its cause", () => {
  for (
    const [text, cause] of [
      ["", "it is not XML"],
      ['<testsuite><testcase name="a"', "it is not XML"],
      ["<a>".repeat(100_000), "it is not XML"],
      ["<testsuites/>", "it holds no test"],
      ['<a><testcase classname="pytest" name="internal"><error/></testcase></a>', "broke off"],
      ['<a><testcase classname="other.test_b" name="test"/></a>', "is in no file of this project"],
    ]
  ) assertThrows(() => read(text!), ProberError, cause);
});
