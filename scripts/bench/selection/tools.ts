/** Takes each tool from a change to its verdict, in one process and at its best settings. */

import { join } from "@std/path/join";
import { type Failures, NO_FAILURES } from "../../../lib/audit/score.ts";
import { statOrNull } from "../../../lib/io/read.ts";
import type { Report } from "../../../lib/report/schema.ts";
import { type Program, REPOSITORY } from "../measure.ts";
import { COMMON_ARGUMENTS, prober } from "./copies.ts";
import { type Peer, type Prepared, variables } from "./projects.ts";
import { attempt, type Ended, load, remove, succeed } from "./shell.ts";
import { knownBaseline } from "./truth.ts";

/** `testmon` records as it runs, which is its default. `testmon-nocollect` only selects, as we do. */
export const TOOLS = ["plain", "tevprober", "testmon", "testmon-nocollect", "impacted"] as const;

export type Tool = typeof TOOLS[number];

/** One tool's way to a verdict. */
export interface Verdict {
  readonly ms: number;
  readonly code: number;
  readonly timedOut: boolean;
  readonly ran: readonly string[];
  /** Only for the plain suite and the peers. */
  readonly failures: Failures;
  readonly mode?: string;
}

const OBSERVER = join(REPOSITORY, "scripts", "bench", "selection", "observer");
const TESTMON_FILES = [".testmondata", ".testmondata-wal", ".testmondata-shm"];

/** Keeps a fault that eats memory from taking the machine down. */
const WITH_MEMORY_LIMIT = ["sh", "-c", 'ulimit -d 6000000; exec "$@"', "sh"];

const observedFile = (copy: string) => `${copy}.observed.json`;

/** pytest in a copy, with a peer if one is named. */
export function pytest(
  project: Prepared,
  copy: string,
  args: readonly string[],
  peer?: Peer,
): Program {
  const { PYTHONPATH, ...others } = variables(project, copy, peer);
  const env = { PYTHONPATH: `${PYTHONPATH}:${OBSERVER}`, BENCH_OBSERVED: observedFile(copy) };
  return {
    argv: [project.pytest, "-p", "bench_observer", ...COMMON_ARGUMENTS, ...args],
    cwd: copy,
    // The hash seed is the one that our runner sets, so that ids agree with the truth's.
    env: { ...others, ...env, PYTHONHASHSEED: "0" },
  };
}

/** Makes testmon record a copy's whole suite, and keeps its data for {@link verdictOf}. */
export function recordTestmon(project: Prepared, copy: string): Promise<Ended> {
  for (const name of TESTMON_FILES) remove(`${copy}.kept${name}`);
  return advanceTestmon(project, copy);
}

/** Brings the data that is kept for testmon up to what is in the copy now. */
export async function advanceTestmon(project: Prepared, copy: string): Promise<Ended> {
  copyTestmonData(`${copy}.kept`, `${copy}/`);
  const program = pytest(project, copy, ["--testmon", "--testmon-forceselect"], "testmon");
  const ended = await succeed(program, [0, 1, 5]);
  copyTestmonData(`${copy}/`, `${copy}.kept`);
  return ended;
}

function copyTestmonData(from: string, to: string): void {
  for (const name of TESTMON_FILES) {
    remove(to + name);
    if (statOrNull(from + name)) Deno.copyFileSync(from + name, to + name);
  }
}

/** The bytes that testmon keeps for a copy. */
export function testmonBytes(copy: string): number {
  return TESTMON_FILES.reduce((sum, name) => sum + (statOrNull(join(copy, name))?.size ?? 0), 0);
}

/** pytest-impacted sees only imports, so it is told the kinds of data file that the suite opens. */
function impactedArguments(project: Prepared, base: string | undefined): string[] {
  const { opened = [], testFiles = [] } = knownBaseline(project)?.usage ?? {};
  const tests = new Set(testFiles);
  const kinds = opened.filter((path) =>
    !tests.has(path) && !/(^|\/)(\.|__pycache__)|\.py$/.test(path)
  )
    .flatMap((path) => /\.\w+$/.exec(path) ?? []);
  return [
    "--impacted",
    `--impacted-module=${project.sources}`,
    "--impacted-tests-dir=tests",
    "--impacted-conftest-imports",
    ...[...new Set(kinds)].map((kind) => `--impacted-invalidate-all=*${kind}`),
    ...base ? ["--impacted-git-mode=branch", `--impacted-base-branch=${base}`] : [],
  ];
}

function programOf(tool: Tool, project: Prepared, copy: string, base: string | undefined): Program {
  if (tool === "tevprober") return prober(project, copy, "test", "--pytest", project.pytest);
  if (tool === "plain") return pytest(project, copy, []);
  if (tool === "impacted") return pytest(project, copy, impactedArguments(project, base), tool);
  copyTestmonData(`${copy}.kept`, `${copy}/`);
  // Without forceselect, a project's own -m turns testmon's selection off.
  return pytest(project, copy, [`--${tool}`, "--testmon-forceselect"], "testmon");
}

/** Times a tool on what has changed in a copy. `base` is the parent, if the change is a commit. */
export async function verdictOf(
  tool: Tool,
  project: Prepared,
  copy: string,
  { base, limitMs }: { base?: string; limitMs: number },
): Promise<Verdict> {
  const program = programOf(tool, project, copy, base);
  remove(observedFile(copy));
  const signal = AbortSignal.timeout(Math.ceil(limitMs));
  const argv = [...WITH_MEMORY_LIMIT, ...program.argv];
  const { ms, code, stdout } = await attempt({ ...program, argv }, signal);
  const ended = { ms, code, timedOut: ms >= limitMs, ran: [], failures: NO_FAILURES };
  if (tool === "tevprober") {
    if (stdout === "") return ended;
    const { tests, mode }: Report = JSON.parse(stdout);
    return { ...ended, mode, ran: tests.map(({ test_id }) => test_id) };
  }
  const seen = load<Record<"ran" | "tests" | "collectors", string[]>>(observedFile(copy));
  const { ran = [], tests = [], collectors = [] } = seen ?? {};
  return { ...ended, ran, failures: { tests, collectors, session: ![0, 1, 5].includes(code) } };
}
