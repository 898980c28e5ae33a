/** A large project that nobody wrote, for the cost of planning. */

import { dirname } from "@std/path/dirname";
import { join } from "@std/path/join";
import { tool } from "../measure.ts";
import { ignoreOutputs } from "./prepare.ts";
import type { Prepared } from "./projects.ts";
import { git, kept, remove } from "./shell.ts";

const MODULES_PER_PACKAGE = 100;
const FUNCTIONS = 5;

const moduleName = (id: number) => `app.area_${Math.floor(id / MODULES_PER_PACKAGE)}.unit_${id}`;

/** Modules import each other as a tree, so a test reaches a dozen of them at most. */
function moduleSource(id: number): string {
  const parent = id > 0
    ? `from ${moduleName((id - 1) >> 1)} import Unit as Parent`
    : "Parent = object";
  const functions = Array.from(
    { length: FUNCTIONS },
    (_, n) =>
      `def step_${n}(value):\n    if value < 0:\n        return 0\n    return Unit().scale(value) + ${n}\n`,
  );
  const unit = "class Unit(Parent):\n    def scale(self, value):\n        return value * FACTOR\n";
  return [`${parent}\n\nFACTOR = ${id}\n`, unit, ...functions].join("\n\n");
}

function testSource(id: number, count: number): string {
  const tests = Array.from(
    { length: count },
    (_, n) =>
      `def test_${n}():\n    assert unit.step_${n % FUNCTIONS}(${n}) == ${
        n * id + n % FUNCTIONS
      }\n`,
  );
  return [`import ${moduleName(id)} as unit\n`, ...tests].join("\n\n");
}

/** Writes the project, unless it is there. It has a test file for each module. */
export async function generatedProject(
  bench: string,
  tests: number,
  modules: number,
): Promise<Prepared> {
  const name = `generated-${tests}-${modules}`;
  const folder = join(bench, name);
  const source = join(folder, "source");
  await kept(join(folder, "prepared.json"), async () => {
    remove(source);
    const write = (path: string, text: string) => {
      Deno.mkdirSync(dirname(join(source, path)), { recursive: true });
      Deno.writeTextFileSync(join(source, path), text);
    };
    write("pytest.ini", "[pytest]\ntestpaths = tests\n");
    write("app/__init__.py", "");
    for (let id = 0; id < modules; id++) {
      const [, area, unit] = moduleName(id).split(".");
      write(`app/${area}/__init__.py`, "");
      write(`app/${area}/${unit}.py`, moduleSource(id));
      write(`tests/${area}/test_${unit}.py`, testSource(id, Math.ceil(tests / modules)));
    }
    await git(source, "init", "--initial-branch=main");
    ignoreOutputs(source);
    await git(source, "add", "--all");
    await git(source, "commit", "--quiet", "--message", name);
    return true;
  });
  const pytest = tool("lean", "pytest");
  return {
    name,
    version: "1",
    sources: "app",
    requirements: [],
    breaking: 0,
    bench,
    folder,
    source,
    pytest,
  };
}
