/** Times `run` against bare pytest on the same tests. Usage: run.ts [LARGE_COUNT] [FLOOD_MB] */

import { dirname } from "@std/path/dirname";
import { join } from "@std/path/join";
import { policyWith } from "../../tests/support/project.ts";
import {
  medianTimes,
  memoryRow,
  peakMemoryMb,
  printTable,
  type Program,
  type Row,
  tevprober,
  timeMs,
  timeRow,
  tool,
} from "./measure.ts";

const TARGET = { ratio: 1.05, plusMs: 100 };
const PYTEST = tool("lean", "pytest");
const folder = Deno.makeTempDirSync({ prefix: "tevprober-bench-" });

/** A project with a plan that names `ids`: the plan's run, and bare pytest on `paths`. */
async function workload(
  files: Record<string, string>,
  ids: readonly string[],
  paths: readonly string[],
  pytest_args: readonly string[] = [],
): Promise<{ run: Program; bare: Program }> {
  const cwd = Deno.makeTempDirSync({ dir: folder });
  const rule = { rule_id: "all", include: ["**"], exclude: [], test_ids: ids, reasons: ["all"] };
  const policy = JSON.stringify(policyWith({ rules: [rule], runner: { pytest_args } }));
  const all = { ...files, "pytest.ini": "[pytest]\n", ".tevprober/repository.json": policy };
  for (const [path, text] of Object.entries(all)) {
    Deno.mkdirSync(dirname(join(cwd, path)), { recursive: true });
    Deno.writeTextFileSync(join(cwd, path), text);
  }
  await timeMs({
    argv: tevprober("plan", "--changed-path", "app.py", "--output", "plan.json"),
    cwd,
  });
  const argv = tevprober(
    "run",
    "--plan",
    "plan.json",
    "--report",
    "report.json",
    "--pytest",
    PYTEST,
  );
  return { run: { argv, cwd }, bare: { argv: [PYTEST, ...paths], cwd } };
}

/** Selects `count` trivial tests by id, in a project that also has `otherFiles` test files. */
async function timeTests(count: number, otherFiles: number, runs: number): Promise<Row> {
  const files: Record<string, string> = {};
  const ids = Array.from({ length: count }, (_, n) => {
    const path = `tests/area_${Math.floor(n / 5000)}/test_${Math.floor(n / 100)}.py`;
    files[path] = `${files[path] ?? ""}def test_${n}():\n    assert ${n} >= 0\n`;
    return `${path}::test_${n}`;
  });
  const paths = Object.keys(files);
  for (let n = 0; n < otherFiles; n++) {
    files[`tests/area_${n % 50}/test_other_${n}.py`] = "def test_other():\n    assert False\n";
  }
  const subjects = await workload(files, ids, paths);
  // Collecting compiles the tests, which is all the warming that a long run needs.
  await timeMs({ ...subjects.bare, argv: [...subjects.bare.argv, "--collect-only"] });
  const { run, bare } = await medianTimes(subjects, { runs, warmups: count > 1000 ? 0 : 1 });
  const { tests } = JSON.parse(Deno.readTextFileSync(join(subjects.run.cwd!, "report.json")));
  if (tests.length !== count) throw new Error(`${tests.length} tests ran, not ${count}`);
  const among = otherFiles > 0 ? ` beside ${otherFiles} other files` : "";
  return timeRow(`${count} tests${among}, against bare pytest`, run, bare, TARGET);
}

async function floodMemoryMb(megabytes: number, args: readonly string[]): Promise<number> {
  const test = `def test_flood():\n    for _ in range(${
    megabytes * 100
  }):\n        print("x" * 9999)\n`;
  return await peakMemoryMb((await workload({ "test_flood.py": test }, ["."], [], args)).run);
}

/** Memory counts as flat if ten times the output needs at most a quarter more. */
async function floodRow(megabytes: number, how: string, args: readonly string[]): Promise<Row> {
  const limit = 1.25 * await floodMemoryMb(Math.ceil(megabytes / 10), args);
  return memoryRow(`${megabytes} MB printed, ${how}`, await floodMemoryMb(megabytes, args), limit);
}

try {
  const [count = 50_000, megabytes = 1000] = Deno.args.map(Number);
  const met = printTable([
    await timeTests(10, 0, 21),
    await timeTests(10, count / 10, 11),
    await timeTests(count, 0, 2),
    await floodRow(megabytes, "captured", []),
    await floodRow(megabytes, "with -s", ["-s"]),
  ]);
  Deno.exitCode = met ? 0 : 1;
} finally {
  Deno.removeSync(folder, { recursive: true });
}
