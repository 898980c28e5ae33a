/** The selection benchmark, on real projects and beside pytest-testmon and pytest-impacted. */

import { join } from "@std/path/join";
import { resolve } from "@std/path/resolve";
import { walkFiles } from "../../lib/changes/walk.ts";
import { parseArguments } from "../../lib/cli/arguments.ts";
import { defineCommand, type Flags, type FlagValues } from "../../lib/cli/command.ts";
import { ProberError } from "../../lib/document/error.ts";
import { hashDocument } from "../../lib/document/seal.ts";
import { printTable, REPOSITORY, type Row } from "./measure.ts";
import { timeAged, timeCommits } from "./selection/commits.ts";
import { planningRows, recordingRows } from "./selection/costs.ts";
import { generatedProject } from "./selection/generated.ts";
import { printMisses, scoreFaults } from "./selection/misses.ts";
import { prepare, preparePeers } from "./selection/prepare.ts";
import { locate, type Prepared, PROJECTS } from "./selection/projects.ts";
import { kept, save } from "./selection/shell.ts";
import { TOOLS } from "./selection/tools.ts";
import { findTruth, retime } from "./selection/truth.ts";
import { printWall, timeFaults } from "./selection/wall.ts";

const count = (help: string) => ({ value: "N", number: { min: 0, whole: true }, help }) as const;

const FLAGS = {
  dir: { value: "FOLDER", help: "Where projects and results are kept (default: .tools/bench)" },
  project: { value: "NAME", repeats: true, help: "Only this project" },
  "held-out": { help: "Add the held-out project. Leave it out while tuning" },
  label: { value: "NAME", help: "Names the results, to resume them (default: a hash of lib/)" },
  seed: count("Chooses faults and samples (default: 1)"),
  sample: count(
    "Per project: breaking faults (truth), faults (wall, 8), commits (12) or recordings (aged, 3)",
  ),
  record: { help: "misses, plan: record again, as after a change to the recorder" },
  fault: { value: "ID", repeats: true, help: "misses: only this fault" },
  widest: count("misses: how many needless selections to list (default: 20)"),
  tool: {
    value: "NAME",
    repeats: true,
    help: `wall, commits, aged: only these of ${TOOLS.join(", ")}`,
  },
  clone: { value: "NAME=PATH", repeats: true, help: "commits, aged: a local clone of a project" },
  ages: { value: "LIST", help: "aged: how old the recording is (default: 10,60)" },
  depth: count("aged: how many commits to choose the recordings from (default: 60)"),
  runs: count("record, plan, large: runs of each whole suite or collection (default: 1)"),
  tests: count("large: tests in the generated project (default: 100000)"),
  modules: count("large: modules in the generated project (default: 5000)"),
} as const satisfies Flags;

interface Context {
  readonly flags: FlagValues<typeof FLAGS>;
  readonly bench: string;
  readonly projects: readonly Prepared[];
  readonly results: string;
  readonly seed: number;
}

async function forEach<Result>(
  projects: readonly Prepared[],
  measure: (project: Prepared) => Promise<Result>,
) {
  const results = new Map<Prepared, Result>();
  for (const project of projects) results.set(project, await measure(project));
  return results;
}

function known<Item>(items: readonly Item[], nameOf: (item: Item) => string, name: string): Item {
  const item = items.find((each) => nameOf(each) === name);
  if (item !== undefined) return item;
  throw new ProberError("input", `Unknown name "${name}"`, `Use ${items.map(nameOf).join(", ")}`);
}

function wallOptions({ flags, results, seed }: Context, sample: number) {
  const named = flags.tool.map((name) => known(TOOLS, String, name));
  const isAlways = (tool: string) => named.length === 0 || ["plain", "tevprober"].includes(tool);
  const tools = TOOLS.filter((tool) => isAlways(tool) || named.includes(tool));
  return { results, seed, tools, sample: flags.sample ?? sample };
}

function clonesOf({ flags, bench }: Context): Map<Prepared, string> {
  if (flags.clone.length === 0) {
    throw new ProberError("input", "No commits to time", "Write --clone NAME=PATH");
  }
  return new Map(flags.clone.map((pair) => {
    const [, name = pair, path = "."] = /^(.*?)=(.*)$/.exec(pair) ?? [];
    return [locate(bench, known(PROJECTS, (each) => each.name, name)), resolve(path)];
  }));
}

async function printCosts(
  { results, flags: { runs = 1 } }: Context,
  part: string,
  projects: readonly Prepared[],
  measure: (project: Prepared, runs: number) => Promise<Row[]>,
): Promise<boolean> {
  const file = ({ name }: Prepared) => join(results, part, `${name}-${runs}.json`);
  const rows = await forEach(projects, (each) => kept(file(each), () => measure(each, runs)));
  return printTable([...rows.values()].flat());
}

function planningCosts(context: Context, projects: readonly Prepared[]): Promise<boolean> {
  const options = { seed: context.seed, afresh: context.flags.record };
  return printCosts(
    context,
    "plan",
    projects,
    (each, runs) => planningRows(each, { ...options, runs }),
  );
}

/** Each part runs by itself, and goes on where it stopped. One that misses a target says `false`. */
const PARTS: Record<string, { does: string; run(context: Context): Promise<unknown> }> = {
  prepare: {
    does: "Download the projects and the peers",
    async run({ bench, projects }) {
      await forEach(projects, prepare);
      await preparePeers(bench);
    },
  },
  truth: {
    does: "Plant faults, and keep what each one breaks",
    run: ({ projects, flags, seed }) =>
      forEach(projects, (project) => findTruth(project, flags.sample ?? project.breaking, seed)),
  },
  retime: {
    does: "Time each test again, if the truth was found on a busy machine",
    run: ({ projects }) => forEach(projects, retime),
  },
  misses: {
    does: "Hold our plans against that truth",
    async run({ projects, flags: { record, fault: ids, widest = 20 }, results }) {
      const scored = await forEach(projects, (project) => scoreFaults(project, { record, ids }));
      for (const [{ name }, each] of ids.length > 0 ? [] : scored) {
        save(join(results, "misses", `${name}.json`), each);
      }
      return printMisses(scored, widest);
    },
  },
  wall: {
    does: "Time every tool from a planted fault to its verdict",
    async run(context) {
      const options = wallOptions(context, 8);
      const timed = await forEach(context.projects, (project) => timeFaults(project, options));
      printWall("Planted faults", timed, options.tools);
    },
  },
  commits: {
    does: "The same for the last commits of local clones, each with its parent recorded",
    async run(context) {
      const [options, clones] = [wallOptions(context, 12), clonesOf(context)];
      const timed = await forEach(
        [...clones.keys()],
        (each) => timeCommits(each, clones.get(each)!, options),
      );
      printWall("Real commits", timed, options.tools);
    },
  },
  aged: {
    does: "The same with recordings that are some commits old",
    async run(context) {
      const { ages: list = "10,60", depth = 60 } = context.flags;
      const [options, clones] = [wallOptions(context, 3), clonesOf(context)];
      const ages = list.split(",").map(Number);
      if (!ages.every((age) => Number.isInteger(age) && age > 0)) {
        throw new ProberError("input", `Cannot use "${list}" for --ages`, "Write --ages 10,60");
      }
      const bases = await forEach(
        [...clones.keys()],
        (project) => timeAged(project, clones.get(project)!, options, { ages, depth }),
      );
      for (const age of ages) {
        const timed = [...bases].map(([project, all]) =>
          [project, all.flatMap((each) => each[age] ?? [])] as const
        );
        printWall(`Real commits, ${age} after the recording`, new Map(timed), options.tools);
      }
    },
  },
  record: {
    does: "Time recording, and size the trace",
    run: (context) => printCosts(context, "record", context.projects, recordingRows),
  },
  plan: { does: "Time planning", run: (context) => planningCosts(context, context.projects) },
  large: {
    does: "Time planning in a generated project",
    async run(context) {
      const { tests = 100_000, modules = 5000 } = context.flags;
      return await planningCosts(context, [await generatedProject(context.bench, tests, modules)]);
    },
  },
};

/** Results of one version of the code are never taken for another's. */
async function codeLabel(): Promise<string> {
  const lib = join(REPOSITORY, "lib");
  const texts = walkFiles(lib).sort().map((path) => Deno.readTextFileSync(join(lib, path)));
  return (await hashDocument(texts)).slice(0, 10);
}

async function runPart(part: string, flags: Context["flags"]): Promise<unknown> {
  const bench = resolve(flags.dir ?? join(REPOSITORY, ".tools", "bench"));
  Deno.mkdirSync(bench, { recursive: true });
  const named = flags.project.map((name) => known(PROJECTS, (each) => each.name, name));
  // The held-out project's truth is found with the others', since no selector has a part in it.
  const withHeldOut = flags["held-out"] || part === "prepare" || part === "truth";
  const chosen = named.length > 0
    ? named
    : PROJECTS.filter(({ heldOut }) => withHeldOut || !heldOut);
  const projects = chosen.map((project) => locate(Deno.realPathSync(bench), project));
  const results = join(bench, "results", flags.label ?? await codeLabel());
  console.error(`Results are kept in ${results}`);
  return await PARTS[part]!.run({ flags, bench, projects, results, seed: flags.seed ?? 1 });
}

const USAGE = [
  "Usage: deno task bench:selection PART [FLAGS]\n",
  ...Object.entries(PARTS).map(([name, { does }]) => `  ${name.padEnd(20)}${does}`),
  "",
  ...Object.entries<Flags[string]>(FLAGS)
    .map(([name, { value = "", help }]) => `  ${`--${name} ${value}`.padEnd(20)}${help}`),
].join("\n");

try {
  const command = defineCommand({
    description: "",
    flags: FLAGS,
    operands: { name: "PART", min: 1, max: 1, choices: Object.keys(PARTS) },
    examples: [],
    run: () => Promise.resolve(0),
  });
  const { operands: [part], flags } = parseArguments("bench:selection", command, Deno.args);
  Deno.exitCode = await runPart(part!, flags as Context["flags"]) === false ? 1 : 0;
} catch (error) {
  if (!(error instanceof ProberError)) throw error;
  const remedy = error.code === "usage" ? USAGE : `hint: ${error.hint}`;
  console.error(`error: ${error.message}\n\n${remedy}`);
  Deno.exitCode = error.exitCode;
}
