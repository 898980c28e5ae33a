import { assertEquals, assertStringIncludes } from "@std/assert";
import { rule } from "../support/project.ts";
import { audit, shop, TOTAL } from "./support.ts";

Deno.test("the current change's failures outside the plan are named, in every form", async () => {
  using project = await shop();
  project.edit("shop/tax.py", "20", "25");
  const found = await audit(project, 1, ["--summary", "a.md", "--html", "a.html"]);
  const { missed_test_ids, failed_count, selected_count, test_count } = found.changes[0];
  assertEquals([missed_test_ids, failed_count, selected_count, test_count], [[TOTAL], 2, 1, 2]);
  for (const text of [found.stderr, project.read("a.md"), project.read("a.html")]) {
    assertStringIncludes(text, "1 of 2 failures missed");
    assertStringIncludes(text, TOTAL);
  }
});

Deno.test("a failure that the plan selects is no miss", async () => {
  using project = await shop();
  project.edit("shop/cart.py", "net +", "net -");
  const { totals } = await audit(project, 0, []);
  assertEquals([totals.breaking_count, totals.missed_count], [1, 0]);
});

Deno.test("a failure that does not repeat is no miss, and one that needs an earlier test is", async () => {
  using project = await shop({
    "tests/test_with_state.py": `
import os
from shop import tax

def test_flaky():
    again = os.path.exists("../ran")
    open("../ran", "w").close()
    assert again

def test_leaked():
    assert not getattr(tax, "used", False)
`,
  });
  project.edit("shop/tax.py", "    return", "    global used\n    used = True\n    return");
  const { changes: [change] } = await audit(project, 1, []);
  assertEquals(change.missed_test_ids, ["tests/test_with_state.py::test_leaked"]);
  assertEquals(change.flaky_test_ids, ["tests/test_with_state.py::test_flaky"]);
});

Deno.test("a broken import is missed only if the selected run would pass", async () => {
  using project = await shop();
  project.edit("shop/tax.py", "RATE = 20", "RATE = missing");
  assertEquals((await audit(project, 0, [])).changes[0].failed_count, 2);
  project.writePolicy({ rules: [rule("shop", ["shop/**"], [])] });
  const { changes: [change] } = await audit(project, 1, ["--changed-path", "shop/tax.py"]);
  assertEquals(change.missed_test_ids, ["tests/test_cart.py", "tests/test_tax.py"]);
});

Deno.test("a suite that does not run to its end is never a clean audit", async () => {
  using project = await shop({
    "tests/test_a.py": "import os\n\ndef test_quits():\n    os._exit(0)\n",
  });
  const { stderr } = await audit(project, 2, ["--changed-path", "shop/tax.py"]);
  assertStringIncludes(stderr, "pytest stopped after 1 of 3 tests");
});

Deno.test("a HOLD plan, a stale plan and flags that contradict are refused", async () => {
  using project = await shop();
  assertStringIncludes((await audit(project, 3, [])).stderr, "HOLD");
  project.edit("shop/tax.py", "20", "25");
  await project.cli(["plan", "--since", "HEAD", "--output", "probe-plan.json"]);
  project.edit("shop/tax.py", "25", "30");
  await audit(project, 5, ["--plan", "probe-plan.json"]);
  for (
    const [args, message] of [
      [["--faults", "2", "--since", "HEAD"], "Cannot use --since with --faults"],
      [["--plan", "probe-plan.json", "--html", "probe-plan.json"], "for two documents"],
    ]
  ) assertStringIncludes((await audit(project, 2, args as string[])).stderr, message as string);
});
