import { assertEquals, assertStringIncludes } from "@std/assert";
import { join } from "@std/path/join";
import { parse } from "@std/yaml";
import { PASSING } from "../run/support.ts";
import { environmentBin, inShell, lacks, Project, REPOSITORY, rule } from "../support/project.ts";
import { assertExit } from "./support.ts";

const example = (name: string) => join(REPOSITORY, "examples", "ci", `${name}-shards.yml`);

/** A repository whose last commit changes a file that two of its four tests cover. */
async function changedProject(): Promise<Project> {
  const project = new Project({ "app.py": "", "test_x.py": PASSING, "test_y.py": PASSING });
  project.writePolicy({ rules: [rule("app", ["app.py"], ["test_x.py"])] });
  await project.commit();
  project.write({ "app.py": "CHANGED = True" });
  await project.commit();
  return project;
}

function runJob(project: Project, lines: string[], variables = "") {
  return inShell(project, ["set -e", variables, ...lines].join("\n"), "bash");
}

Deno.test("actionlint accepts the GitHub example", {
  ignore: lacks("actionlint", "actionlint"),
}, async () => {
  using project = new Project();
  const program = join(environmentBin("actionlint"), "actionlint");
  const { code, stdout } = await project.exec(program, [example("github")]);
  assertEquals(code, 0, stdout);
});

Deno.test("the GitHub example's steps test a pull request through their matrix", async () => {
  using project = await changedProject();
  const { jobs } = parse(Deno.readTextFileSync(example("github")));
  const steps = (job) => job.steps.flatMap(({ run }) => run && !run.startsWith("pip ") ? run : []);
  assertExit(await runJob(project, steps(jobs.plan), "BASE=HEAD~1 GITHUB_OUTPUT=../output"), 0);
  const { shard } = JSON.parse(project.read("../output").replace("matrix=", ""));
  for (const index of shard) {
    assertExit(await runJob(project, steps(jobs.test), `SHARD=${index}`), 0);
  }
  assertExit(await runJob(project, steps(jobs.verdict)), 0);
  assertEquals(project.readJson("probe-report.json").tests.length, 2);
  // The next run balances by the report that this one cached.
  const next = await runJob(project, steps(jobs.plan), "BASE= GITHUB_OUTPUT=../output");
  assertStringIncludes(next.stderr, "4 tests in 4 shards, balanced by time, known for 2");
});

Deno.test("the GitLab example's scripts test a merge request, and miss no job", async () => {
  using project = await changedProject();
  const { plan, test, verdict } = parse(Deno.readTextFileSync(example("gitlab")));
  assertExit(await runJob(project, plan.script, "CI_MERGE_REQUEST_DIFF_BASE_SHA=HEAD~1"), 0);
  for (let index = 1; index <= test.parallel; index++) {
    if (index === test.parallel) assertExit(await runJob(project, verdict.script), 5);
    assertExit(await runJob(project, test.script, `CI_NODE_INDEX=${index}`), 0);
  }
  assertExit(await runJob(project, verdict.script), 0);
  assertEquals(project.readJson("probe-report.json").tests.length, 2);
});
