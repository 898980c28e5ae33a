import { assert, assertEquals } from "@std/assert";
import { changeSetOf, makePlan, parsePolicy } from "../../mod.ts";
import { Project, REPOSITORY } from "../support/project.ts";

Deno.test("the project's policy names paths that deno test can run", () => {
  const { rules } = JSON.parse(Deno.readTextFileSync(`${REPOSITORY}/.tevprober/repository.json`));
  const ids = rules.flatMap(({ test_ids }) => test_ids);
  assert(ids.length > 0);
  for (const id of ids) {
    assert([...Deno.readDirSync(`${REPOSITORY}/${id}`)].some(({ name }) => /_test.ts$/.test(name)));
  }
});

Deno.test("a change to a test in any folder selects that folder", async () => {
  const policy = await parsePolicy(
    Deno.readTextFileSync(`${REPOSITORY}/.tevprober/repository.json`),
  );
  for (const { name } of Deno.readDirSync(`${REPOSITORY}/tests`)) {
    if (name === "support") continue;
    const plan = await makePlan({ policy, changes: changeSetOf([`tests/${name}/a_test.ts`]) });
    assertEquals(plan.test_ids, [`tests/${name}`]);
  }
});

Deno.test("test-changed passes on the selected ids, everything for FULL, and nothing for HOLD", async () => {
  const copy = (path: string) => [path, Deno.readTextFileSync(`${REPOSITORY}/${path}`)];
  using project = new Project({
    ...Object.fromEntries(["scripts/test-changed", ".tevprober/repository.json"].map(copy)),
    "deno.json": JSON.stringify({
      tasks: { tevprober: `deno run -A -c '${REPOSITORY}/deno.json' '${REPOSITORY}/cli.ts'` },
    }),
    "scripts/setup": "#!/bin/sh\n",
    "scripts/test": '#!/bin/sh\necho "ran [$*]"\n',
  });
  for (const script of ["setup", "test"]) Deno.chmodSync(project.path(`scripts/${script}`), 0o755);
  Deno.mkdirSync(project.path(".tools/dev/bin"), { recursive: true });
  Deno.symlinkSync(Deno.execPath(), project.path(".tools/dev/bin/deno"));
  for (
    const [paths, expected] of [
      [["lib/cli/help.ts", "tests/io/a_test.ts"], [0, "ran [tests/cli tests/io]\n"]],
      [["lib/document/seal.ts"], [0, "ran []\n"]],
      [["ruff.toml"], [0, ""]],
      [["../outside"], [3, ""]],
    ]
  ) {
    const args = ["scripts/test-changed", ...paths.map((path) => `--changed-path=${path}`)];
    const { code, stdout, stderr } = await project.exec("sh", args);
    assertEquals([code, stdout], expected, stderr);
  }
});
