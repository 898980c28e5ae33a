/**
 * Measures shards against pytest-split, and --jobs against pytest-xdist.
 * Usage: shards.ts [LARGE_COUNT] [PROJECT_FOLDER]...
 * Each folder is a real project whose suite passes in the `splitters` environment.
 */

import { basename, dirname, join, resolve } from "../../lib/io/path.ts";
import { parsePlan } from "../../lib/plan/parse.ts";
import type { Report } from "../../lib/report/schema.ts";
import { createManifest, type Manifest } from "../../lib/shards/manifest.ts";
import { mergeReports } from "../../lib/shards/merge.ts";
import { policyWith } from "../../tests/support/project.ts";
import {
  medianTimes,
  printTable,
  type Program,
  type Row,
  tevprober,
  timeMs,
  timeRow,
  tool,
} from "./measure.ts";

const PYTEST = tool("splitters", "pytest");
const SHARD_COUNTS = [2, 4, 16];
const folder = Deno.makeTempDirSync({ prefix: "tevprober-bench-" });

/** pytest-split's slowest group under each of its algorithms, on the durations in a report. */
const SPLIT = `
import json, sys
from pytest_split.algorithms import Algorithms
class Item:
    def __init__(self, nodeid): self.nodeid = nodeid
    def __str__(self): return self.nodeid
times = {test["test_id"]: test["duration_ms"] for test in json.load(open(sys.argv[1]))["tests"]}
for name in ("duration_based_chunks", "least_duration"):
    groups = Algorithms[name].value(int(sys.argv[2]), list(map(Item, times)), times)
    print(max(group.duration for group in groups))
`;

/** A project, with a folder outside it for the documents. */
class Suite {
  readonly #documents = Deno.makeTempDirSync({ dir: folder });

  constructor(readonly name: string, readonly cwd: string) {}

  path(name: string): string {
    return join(this.#documents, `${name}.json`);
  }

  read<T>(name: string): T {
    return JSON.parse(Deno.readTextFileSync(this.path(name)));
  }

  /** A command on the plan that was made last. */
  command(name: string, ...args: string[]): Program {
    const common = ["--root", ".", "--plan", this.path("plan"), "--allow-full", "--pytest", PYTEST];
    return { argv: tevprober(name, ...common, ...args), cwd: this.cwd };
  }

  pytest(...args: string[]): Program {
    return { argv: [PYTEST, ...args], cwd: this.cwd };
  }

  /** Plans for `ids`, or for the whole suite. */
  async plan(...ids: string[]): Promise<void> {
    const rule = { rule_id: "all", include: ["**"], test_ids: ids, reasons: ["all"] };
    Deno.writeTextFileSync(this.path("policy"), JSON.stringify(policyWith({ rules: [rule] })));
    const what = ["--changed-path", "app.py", ...ids.length > 0 ? [] : ["--full"]];
    const files = ["--root", ".", "--policy", this.path("policy"), "--output", this.path("plan")];
    await timeMs({ argv: tevprober("plan", ...what, ...files), cwd: this.cwd });
  }
}

/** A suite in which the files' sizes vary, and test `n` has the body that `bodyOf` gives. */
function generated(name: string, count: number, bodyOf: (n: number) => string): Suite {
  const cwd = Deno.makeTempDirSync({ dir: folder });
  Deno.writeTextFileSync(join(cwd, "pytest.ini"), "[pytest]\n");
  for (let n = 0, file = 0; n < count; file++) {
    const lines = ["import time"];
    const end = Math.min(count, n + 5 + (file * 37) % 96);
    for (; n < end; n++) lines.push(`def test_${n}():\n    ${bodyOf(n)}`);
    const path = join(cwd, `tests/area_${Math.floor(file / 50)}/test_${file}.py`);
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, `${lines.join("\n")}\n`);
  }
  return new Suite(name, cwd);
}

async function balanceRows(suite: Suite, count: number): Promise<Row[]> {
  const flags = ["--durations", suite.path("times"), "--output", suite.path("manifest")];
  await timeMs(suite.command("shard", "--shards", `${count}`, ...flags));
  const { tests } = suite.read<Report>("times");
  const times = new Map(tests.map(({ test_id, duration_ms }) => [test_id, duration_ms]));
  const total = (ids: string[]) => ids.reduce((sum, id) => sum + times.get(id)!, 0);
  const slowest = Math.max(
    ...suite.read<Manifest>("manifest").shards.map((each) => total(each.test_ids)),
  );
  const ideal = [...times.values()].reduce(
    (a, b) => Math.max(a, b),
    total([...times.keys()]) / count,
  );
  const args = ["-c", SPLIT, suite.path("times"), `${count}`];
  const { stdout } = await new Deno.Command(tool("splitters", "python"), {
    args,
    stderr: "inherit",
  }).output();
  const [chunks, least] = new TextDecoder().decode(stdout).split("\n").map(Number);
  const name = `${suite.name}, slowest of ${count} shards, against`;
  return [
    timeRow(`${name} the ideal`, slowest, ideal, { ratio: 1.05 }),
    timeRow(`${name} pytest-split's default`, slowest, chunks!, { ratio: 1 }),
    timeRow(`${name} pytest-split's least_duration`, slowest, least!, { ratio: 1 }),
  ];
}

async function suiteRows(suite: Suite): Promise<Row[]> {
  await suite.plan();
  await timeMs(suite.command("run", "--report", suite.path("times")));
  const rows: Row[] = [];
  for (const count of SHARD_COUNTS) rows.push(...await balanceRows(suite, count));
  const jobs = ["--jobs", "2", "--report", suite.path("report")];
  const timed = [...jobs, "--durations", suite.path("times")];
  const whole = await medianTimes({
    untimed: suite.command("run", ...jobs),
    timed: suite.command("run", ...timed),
    xdist: suite.pytest("-n", "2"),
  }, { runs: 3, warmups: 0 });
  const { tests } = suite.read<Report>("times");
  const few = tests.slice(tests.length >> 1).slice(0, 10).map(({ test_id }) => test_id);
  await suite.plan(...few);
  const small = await medianTimes({
    ours: suite.command("run", ...timed),
    xdist: suite.pytest("-n", "2", ...few),
  });
  const name = (what: string) => `${suite.name}, --jobs 2 ${what}, against pytest -n 2`;
  return [
    ...rows,
    timeRow(name("with durations"), whole.timed, whole.xdist, { ratio: 1 }),
    timeRow(name("without durations"), whole.untimed, whole.xdist, { ratio: 1 }),
    timeRow(name(`on ${few.length} tests`), small.ours, small.xdist, { ratio: 0.5 }),
  ];
}

/** Partitioning is timed in this process, since `shard` also collects; `merge` as a command. */
async function scaleRows(count: number): Promise<Row[]> {
  const suite = generated("", count, (n) => `assert ${n} >= 0`);
  await suite.plan();
  await timeMs(suite.command("shard", "--shards", "4", "--output", suite.path("manifest")));
  const manifest = suite.read<Manifest>("manifest");
  const names = manifest.shards.map((_, at) => `${at + 1}`);
  for (const name of names) {
    const shard = ["--manifest", suite.path("manifest"), "--shard", name];
    await timeMs(suite.command("run", ...shard, "--report", suite.path(name)));
  }
  const plan = await parsePlan(Deno.readTextFileSync(suite.path("plan")));
  const reports = names.map((name) => ({ name, report: suite.read<Report>(name) }));
  const durations = new Map(
    reports.flatMap(({ report }) => report.tests.map((test) => [test.test_id, test.duration_ms])),
  );
  const documents = ["--plan", suite.path("plan"), "--manifest", suite.path("manifest")];
  const { collect, partition, merge, command } = await medianTimes({
    collect: suite.pytest("--collect-only", "-q"),
    partition: () => createManifest(plan, { testIds: [...durations.keys()] }, 16, durations),
    merge: () => mergeReports(plan, manifest, reports),
    command: { argv: tevprober("merge", ...documents, ...names.map((name) => suite.path(name))) },
  }, { runs: 3, warmups: 0 });
  const row = (what: string, ms: number) =>
    timeRow(`${what} ${count} tests, against collecting them`, ms, collect, { ratio: 0.05 });
  return [
    row("Partitioning", partition),
    row("Merging", merge),
    row("The merge command on", command),
  ];
}

try {
  const [count = "100000", ...projects] = Deno.args;
  // Most tests are quick and a few are slow, as in real suites.
  const sleep = (n: number) => `time.sleep(${(0.3 / (1 + (n * 7919) % 600)).toFixed(5)})`;
  const suites = projects.map((path) => new Suite(basename(resolve(path)), resolve(path)));
  const rows: Row[] = [];
  for (const suite of [generated("Generated", 2000, sleep), ...suites]) {
    rows.push(...await suiteRows(suite));
  }
  rows.push(...await scaleRows(Number(count)));
  Deno.exitCode = printTable(rows) ? 0 : 1;
} finally {
  Deno.removeSync(folder, { recursive: true });
}
