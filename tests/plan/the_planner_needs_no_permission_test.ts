import { assertEquals } from "@std/assert";
import { join } from "@std/path/join";
import { policyWith, Project, REPOSITORY, rule } from "../support/project.ts";
import { planOf } from "./support.ts";

Deno.test("with no permission, clock or randomness, in another locale, the plan is the same", async () => {
  const fields = { rules: [rule("all", ["**"], ["Z.py", "a.py", "\u00e4.py"])] };
  using project = new Project({
    "main.js": `
      import { changeSetOf, makePlan, parsePolicy } from "${import.meta.resolve("../../mod.ts")}";
      Date.now = Math.random = performance.now = crypto.getRandomValues = undefined;
      const policy = await parsePolicy(${JSON.stringify(JSON.stringify(policyWith(fields)))});
      console.log(JSON.stringify(await makePlan({ policy, changes: changeSetOf(["b", "I"]) })));`,
  });
  const { stdout, stderr } = await project.exec(
    Deno.execPath(),
    ["run", "--no-prompt", "--config", join(REPOSITORY, "deno.json"), "main.js"],
    { env: { LC_ALL: "tr_TR.UTF-8", TZ: "Asia/Tokyo" } },
  );
  assertEquals(stdout, `${JSON.stringify(await planOf(fields, ["I", "b"]))}\n`, stderr);
});
