import { assertEquals } from "@std/assert";
import { join } from "@std/path/join";
import { parse } from "@std/toml";
import { lacks, Project, REPOSITORY, rule } from "./project.ts";

/** One small project and one change. fixtures/selection/core.toml describes the fields. */
export interface Case {
  name: string;
  files?: Record<string, string>;
  edit?: [string, string, string][];
  write?: Record<string, string>;
  delete?: string[];
  breaks: string[];
  spares: string[];
  /** The change is one after which everything must run. */
  full?: boolean;
  /** It acts on the whole process or session, so it cannot share a project with other cases. */
  alone?: boolean;
  /** The environments whose Python or pytest lacks what it uses. */
  not_in?: string[];
}

export const TRACE_RULE = rule("traced", ["**"], [], { from_trace: true });

export function readCases(name: string): { base: Record<string, string>; case: Case[] } {
  return parse(Deno.readTextFileSync(join(REPOSITORY, "fixtures", "selection", `${name}.toml`)));
}

/** A committed project under a trace rule, with its trace. */
export async function recorded(
  files: Record<string, string>,
  environment = "lean",
  fields = {},
  worstCode = 1,
) {
  const project = new Project(files, environment);
  project.writePolicy({ rules: [TRACE_RULE], ...fields });
  await project.commit();
  const { code, stderr } = await project.cli(["record"]);
  assertEquals([code <= worstCode, /Recorded \d+ test/.test(stderr)], [true, true], stderr);
  return project;
}

/** Runs `test`, and gives the report with each test's outcome. */
export async function runChanged(project: Project, args: string[] = [], options = {}) {
  const { code, stdout, stderr } = await project.cli(["test", ...args], options);
  if (stdout === "") throw new Error(stderr);
  const report = JSON.parse(stdout);
  const outcomes = new Map(report.tests.map(({ test_id, outcome }) => [test_id, outcome]));
  return { code, stderr, report, outcomes, ran: [...outcomes.keys()] };
}

export function applyCase(project: Project, each: Case): void {
  for (const [path, find, replace] of each.edit ?? []) project.edit(path, find, replace);
  project.write(each.write ?? {});
  for (const path of each.delete ?? []) Deno.removeSync(project.path(path));
}

/** Runs `test` after a case's change, and checks what ran. */
export async function assertRun(project: Project, each: Case, spares = true) {
  const { code, outcomes, report, stderr } = await runChanged(project);
  // What breaks outside any test, or stops the run before its start, has no outcome.
  const compiles = !stderr.includes("does not compile");
  const missed = each.breaks.filter((id) =>
    compiles && id.includes("::") ? !/failed|error/.test(outcomes.get(id) ?? "") : code === 0
  );
  assertEquals(missed, [], `These must run and fail\n${stderr}`);
  if (!spares) return;
  assertEquals(each.spares.filter((id) => outcomes.has(id)), [], `These must not run\n${stderr}`);
  const mode = each.full ? "FULL" : each.spares.length > 0 ? "CAUSAL" : report.mode;
  assertEquals(report.mode, mode, stderr);
  if (each.breaks.every((id) => id.includes("::"))) {
    assertEquals(report.status, each.breaks.length > 0 ? "FAIL" : "PASS", stderr);
  }
}

/** Makes a test that records, changes and runs a case in a project of its own. */
export function testAlone(base, each: Case, environment: string, { spares = true, on = "" } = {}) {
  Deno.test({ name: each.name + on, ignore: lacks(environment) }, async () => {
    using project = await recorded({ ...base, ...each.files }, environment);
    applyCase(project, each);
    await assertRun(project, each, spares);
  });
}
