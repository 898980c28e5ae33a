import { assert, assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { buildReport } from "../../lib/report/build.ts";
import { parseReport } from "../../lib/report/parse.ts";
import { EventReader } from "../../lib/run/events.ts";
import { judge } from "../../lib/run/verdict.ts";
import { planOf, SEEDED } from "../plan/support.ts";
import { Project } from "../support/project.ts";
import { runSelection } from "./support.ts";

const selection = { whole: true };
const ODD = [undefined, null, 0, -1, 1e300, true, "", "\ud800", "end", [], [null], [{}], {}];

/** One line with a field replaced, or with its text cut, changed, repeated or dropped. */
function damaged(events) {
  const lines = events.map((event) => `${JSON.stringify(event)}\n`);
  return fc.nat(events.length - 1).chain((at) => {
    const [event, line] = [events[at], lines[at]];
    const place = fc.nat(line.length - 1);
    return fc.oneof(
      fc.tuple(fc.constantFrom(...Object.keys(event)), fc.constantFrom(...ODD))
        .map(([field, value]) => `${JSON.stringify({ ...event, [field]: value })}\n`),
      place.map((end) => line.slice(0, end)),
      fc.tuple(place, fc.string({ maxLength: 2 }))
        .map(([from, text]) => line.slice(0, from) + text + line.slice(from + 1)),
      fc.constantFrom("", "null\n", "[]\n", line + line),
    ).map((text) => lines.with(at, text).join(""));
  });
}

Deno.test("damage to a failing run's events gives a valid report, and never a PASS", async () => {
  using project = new Project({
    "test_x.py": "def test_a(): pass\ndef test_b(): assert 0\ndef test_c(): pass",
    "test_y.py": "import pytest\npytest.skip('no', allow_module_level=True)",
  });
  const real = await runSelection(project, selection);
  assertEquals(real.status, "FAIL");
  const plan = await planOf({}, ["a.py"]);
  await fc.assert(
    fc.asyncProperty(damaged(real.events), async (text) => {
      project.write({ "events/1": text });
      const reader = new EventReader(project.path("events"));
      // With exit code 0, as a conftest can make it, the events alone must tell.
      const session = { ...real, events: [...reader.read()], ending: { kind: "exited", code: 0 } };
      reader.close();
      const verdict = judge(selection, session);
      const run = { plan, request: { selection }, session, verdict, treeCheck: "none" };
      const { status } = await parseReport(JSON.stringify(await buildReport(run)));
      assert(status !== "PASS");
    }),
    { ...SEEDED, numRuns: 500 },
  );
});
