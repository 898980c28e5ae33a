import { assertEquals } from "@std/assert";
import { callLibrary, Project } from "../support/project.ts";

const MODULES = ["lib/audit/baseline.ts", "lib/audit/suite.ts"];

async function failuresOf(body: string) {
  using project = new Project({ "test_a.py": `def test_a():\n    ${body}\n` });
  const { stdout, stderr } = await callLibrary(
    project,
    MODULES,
    `const suite = lib.bounded({ root }, { wallMs: 1e6, longestStepSeconds: -0.5 });
    return (await lib.runSuite(suite, lib.EVERYTHING)).failures.tests;`,
  );
  assertEquals(JSON.parse(stdout), ["test_a.py::test_a"], stderr);
}

Deno.test("a test that spins for ever fails", () => failuresOf("while True: pass"));

Deno.test({
  name: "a test that takes half of the machine's memory fails",
  ignore: Deno.build.os !== "linux",
  fn: () =>
    failuresOf(
      `import mmap; mmap.mmap(-1, ${
        Math.max(5e9, Deno.systemMemoryInfo().total / 2)
      }, mmap.MAP_PRIVATE)`,
    ),
});
