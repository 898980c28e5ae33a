import { assertEquals } from "@std/assert";
import { Project, REPOSITORY } from "../support/project.ts";
import { assertSays, planText } from "./support.ts";

const guards = (project, ...args) =>
  project.exec(Deno.execPath(), ["run", "-A", `${REPOSITORY}/scripts/guards.ts`, ...args]);

Deno.test("each of the project's plans has its test and its anchors", async () => {
  using project = new Project();
  const plans = [...Deno.readDirSync(`${REPOSITORY}/.tevprober/guards`)].map(({ name }) => name);
  assertSays(await guards(project, "--check"), 0, ...plans);
});

Deno.test("deno test, as the judge, tells a kill from a survivor, a broken file and a skip", async () => {
  const edits = [["1", "2"], ["1", "1.0"], ["1", "("]].map((edit) => ["a.ts", ...edit]);
  using project = new Project({
    "a.ts": "export const a = 1;\n",
    "a_test.ts": `import { a } from "./a.ts";
      Deno.test("a (is) one", () => { if (a !== 1) throw new Error(); });
      Deno.test("off", { ignore: true }, () => {});`,
    "one.json": planText(edits, "a_test.ts::a (is) one"),
    "off.json": planText(edits, "a_test.ts::off"),
    "gone.json": planText(edits, "a_test.ts::one"),
  });
  const result = await guards(project, "--root", ".", "one.json");
  assertSays(result, 1);
  const { mutants } = JSON.parse(result.stdout).guards[0];
  assertEquals(mutants.map(({ verdict }) => verdict), ["killed", "survived", "invalid"]);
  assertSays(await guards(project, "--root", ".", "off.json"), 3, "skipped");
  assertSays(await guards(project, "--root", ".", "--check", "gone.json"), 3, "no test matches");
});
