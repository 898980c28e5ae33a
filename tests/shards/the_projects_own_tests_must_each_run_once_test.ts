import { assertEquals, assertStringIncludes } from "@std/assert";
import { join } from "@std/path/join";
import { Project, REPOSITORY } from "../support/project.ts";
import { assertExit } from "./support.ts";

Deno.test("a test that deno test left out or ran twice fails the project's check", async () => {
  using project = new Project({
    "tests/a_test.ts":
      `Deno.test("it's <one>", async (test) => { await test.step("a step", () => {}); });
Deno.test({ name: "two", ignore: true, fn() {} });`,
    "tests/b_test.ts": 'Deno.test("three", () => {});',
  });
  const deno = (...args: string[]) => project.exec(Deno.execPath(), args);
  const check = async (ran: string[], declared: string[]) => {
    await deno("test", "--no-check", "--junit-path=junit.xml", ...ran);
    const script = ["-c", join(REPOSITORY, "deno.json"), join(REPOSITORY, "scripts/ran_once.ts")];
    return await deno("run", "--allow-all", ...script, "junit.xml", ...declared);
  };
  assertEquals((await check(["tests"], ["tests"])).stdout, "Each of 3 tests ran exactly once\n");
  const short = await check(["tests/a_test.ts"], ["tests"]);
  assertExit(short, 1);
  assertStringIncludes(short.stderr, "Did not run: three");
  project.write({ "again_test.ts": project.read("tests/b_test.ts") });
  const twice = await check(["tests", "again_test.ts"], ["tests"]);
  assertExit(twice, 1);
  assertStringIncludes(twice.stderr, "Ran more than once: three");
});
