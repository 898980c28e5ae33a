import { assertEquals } from "@std/assert";
import { SHOP, succeeded } from "../packaging/support.ts";
import { Project } from "../support/project.ts";
import { seal } from "../../lib/document/seal.ts";

const TRACE = ".tevprober/default.trace";
const POLICY = "--policy .tevprober/repository.json";

Deno.test("verify accepts a plan with the trace that gave it, and with no other", async () => {
  using project = new Project(SHOP);
  const call = (words: string) => project.cli(words.split(" "));
  succeeded(await call("init"));
  await project.commit();
  succeeded(await call("record"));
  project.edit("tax.py", "// 5", "* 2 // 10");
  succeeded(await call("plan --output probe-plan.json"));
  succeeded(await call("record --trace .tevprober/later.trace"));
  const { plan_hash: _, ...plan } = project.readJson("probe-plan.json");
  assertEquals(plan.test_ids.length, 1);
  const trace = Deno.readFileSync(project.path(TRACE));
  project.write({
    "probe-narrowed.json": JSON.stringify(await seal({ ...plan, test_ids: [] }, "plan_hash")),
    "../cut.trace": trace.subarray(0, -1),
    "../header.trace": trace.subarray(0, trace.indexOf(10)),
  });
  for (
    const [words, expected] of Object.entries({
      [`probe-plan.json ${TRACE} ${POLICY}`]: 0,
      "probe-plan.json .tevprober/later.trace": 5,
      [`probe-plan.json ${POLICY} --trace .tevprober/later.trace`]: 5,
      [`probe-narrowed.json ${POLICY}`]: 5,
      [`probe-plan.json --trace ${TRACE}`]: 2,
      "../cut.trace": 5,
      "../header.trace": 2,
    })
  ) {
    const { code, stderr } = await call(`verify ${words}`);
    assertEquals(code, expected, `${words}: ${stderr}`);
  }
});
