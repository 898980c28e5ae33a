import { assert, assertEquals } from "@std/assert";
import { Standby } from "../../lib/run/start.ts";
import { callLibrary, Project } from "../support/project.ts";
import { assertStatus, PASSING, requestFor, runSelection } from "./support.ts";

/** Each pytest notes its process id before our plugin loads, and the conftest notes that it ran. */
function watchedProject(): Project {
  const project = new Project({
    "pytest.ini": "[pytest]\naddopts = -p early",
    "early.py": "import os\nos.mkdir(f'../started/{os.getpid()}')",
    "conftest.py": "import os\nos.mkdir(f'../collected/{os.environ.get(\"WORD\")}')",
    "test_x.py": PASSING,
  });
  for (const name of ["started", "collected", "tmp"]) Deno.mkdirSync(project.path(`../${name}`));
  Object.assign(project.env, { PYTHONPATH: project.root, TMPDIR: project.path("../tmp") });
  return project;
}

const listed = (project: Project, name: string) =>
  [...Deno.readDirSync(project.path(`../${name}`))].map((entry) => entry.name);

async function until(holds: () => boolean): Promise<void> {
  for (let tries = 0; !holds(); tries++) {
    assert(tries < 6000, `Never true: ${holds}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

for (const [word, starts] of [["guessed", 1], ["other", 2]] as const) {
  Deno.test(`the early pytest is used only if it has the session's variables (${word})`, async () => {
    using project = watchedProject();
    const { selection: _, ...guess } = requestFor(project, {});
    const standby = new Standby({ ...guess, settings: { env: { WORD: "guessed" } } });
    await until(() => listed(project, "started").length > 0);
    const settings = { env: { WORD: word } };
    const run = await runSelection(project, { exact: ["test_x.py::test_b"] }, {
      standby,
      settings,
    });
    assertStatus(run, "PASS");
    assertEquals(run.ids, ["test_x.py::test_b"]);
    assertEquals([listed(project, "started").length, listed(project, "collected")], [starts, [
      word,
    ]]);
  });
}

Deno.test("the early pytest of a runner that is killed reads no conftest, and cleans up", async () => {
  using project = watchedProject();
  const body = `new lib.Standby({ root }); Deno.kill(Deno.pid, "SIGKILL");`;
  await callLibrary(project, ["lib/run/start.ts"], body);
  await until(() => listed(project, "tmp").length === 0);
  assertEquals([listed(project, "started").length, listed(project, "collected")], [1, []]);
});

Deno.test("a stale plan reads no conftest, and leaves no folder", async () => {
  using project = watchedProject();
  project.writePolicy();
  await project.commit();
  project.write({ "a.py": "" });
  await project.cli(["plan", "--since", "HEAD", "--output", "../plan.json"]);
  project.write({ "a.py": "A = 1" });
  const { code, stderr } = await project.cli(["run", "--plan", "../plan.json", "--allow-full"]);
  assertEquals([code, listed(project, "collected"), listed(project, "tmp")], [5, [], []], stderr);
});
