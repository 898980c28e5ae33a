import { assert, assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { numbered, tryTogether } from "../support/batch.ts";
import { lacks, Project } from "../support/project.ts";
import { programOf } from "./programs.ts";

const seed = Number(Deno.env.get("CASES_SEED") ?? 1);
const numRuns = Number(Deno.env.get("CASES_PROGRAMS") ?? 8);
const environment = Deno.env.get("CASES_ENVIRONMENT") ?? "lean";
const EDITS = 10;

/** Runs each test with a stand-in for its expected value, which notes what it is compared with. */
const LEARNER = `import builtins, os
class Expected:
    def __eq__(self, value):
        print("\\nVALUE", os.environ["PYTEST_CURRENT_TEST"].split()[0], int(value))
        return True
builtins.EXPECTED = Expected()
`;

/** What each test's expression really gives, by its id. */
async function valuesOf(programs): Promise<Map<string, string>> {
  const files = programs.flatMap(({ files }, number) =>
    Object.entries(numbered({}, { files }, number).before)
      .map(([path, text]) => [path, text.replaceAll("?", "EXPECTED")])
  );
  using project = new Project(
    { ...Object.fromEntries(files), "conftest.py": LEARNER },
    environment,
  );
  const { code, stdout } = await project.exec("pytest", ["-qs", "--assert=plain"]);
  assertEquals(code, 0, stdout);
  return new Map([...stdout.matchAll(/^VALUE (\S+) (\S+)$/gm)].map(([, id, value]) => [id, value]));
}

Deno.test({
  name: "whatever a generated edit breaks is selected, and much of the rest is not",
  ignore: lacks(environment),
}, async () => {
  const drawn = fc.tuple(
    fc.noBias(fc.nat()),
    fc.array(fc.noBias(fc.nat()), { minLength: EDITS, maxLength: EDITS }),
  );
  const programs = (await fc.sample(drawn, { seed, numRuns }))
    .map(([seed, edits]) => ({ seed, edits, ...programOf(seed) }));
  const values = await valuesOf(programs);
  const cases = programs.flatMap(({ seed, edits, files, keys }, number) => {
    const ids = [];
    for (const path in files) {
      files[path] = files[path].replace(/^(def (test_\d+).*)\?$/gm, (_, start, name) => {
        ids.push(`${path}::${name}`);
        return start + values.get(ids.at(-1).replace("tests", `tests${number}`));
      });
    }
    return edits.map((edit) => {
      const key = keys[edit % keys.length];
      const write = Object.entries(programOf(seed, key).files)
        .filter(([path, text]) => !path.includes("test_") && text !== files[path]);
      return { name: `program ${seed}, ${key}`, ids, files, write: Object.fromEntries(write) };
    });
  });
  const results = await tryTogether({}, cases, environment);
  const count = { broken: 0, spared: 0, all: 0 };
  const misses = results.flatMap(({ failed, runs }, at) => {
    const { name, ids } = cases[at];
    count.broken += failed.length;
    count.spared += ids.filter((id) => !runs(id)).length;
    count.all += ids.length;
    return failed.filter((id) => !runs(id)).map((id) => `${name}: ${id}`);
  });
  assertEquals(misses, []);
  // Neither edits that break nothing nor plans that run everything would show anything.
  assert(count.broken > count.all / 100 && count.spared > count.all / 3, JSON.stringify(count));
});
