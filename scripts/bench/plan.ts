// Times `plan` on an ordinary policy and on huge ones. The argument is the number of rules and paths.
import { join } from "@std/path/join";
import picomatch from "picomatch";
import { starterPolicy } from "../../lib/policy/starter.ts";
import {
  medianTimes,
  memoryRow,
  peakMemoryMb,
  printTable,
  type Program,
  tevprober,
  timeMs,
  timeRow,
} from "./measure.ts";

/** Ways that people write a rule, each with a path that it matches. Some start with no literal. */
const SHAPES: readonly ((id: number) => readonly [glob: string, path: string])[] = [
  (id) => [`src/area${id}/**`, `src/area${id}/models/item.py`],
  (id) => [`**/service${id}/*.py`, `apps/web/service${id}/views.py`],
  (id) => [`**/*_part${id}.py`, `lib/shared/reader_part${id}.py`],
  (id) => [`{apps,lib}/*/unit${id}/**/*.{py,json}`, `apps/api/unit${id}/data/rates.json`],
  (id) => [`tools/gen_${id}_*.py`, `tools/gen_${id}_tables.py`],
];

const folder = Deno.makeTempDirSync({ prefix: "tevprober-bench-" });

function workload(size: number): { globs: string[]; paths: string[]; plan: Program } {
  const pairs = Array.from({ length: size }, (_, id) => SHAPES[id % SHAPES.length]!(id));
  const [globs, paths] = [pairs.map(([glob]) => glob), pairs.map(([, path]) => path)];
  const rules = globs.map((glob, id) => ({
    rule_id: `rule${id}`,
    include: [glob],
    exclude: ["**/*.md"],
    test_ids: [`tests/test_area${id}.py`],
    reasons: ["source"],
  }));
  const policy = { ...starterPolicy("bench", ["pyproject.toml"]), max_changed_paths: size, rules };
  const cwd = join(folder, String(size));
  Deno.mkdirSync(join(cwd, ".tevprober"), { recursive: true });
  Deno.writeTextFileSync(
    join(cwd, ".tevprober", "repository.json"),
    JSON.stringify(policy, null, 2),
  );
  Deno.writeTextFileSync(join(cwd, "paths.txt"), paths.join("\n"));
  return {
    globs,
    paths,
    plan: { cwd, argv: tevprober("plan", "--changed-paths-from", "paths.txt") },
  };
}

/** Stops the benchmark unless the plan that it times is the right one. */
async function checkPlan(
  { argv: [program, ...args], cwd = "." }: Program,
  size: number,
): Promise<void> {
  const { stdout } = await new Deno.Command(program!, { args, cwd }).output();
  const { mode, test_ids } = JSON.parse(new TextDecoder().decode(stdout));
  if (mode !== "CAUSAL" || test_ids.length !== size) {
    throw new Error(`Wrong plan for ${size} paths`);
  }
}

function matchEachPair(globs: readonly string[], paths: readonly string[]): void {
  const matchers = globs.map((glob) => picomatch(glob, { dot: true }));
  let matches = 0;
  for (const path of paths) for (const matcher of matchers) if (matcher(path)) matches++;
  if (matches !== paths.length) throw new Error(`picomatch found ${matches} matches`);
}

try {
  const size = Number(Deno.args[0] ?? 10_000);
  const [ordinary, large, huge] = [workload(20), workload(size), workload(size * 10)];
  await checkPlan(ordinary.plan, 20);
  await checkPlan(large.plan, size);
  await checkPlan(huge.plan, size * 10);
  Deno.writeTextFileSync(join(folder, "empty.ts"), "");
  const empty = { argv: [Deno.execPath(), "run", join(folder, "empty.ts")] };
  const start = await medianTimes({ plan: ordinary.plan, empty }, { runs: 31 });
  const scale = await medianTimes({ large: large.plan, huge: huge.plan }, { runs: 3, warmups: 0 });
  const pairs = await timeMs(() => matchEachPair(large.globs, large.paths));
  const name = `${size} rules and paths`;
  const met = printTable([
    timeRow("20 rules and paths, against an empty script", start.plan, start.empty, { ratio: 2 }),
    timeRow(`${name}, against picomatch on each pair`, scale.large, pairs, { ratio: 0.1 }),
    memoryRow(`${name}, memory`, await peakMemoryMb(large.plan), 300),
    timeRow(`Ten times as many, against ${name}`, scale.huge, scale.large, { ratio: 12 }),
  ]);
  Deno.exitCode = met ? 0 : 1;
} finally {
  Deno.removeSync(folder, { recursive: true });
}
