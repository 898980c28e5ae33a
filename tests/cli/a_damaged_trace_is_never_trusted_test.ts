import { assertEquals, assertRejects } from "@std/assert";
import * as fc from "fast-check";
import { NO_PLAN_FLAGS, planFromFlags } from "../../lib/cli/planning.ts";
import { ProberError } from "../../lib/document/error.ts";
import { decodeTrace } from "../../lib/trace/format/decode.ts";
import { SHOP, succeeded } from "../packaging/support.ts";
import { SEEDED } from "../plan/support.ts";
import { Project } from "../support/project.ts";

const TRACE = ".tevprober/default.trace";

Deno.test("a damaged trace is never trusted", async (test) => {
  using project = new Project(SHOP);
  succeeded(await project.cli(["init"]));
  await project.commit();
  succeeded(await project.cli(["record"]));
  const bytes = Deno.readFileSync(project.path(TRACE));
  project.edit("tax.py", "// 5", "// 4");
  const planWith = (trace) => {
    project.write({ [TRACE]: trace });
    return planFromFlags(project.root, NO_PLAN_FLAGS);
  };
  assertEquals((await planWith(bytes)).test_ids, ["tests/test_tax.py::test_tax"]);

  await test.step("one that is cut, or has a bit flipped, is refused and gives FULL", async () => {
    const place = fc.oneof(fc.nat(bytes.indexOf(10)), fc.nat(bytes.length - 1));
    const cut = place.map((end) => bytes.slice(0, end));
    const flipped = fc.tuple(place, fc.nat(7)).map(([at, bit]) =>
      bytes.with(at, bytes[at] ^ 1 << bit)
    );
    await fc.assert(
      fc.asyncProperty(fc.oneof(cut, flipped), async (trace) => {
        await assertRejects(() => decodeTrace(trace, "trace"), ProberError);
      }),
      SEEDED,
    );
    assertEquals((await planWith(bytes.slice(0, -1))).mode, "FULL");
  });
});
