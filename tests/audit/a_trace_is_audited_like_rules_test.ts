import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { rule } from "../support/project.ts";
import { audit, shop } from "./support.ts";

const TRACED = { rules: [rule("traced", ["**"], [], { from_trace: true })] };

Deno.test("faults are planned from a trace of the copy, which the project never gets", async () => {
  using project = await shop({ "pytest.ini": "[pytest]\n" }, TRACED);
  const env = { PYTHONPATH: project.root, PYTHONDONTWRITEBYTECODE: "1" };
  const { totals, changes } = await audit(project, 0, ["--faults", "4", "--seed", "2"], { env });
  assert(totals.breaking_count > 0);
  assertEquals(totals.full_count, 0);
  assert(changes.some(({ selected_count }) => selected_count === 1));
  assertEquals(await project.git("status", "--porcelain", "--ignored"), "");
});

Deno.test("each commit is planned from a trace of its parent", async () => {
  using project = await shop({}, TRACED);
  project.edit("shop/tax.py", "net * RATE", "RATE * net");
  await project.commit();
  project.edit("shop/cart.py", "net +", "net -");
  await project.commit();
  const { changes } = await audit(project, 0, ["--commits", "2"]);
  const counts = changes.map((each) => [each.mode, each.selected_count, each.failed_count]);
  assertEquals(counts, [["CAUSAL", 2, 0], ["CAUSAL", 1, 1]]);
});

Deno.test("the project's own trace is audited on the current change, and with --trace", async () => {
  using project = await shop({}, TRACED);
  await project.cli(["record"]);
  const given = await audit(project, 0, ["--faults", "1", "--trace", ".tevprober/default.trace"]);
  assertEquals(given.changes[0].mode, "CAUSAL");
  project.edit("shop/cart.py", "net +", "net -");
  const { changes: [change] } = await audit(project, 0, []);
  assertEquals([change.selected_count, change.failed_count], [1, 1]);
  const { stderr } = await audit(project, 2, ["--faults", "1", "--trace", "absent.trace"]);
  assertStringIncludes(stderr, "Cannot read the trace");
});
