import { assert, assertEquals } from "@std/assert";
import { join } from "@std/path/join";
import { parse } from "@std/toml";
import { applyCase, recorded, runChanged, TRACE_RULE } from "../support/cases.ts";
import { lacks, Project, REPOSITORY } from "../support/project.ts";
import { call, reachOf } from "./support.ts";

const FOLDER = join(REPOSITORY, "fixtures", "django");

function filesIn(folder: string): [string, string][] {
  return [...Deno.readDirSync(join(FOLDER, "project", folder))].flatMap(({ name, isDirectory }) => {
    if (/^(__pycache__|\.)/.test(name)) return [];
    const path = join(folder, name);
    if (isDirectory) return filesIn(path);
    return [[path, Deno.readTextFileSync(join(FOLDER, "project", path))]];
  });
}

Deno.test(
  "one recording of a Django application serves",
  { ignore: lacks("django") },
  async (t) => {
    using project = await recorded(Object.fromEntries(filesIn("")), "django");
    project.env.PYTHONDONTWRITEBYTECODE = "1";
    for (const each of parse(Deno.readTextFileSync(join(FOLDER, "cases.toml"))).case) {
      await t.step(`a change to ${each.name}`, async () => {
        await project.git("checkout", "-q", ".");
        await project.git("clean", "-qfdx", "-e", ".tevprober");
        applyCase(project, each);
        const { report, stderr } = await runChanged(project);
        const outcomes = new Map(
          report.tests.map(({ test_id, outcome }) => [test_id.split("::").at(-1), outcome]),
        );
        assertEquals(
          {
            missed: each.breaks.filter((name) => !/failed|error/.test(outcomes.get(name) ?? "")),
            needless: each.spares.filter((name) => outcomes.has(name)),
          },
          { missed: [], needless: [] },
          stderr,
        );
      });
    }
  },
);

Deno.test(
  "a migration counts though a reused database spares it",
  { ignore: lacks("django") },
  async () => {
    using project = new Project(Object.fromEntries(filesIn("")), "django");
    project.edit("config/settings.py", '":memory:"', '"", "TEST": {"NAME": "../test.db"}');
    project.edit("pytest.ini", "pythonpath", "addopts = --reuse-db\npythonpath");
    project.writePolicy({ rules: [TRACE_RULE] });
    await project.commit();
    assertEquals((await project.exec("pytest", ["-k", "test_countries"])).code, 0);
    await call(project, ["record"]);
    const reached = await reachOf(project, "shop/migrations/0002_countries.py", '"NO"', '"SE"');
    assert(reached.includes("test_countries") && !reached.includes("test_parcels"), `${reached}`);
  },
);
