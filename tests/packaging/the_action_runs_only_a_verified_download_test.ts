import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { join } from "@std/path/join";
import { parse } from "@std/yaml";
import { digest } from "../../lib/document/seal.ts";
import { shellWord } from "../../lib/document/text.ts";
import { cliArguments, environmentBin, lacks, Project, REPOSITORY } from "../support/project.ts";
import { SHOP, sourceText, succeeded } from "./support.ts";

const ACTION = parse(sourceText("action.yml"));

/** Runs the action's shell steps as a runner would, until one fails. */
async function runAction(project: Project, given: Record<string, string>) {
  const temporary = Deno.makeTempDirSync({ dir: project.folder });
  const files = Object.fromEntries(
    ["GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"].map((
      name,
    ) => [name, join(temporary, name)]),
  );
  for (const file of Object.values(files)) Deno.writeTextFileSync(file, "");
  const lines = (name: string) => Deno.readTextFileSync(files[name]).split("\n").filter(Boolean);
  const expand = (text: string) =>
    text.replace(
      /\$\{\{ inputs\.(\w+) }}/,
      (_, name) => given[name] ?? ACTION.inputs[name].default,
    );
  let result;
  for (const step of ACTION.runs.steps.filter(({ run }) => run)) {
    const env = {
      ...files,
      ...Object.fromEntries(Object.entries(step.env).map(([name, text]) => [name, expand(text)])),
      GITHUB_ACTION_PATH: REPOSITORY,
      RUNNER_TEMP: temporary,
      PATH: [...lines("GITHUB_PATH"), project.env.PATH].join(":"),
    };
    const cwd = expand(step["working-directory"] ?? ".");
    result = await project.exec(step.shell, ["-e", "-c", step.run], { env, cwd });
    if (result.code !== 0) break;
  }
  const outputs = Object.fromEntries(lines("GITHUB_OUTPUT").map((line) => line.split("=")));
  return {
    ...result,
    outputs,
    path: lines("GITHUB_PATH"),
    summary: lines("GITHUB_STEP_SUMMARY").join("\n"),
  };
}

/** Inputs for a download that starts the command line from source. */
async function download(project: Project) {
  const text = `#!/bin/sh\nexec ${
    [Deno.execPath(), ...cliArguments([])].map(shellWord).join(" ")
  } "$@"\n`;
  project.write({ "../download": text });
  return { url: `file://${project.folder}/download`, sha256: await digest(text) };
}

Deno.test("the action records, and then runs only what a change needs", async () => {
  using project = new Project(SHOP);
  succeeded(await project.cli(["init"]));
  await project.commit();
  const inputs = await download(project);
  const reportOf = ({ outputs }) => JSON.parse(Deno.readTextFileSync(outputs.report));

  const recorded = await runAction(project, { ...inputs, record: "true", since: "main" });
  succeeded(recorded);
  assertEquals(reportOf(recorded).tests.length, 2);
  const [restore, save] = ACTION.runs.steps.filter(({ uses }) => uses).map((step) =>
    step.with.path
  );
  assertEquals(restore, save);
  const cached = /format\('\{0}\/(.*)', inputs.root\)/.exec(save)[1];
  succeeded(await project.exec("sh", ["-c", `ls ${cached}`]));

  project.edit("tax.py", "// 5", "// 50");
  const tested = await runAction(project, { ...inputs, record: "false", since: "main" });
  assertEquals(tested.code, 1, tested.stderr);
  assertEquals(reportOf(tested).tests.map(({ outcome }) => outcome), ["failed"]);
  assertEquals(Object.keys(tested.outputs).sort(), Object.keys(ACTION.outputs).sort());
  for (const word of ["CAUSAL", "FAIL"]) assertStringIncludes(tested.summary, word);

  project.env.DJANGO_CONFIGURATION = "Another";
  const elsewhere = await runAction(project, { ...inputs, record: "false", since: "main" });
  assertEquals([elsewhere.code, reportOf(elsewhere).tests.length], [1, 2], elsewhere.stderr);
});

Deno.test("a download with another hash, or with none, never reaches PATH", async () => {
  using project = new Project();
  const inputs = await download(project);
  for (
    const [changed, code] of [
      [{ sha256: "0".repeat(64) }, 5],
      [{ sha256: "" }, 2],
      [{ url: `${inputs.url}-missing` }, 2],
    ]
  ) {
    const { code: found, path, stderr } = await runAction(project, { ...inputs, ...changed });
    assertEquals([found, path], [code, []], stderr);
  }
});

Deno.test("no input is expanded into a step's shell code", () => {
  for (const { run = "" } of ACTION.runs.steps) assert(!run.includes("${{"), run);
});

Deno.test({
  name: "actionlint accepts a workflow that uses the action, and the action's own steps",
  ignore: lacks("actionlint", "actionlint"),
}, async () => {
  const job = (steps: object[]) => ({ test: { "runs-on": "ubuntu-latest", steps } });
  const names = Object.keys(ACTION.inputs);
  const step = { uses: "./", with: Object.fromEntries(names.map((name) => [name, "value"])) };
  const inputs = Object.fromEntries(names.map((name) => [name, { type: "string" }]));
  const env = Object.fromEntries(names.map((name) => [name, ACTION.inputs[name].default ?? ""]));
  using project = new Project({
    "action.yml": sourceText("action.yml"),
    ".github/workflows/user.yml": JSON.stringify({ on: "push", jobs: job([step]) }),
    // actionlint checks expressions only in workflows.
    ".github/workflows/steps.yml": JSON.stringify({
      on: { workflow_call: { inputs } },
      env,
      jobs: job(ACTION.runs.steps),
    }),
  });
  await project.commit();
  succeeded(await project.exec(join(environmentBin("actionlint"), "actionlint"), []));
});
