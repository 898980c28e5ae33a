import { assertEquals, assertRejects } from "@std/assert";
import * as fc from "fast-check";
import { gunzipSync, gzipSync } from "fflate";
import { NO_PLAN_FLAGS, planFromFlags } from "../../lib/cli/planning.ts";
import { ProberError } from "../../lib/document/error.ts";
import { digest, seal } from "../../lib/document/seal.ts";
import { parsePlan } from "../../lib/plan/parse.ts";
import { decodeTrace } from "../../lib/trace/format/decode.ts";
import { SHOP, succeeded } from "../packaging/support.ts";
import { SEEDED } from "../plan/support.ts";
import { Project } from "../support/project.ts";

const TRACE = ".tevprober/default.trace";
const ODD = [null, -1, 99999, 0.5, "", "x", [], [[]], [null], {}];

/** The JSON value with the member that `steps` lead to replaced. */
function replaced(value, [step, ...steps], odd) {
  const keys = typeof value === "object" && value !== null ? Object.keys(value) : [];
  if (step === undefined || keys.length === 0) return odd;
  const key = keys[step % keys.length];
  return Object.assign(value, { [key]: replaced(value[key], steps, odd) });
}

/** A trace with valid seals, in whose index something has been replaced. */
async function resealed(bytes, steps, odd) {
  const [decoder, encoder, end] = [new TextDecoder(), new TextEncoder(), bytes.indexOf(10)];
  const { trace_hash: _, ...header } = JSON.parse(decoder.decode(bytes.subarray(0, end)));
  const lines = decoder.decode(gunzipSync(bytes.subarray(end + 1))).split("\n");
  lines[0] = JSON.stringify(replaced(JSON.parse(lines[0]), steps, odd));
  const body = gzipSync(encoder.encode(lines.join("\n")));
  const sealed = await seal({ ...header, body_hash: await digest(body) }, "trace_hash");
  return new Uint8Array([...encoder.encode(`${JSON.stringify(sealed)}\n`), ...body]);
}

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

  await test.step("one with a faulty index under a good seal gives a valid plan, or a clear error", async () => {
    const steps = fc.array(fc.noBias(fc.nat(999)), { minLength: 1, maxLength: 3 });
    await fc.assert(
      fc.asyncProperty(steps, fc.constantFrom(...ODD), async (steps, odd) => {
        const plan = await planWith(await resealed(bytes, steps, odd)).catch((error) => {
          if (!(error instanceof ProberError)) throw error;
        });
        if (plan) await parsePlan(JSON.stringify(plan));
      }),
      { ...SEEDED, numRuns: 60 },
    );
  });
});
