// Times every command through each interface, on a generated project at three sizes.
// It needs `scripts/setup lean compiler packaging`.
import { join } from "@std/path/join";
import * as library from "../../mod.ts";
import { chooseCompiler, COMPILER_USAGE } from "../packaging/compile.ts";
import { inTemporaryFolder, task } from "../packaging/task.ts";
import { install } from "./installed.ts";
import { fromSource, type Subject, timeMs } from "./measure.ts";
import { freshCopy } from "./selection/copies.ts";
import { generatedProject } from "./selection/generated.ts";
import { type Prepared, variables } from "./selection/projects.ts";
import { save } from "./selection/shell.ts";
import { printSection } from "./selection/tables.ts";

const SIZES = [20, 200, 2000];
const TESTS_PER_MODULE = 10;
const EDITED = "app/area_0/unit_1.py";

const GUARD = {
  schema: "TEVPROBER_MUTATION_PLAN_V1",
  test_id: "tests/area_0/test_unit_1.py::test_1",
  edits: [{ path: EDITED, find: "FACTOR = 1", replace: "FACTOR = 2" }],
};

/** In an order in which each finds the files that it needs. `+` is the option that names pytest. */
const BEFORE_EDIT = { init: "init", check: "check +", record: "record +" };
const AFTER_EDIT = {
  plan: "plan --output ../plan.json",
  explain: `explain ${GUARD.test_id}`,
  run: "run --plan ../plan.json --report ../report.json +",
  test: "test +",
  verify: "verify ../plan.json ../report.json",
  "plan --full": "plan --full --output ../full.json",
  shard: "shard --plan ../full.json --allow-full --shards 1 --output ../manifest.json +",
  "run, all tests":
    "run --plan ../full.json --allow-full --manifest ../manifest.json --shard 1 --report ../1.json +",
  merge: "merge --plan ../full.json --manifest ../manifest.json ../1.json",
  order: "order --runs 1 +",
  audit: "audit +",
  mutate: "mutate ../guard.json +",
  "record, after an edit": "record +",
  conformance: "conformance",
  completions: "completions bash",
  version: "version",
};

type Times = Map<string, number>;

async function timeInterface(project: Prepared, program: readonly string[]): Promise<Times> {
  const copy = await freshCopy(project, "commands");
  const place = { cwd: copy, env: variables(project, copy) };
  const times: Times = new Map();
  const timeEach = async (commands: Record<string, string>) => {
    for (const [name, line] of Object.entries(commands)) {
      const words = line.split(" ").flatMap((word) =>
        word === "+" ? ["--pytest", project.pytest] : word
      );
      times.set(name, await timeMs({ argv: [...program, ...words], ...place }));
    }
  };
  // The first run compiles the files, and the second is the peer.
  for (const _ of [1, 2]) {
    times.set("bare pytest", await timeMs({ argv: [project.pytest], ...place }));
  }
  save(join(copy, "..", "guard.json"), GUARD);
  await timeEach(BEFORE_EDIT);
  const file = join(copy, EDITED);
  Deno.writeTextFileSync(file, Deno.readTextFileSync(file).replace("value) + 1", "value) + 1 + 0"));
  await timeEach(AFTER_EDIT);
  return times;
}

/** The stages that the library has, on the documents that the last interface left. */
async function timeLibrary(project: Prepared): Promise<Times> {
  const root = join(project.folder, "copies", "commands");
  const read = (name: string) => Deno.readTextFileSync(join(root, "..", name));
  const options = {
    root,
    pytest: [project.pytest],
    env: variables(project, root),
    allowFull: true,
  };
  const [plan, full] = await Promise.all(
    ["plan.json", "full.json"].map((name) => library.parsePlan(read(name))),
  );
  const manifest = await library.parseManifest(read("manifest.json"));
  const subjects: Record<string, Subject> = {
    verify: async () => [
      await library.parsePlan(read("plan.json")),
      await library.parseReport(read("report.json")),
    ],
    run: () => library.runPlan(plan!, options),
    shard: () => library.shardPlan(full!, 1, options),
    "run, all tests": () => library.runPlan(full!, options),
    merge: async () =>
      library.mergeReports(full!, manifest, [{
        name: "1.json",
        report: await library.parseReport(read("1.json")),
      }]),
  };
  const times: Times = new Map();
  for (const [name, subject] of Object.entries(subjects)) times.set(name, await timeMs(subject));
  return times;
}

await task(
  `deno task bench:commands ${COMPILER_USAGE}`,
  (args) =>
    inTemporaryFolder(async (folder) => {
      const { executable, wheel } = await install(folder, await chooseCompiler(args));
      const programs = { Source: fromSource(), Wheel: [wheel], Executable: [executable] };
      const columns = new Map(
        [...Object.keys(programs), "Library"].map((name) => [name, [] as Times[]]),
      );
      for (const size of SIZES) {
        const project = await generatedProject(
          Deno.realPathSync(folder),
          size,
          size / TESTS_PER_MODULE,
        );
        for (const [name, program] of Object.entries(programs)) {
          columns.get(name)!.push(await timeInterface(project, program));
        }
        columns.get("Library")!.push(await timeLibrary(project));
      }
      const cell = (sizes: Times[], command: string) =>
        sizes.flatMap((times) => times.get(command)?.toFixed(0) ?? []).join(" / ");
      printSection(
        `Milliseconds for ${SIZES.join(" / ")} tests`,
        ["Command", ...columns.keys()],
        [...columns.get("Source")![0]!.keys()]
          .map((command) => [
            command,
            ...[...columns.values()].map((sizes) => cell(sizes, command)),
          ]),
      );
    }),
);
