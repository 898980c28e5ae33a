import { assert, assertEquals } from "@std/assert";
import { join } from "@std/path/join";
import { parse } from "@std/yaml";
import { environmentBin, lacks, Project, REPOSITORY } from "../support/project.ts";
import { sourceText, succeeded } from "./support.ts";

const FILES = [...Deno.readDirSync(join(REPOSITORY, ".github/workflows"))]
  .map(({ name }) => `.github/workflows/${name}`);

Deno.test("every shell step is one call of a task that exists, on the pinned Deno", async () => {
  const { tasks } = JSON.parse(sourceText("deno.json"));
  const steps = FILES.flatMap((file) => Object.values(parse(sourceText(file)).jobs))
    .flatMap((job) => job.steps);
  assert(steps.length > 0);
  using project = new Project();
  for (const step of steps) {
    if (step.uses?.startsWith("denoland/")) {
      assertEquals(step.with["deno-version"], Deno.version.deno);
    }
    if (step.run === undefined) continue;
    // With no PATH, a step can call nothing but this function.
    const script = `PATH=/none; deno() { echo "$1 $2"; }\n${step.run}`;
    const [word, name] = succeeded(await project.exec("sh", ["-ec", script])).trimEnd().split(" ");
    assert(word === "task" && name in tasks, step.run);
  }
});

Deno.test("a release is published only after its check and its receipts", () => {
  const { jobs, permissions } = parse(sourceText(".github/workflows/release.yml"));
  assertEquals([jobs.publish.needs, jobs.receipt.needs], ["receipt", "check"]);
  assertEquals(permissions, { contents: "read" });
  assertEquals(Object.keys(jobs).filter((name) => jobs[name].permissions), ["publish"]);
});

Deno.test(
  { name: "actionlint accepts the workflows", ignore: lacks("actionlint", "actionlint") },
  async () => {
    using project = new Project(Object.fromEntries(FILES.map((file) => [file, sourceText(file)])));
    succeeded(await project.exec(join(environmentBin("actionlint"), "actionlint"), FILES));
  },
);
