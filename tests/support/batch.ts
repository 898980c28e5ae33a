import { assertEquals } from "@std/assert";
import { meetsFailure } from "../../lib/audit/score.ts";
import { assertRun, type Case, readCases, recorded, testAlone } from "./cases.ts";
import { callLibrary, lacks, Project } from "./project.ts";

type Files = Record<string, string>;

/** The files of cases that are recorded together. Few recordings are cheap, but a huge one is not. */
export const BATCHES = [
  ["core", "classes", "narrowings"],
  ["files", "functions", "habits", "registries"],
  ["imports", "sharing"],
  ["pytest", "state"],
];

const OWN = /^(shop|tests)\//;
/** What the cases have git ignore. */
const IGNORED = /\/local_/;

/** A case's project and change, with its two folders numbered so that it meets no other case. */
export function numbered(base: Files, each: Case, number: number) {
  const rename = (text: string) => text.replace(/\b(shop|tests)\b/g, `$1${number}`);
  const renamed = (files) =>
    Object.fromEntries(
      Object.entries(files).map(([path, text]) => [rename(path), text && rename(text)]),
    );
  const before = { "tests/__init__.py": "", ...base, ...each.files };
  const change = { ...each.write };
  for (const [path, find, replace] of each.edit ?? []) {
    const parts = (change[path] ?? before[path]).split(find);
    assertEquals(parts.length, 2, `${each.name}: ${path} must hold this once: ${find}`);
    change[path] = parts.join(replace);
  }
  for (const path of each.delete ?? []) change[path] = null;
  return { rename, before: renamed(before), change: renamed(change) };
}

async function failingIds(files: Record<string, string | null>, environment: string) {
  const present = Object.entries(files).filter(([, text]) => text !== null);
  using project = new Project(Object.fromEntries(present), environment);
  const flags = ["-q", "-rfE", "--tb=no", "--assert=plain", "--continue-on-collection-errors"];
  const { code, stdout, stderr } = await project.exec("pytest", flags);
  assertEquals(code <= 1, true, stdout + stderr);
  return [...stdout.matchAll(/^(?:FAILED|ERROR) (.+?)(?: - .*)?$/gm)].map(([, id]) => id);
}

/**
 * Makes each change in turn, plans for it and takes it back, all in one process. Asking git and
 * reading the trace would cost more than all the rest, so they are done once.
 */
async function planEach(project: Project, steps: object[]) {
  const { stdout, stderr } = await callLibrary(
    project,
    [
      "cli/policy_file",
      "cli/trace_planning",
      "plan/explain",
      "plan/from_trace",
      "run/selection",
      "trace/observe",
    ].map((name) => `lib/${name}.ts`),
    `const put = (path, text) => {
      if (text === null) {
        do Deno.removeSync(path);
        while ((path = path.replace(/\\/?[^/]*$/, "")) && Deno.readDirSync(path).next().done);
        return;
      }
      Deno.mkdirSync(path.replace(/[^/]*$/, ""), { recursive: true });
      Deno.writeTextFileSync(path, text);
    };
    const policy = await lib.readPolicy(root);
    const { tree, trace } = await lib.consultTrace(root, undefined, []);
    const plans = [];
    for (const { before, change } of ${JSON.stringify(steps)}) {
      const now = { ...tree, files: new Map(tree.files) };
      for (const path in change) {
        put(path, change[path]);
        if (change[path] === null) now.files.delete(path);
        else if (!${IGNORED}.test(path)) now.files.set(path, "changed");
      }
      const advice = lib.adviceOf(await lib.observe(trace, now), false);
      const sources = { paths: [], outputs: [] };
      const { plan } = await lib.planWithTrace({ tree: now, trace, advice }, policy, sources);
      plans.push({ mode: plan.mode, selection: lib.selectionOf(plan), why: lib.explainMode(plan) });
      for (const path in change) put(path, before[path] ?? null);
    }
    return plans;`,
  );
  assertEquals(stdout.startsWith("["), true, stdout + stderr);
  return JSON.parse(stdout);
}

/**
 * Records many cases as one project, and plans each change by itself. Gives for each case what
 * fails after it under plain pytest, and whether its plan runs a test or collects a file.
 */
export async function tryTogether(base: Files, cases: Case[], environment: string) {
  const changed = cases.map((each, number) => numbered(base, each, number))
    .flatMap(({ before, change }) => [before, change]);
  // Changes to the very same files share one recorded copy of them.
  const projects = [...new Set(cases.map((each) => each.files ?? each))];
  const steps = cases.map((each) => numbered(base, each, projects.indexOf(each.files ?? each)));
  const files = Object.assign({}, ...steps.map(({ before }) => before));
  const failing = await failingIds(Object.assign({}, ...changed), environment);
  using project = await recorded(files, environment, {}, 0);
  const plans = await planEach(project, steps);
  return steps.map(({ rename }, number) => {
    const { mode, selection, why } = plans[number];
    const folder = new RegExp(`^(shop|tests)${number}\\b`);
    return {
      mode,
      why: why.join("\n"),
      failed: failing.filter((id) => folder.test(id))
        .map((id) => id.replace(new RegExp(`\\b(shop|tests)${number}\\b`, "g"), "$1")),
      runs(id: string): boolean {
        const [tests, collectors] = id.includes("::") ? [[rename(id)], []] : [[], [rename(id)]];
        return meetsFailure(selection, { tests, collectors, session: false });
      },
    };
  });
}

function needsOwnProject({ alone, files, write }: Case): boolean {
  return alone || Object.keys({ ...files, ...write }).some((path) => !OWN.test(path));
}

/**
 * Makes a test of each case in some files, with one recording for all that can share a project.
 * Without `spares`, it checks only what breaks, and without `alone` it leaves out the other cases.
 * CASES_ENVIRONMENT names another Python environment to try them all in.
 */
export function testTogether(
  names: string | string[],
  usual: string,
  { spares = true, alone = true, on = "" } = {},
): void {
  const environment = Deno.env.get("CASES_ENVIRONMENT") ?? usual;
  const files = [names].flat().map(readCases);
  const base = Object.assign({}, ...files.map((file) => file.base));
  const cases = files.flatMap((file) => file.case).filter(({ breaks, not_in }) =>
    (spares || breaks.length > 0) && !not_in?.includes(environment)
  );
  const together = cases.filter((each) => !needsOwnProject(each));
  // Rewriting assertions, and the tests that are there only to be spared, are half of the cost.
  const shared = { ...base, "pytest.ini": `${base["pytest.ini"]}addopts = --assert=plain\n` };
  if (!spares) delete shared["tests/test_other.py"];
  let results;
  together.forEach((each, number) => {
    Deno.test({ name: each.name + on, ignore: lacks(environment) }, async () => {
      results ??= tryTogether(shared, together, environment);
      const { mode, why, failed, runs } = (await results)[number];
      assertEquals(each.breaks.filter((id) => !failed.includes(id)), [], "These must fail");
      assertEquals(failed.filter((id) => !runs(id)), [], `These must run\n${why}`);
      if (!spares) return;
      assertEquals(each.spares.filter(runs), [], `These must not run\n${why}`);
      if (each.full) assertEquals(mode, "FULL", why);
    });
  });
  for (const each of alone || environment !== usual ? cases.filter(needsOwnProject) : []) {
    testAlone(base, each, environment, { spares, on });
  }
}

/** Makes a test of each case in a file that really runs `test`, on one recording where it can. */
export function testRuns(name: string, environment: string, on: string): void {
  const { base, case: cases } = readCases(name);
  const together = cases.filter((each) => !needsOwnProject(each));
  const steps = together.map((each, number) => numbered(base, each, number));
  let project: Project | undefined;
  addEventListener("unload", () => project?.[Symbol.dispose]());
  together.forEach((each, number) => {
    Deno.test({ name: each.name + on, ignore: lacks(environment) }, async () => {
      project ??= await recorded(
        Object.assign({}, ...steps.map(({ before }) => before)),
        environment,
      );
      const { rename, before, change } = steps[number];
      const [breaks, spares] = [each.breaks.map(rename), each.spares.map(rename)];
      const paths = Object.keys(change);
      const put = (files) =>
        paths.forEach((path) =>
          typeof files[path] === "string"
            ? project.write({ [path]: files[path] })
            : Deno.removeSync(project.path(path))
        );
      put(change);
      await assertRun(project, { ...each, breaks, spares }).finally(() => put(before));
    });
  });
  for (const each of cases.filter(needsOwnProject)) testAlone(base, each, environment, { on });
}
