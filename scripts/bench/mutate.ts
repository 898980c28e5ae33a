/** Times a mutant against a bare warm pytest run of its test. Usage: mutate.ts [ROUNDS] [EDITS] */

import { Project, rule } from "../../tests/support/project.ts";
import { median, printTable, type Row, tevprober, timeMs, timeRow, tool } from "./measure.ts";

const TARGET = { ratio: 1.15 };
const PYTEST = tool("lean", "pytest");
const TEST_ID = "tests/test_rates.py::test_rates";
const [rounds = 7, editCount = 10] = Deno.args.map(Number);

const lines = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => `${line(n)}\n`).join("");

/** A project whose test imports `modules` modules of 200 functions, with plans of 1 and more edits. */
function workload(modules: number, from_trace: boolean): Project {
  const functions = lines(200, (n) => `def f${n}(x):\n    return [x + k for k in range(${n})]`);
  const edits = Array.from({ length: editCount + 1 }, (_, n) => ({
    path: "shop/rates.py",
    find: `return ${n}  #`,
    replace: `return ${n + 1}  #`,
  }));
  const plan = (count: number) =>
    JSON.stringify({
      schema: "TEVPROBER_MUTATION_PLAN_V1",
      test_id: TEST_ID,
      edits: edits.slice(0, count),
    });
  const project = new Project({
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "shop/__init__.py": lines(modules, (n) => `from . import part_${n}`),
    "shop/rates.py": lines(edits.length, (n) => `def rate_${n}():\n    return ${n}  # percent`),
    "tests/test_rates.py": "from shop import rates\n\ndef test_rates():\n" +
      lines(edits.length, (n) => `    assert rates.rate_${n}() == ${n}`),
    "one.json": plan(1),
    "all.json": plan(edits.length),
  });
  for (let n = 0; n < modules; n++) project.write({ [`shop/part_${n}.py`]: functions });
  project.writePolicy({
    rules: [rule("shop", ["shop/**"], from_trace ? [] : ["tests"], { from_trace })],
  });
  return project;
}

/** A mutant's cost is what one more adds to the whole command. Exit 0 shows that all were killed. */
async function timeMutant(name: string, modules: number, traced = false): Promise<Row> {
  using project = workload(modules, traced);
  const options = { cwd: project.root, env: { ...project.env, PYTHONDONTWRITEBYTECODE: "" } };
  const mutate = (plan: string) =>
    timeMs({ argv: tevprober("mutate", plan, "--pytest", PYTEST), ...options });
  const bare = () => timeMs({ argv: [PYTEST, TEST_ID], ...options });
  const [mutantTimes, bareTimes]: [number[], number[]] = [[], []];
  if (traced) {
    await project.commit();
    await timeMs({ argv: tevprober("record", "--pytest", PYTEST), ...options });
  }
  await bare();
  for (let round = 0; round < rounds; round++) {
    mutantTimes.push((await mutate("all.json") - await mutate("one.json")) / editCount);
    await bare();
    for (let run = 0; run < 3; run++) bareTimes.push(await bare());
  }
  return timeRow(name, median(mutantTimes), median(bareTimes), TARGET);
}

Deno.exitCode = printTable([
    await timeMutant("A mutant, in a project of one module", 0),
    await timeMutant("A mutant, in a project of 300 modules", 300),
    await timeMutant("A mutant, in one module with a trace", 0, true),
    await timeMutant("A mutant, in 300 modules with a trace", 300, true),
  ])
  ? 0
  : 1;
