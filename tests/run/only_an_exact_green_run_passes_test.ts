import { assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { reconcile } from "../../lib/run/reconcile.ts";

const IDS = ["a.py::x", "a.py::x[1]", "a.py::xy", "d/b.py::C::m", "d/b.py::z[::/]"];

const passed = (test_id: string) => ({ test_id, outcome: "passed" as const, duration_ms: 0 });

Deno.test("PASS needs each selected id exactly once and nothing else", () => {
  const runs = fc.array(fc.constantFrom(...IDS), { maxLength: 4 });
  fc.assert(
    fc.property(fc.subarray(IDS), fc.subarray(IDS), runs, (exact, collected, extra) => {
      for (const [found, ran] of [[exact, exact], [exact, extra], [collected, collected]]) {
        const { status } = reconcile({ exact }, { collected: found, results: ran.map(passed) });
        const same = ran.toSorted().join() === exact.toSorted().join();
        assertEquals(status, same ? "PASS" : "MISMATCH");
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("a named id covers whole names only", () => {
  const observed = { collected: IDS, results: IDS.map(passed) };
  assertEquals(reconcile({ named: ["a.py::x", "d/"] }, observed).unexpected_test_ids, ["a.py::xy"]);
  assertEquals(reconcile({ named: ["."] }, observed).status, "PASS");
  assertEquals(reconcile({ named: [".", "d/b"] }, observed).not_run, [
    { test_id: "d/b", reason: "not_found" },
  ]);
});
