import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { join } from "@std/path/join";
import { cliArguments, Project, rule } from "../support/project.ts";
import { audit, SHOP, shop } from "./support.ts";

/** A project in which every fault that the seed gives first is in one small module. */
const SMALL = {
  "pytest.ini": "[pytest]\n",
  "src/calc/__init__.py": "def double(n):\n    return 2 * n\n",
  "tests/test_calc.py": "import calc\n\ndef test_double():\n    assert calc.double(3) == 6\n",
};
const BLIND = { rules: [rule("blind", ["**"], [])] };

function snapshot(folder: string): unknown[] {
  return [...Deno.readDirSync(folder)].sort((a, b) => a.name < b.name ? -1 : 1)
    .filter(({ name }) => name !== "__pycache__").map(({ name, isDirectory }) => {
      const path = join(folder, name);
      // Git renews the time of an object that a clone borrows, to keep it from being pruned.
      const time = path.includes("objects") ? null : Deno.statSync(path).mtime;
      return [
        name,
        isDirectory ? snapshot(path) : [Deno.readFileSync(path), time],
      ];
    });
}

Deno.test("faults show what rules miss, and leave the project and its git as they were", async () => {
  using project = await shop({ "tests/test_red.py": "def test_red():\n    assert False\n" });
  project.write({
    "shop/tax.py": SHOP["shop/tax.py"].replace("RATE", "FEE").replace("RATE", "FEE"),
  });
  const temporary = join(project.folder, "temporary");
  Deno.mkdirSync(temporary);
  const before = snapshot(project.root);
  const found = await audit(project, 1, ["--faults", "4", "--seed", "2"], {
    env: { TMPDIR: temporary },
  });
  assertEquals(snapshot(project.root), before);
  assertEquals([...Deno.readDirSync(temporary)], []);
  assertStringIncludes(found.stderr, "1 test fails without any change");
  assertStringIncludes(found.stderr, " left]");
  assertEquals(found.changes.length, 4);
  for (const { fault, missed_test_ids } of found.changes) {
    assert(!fault.before.includes("RATE"), "the copy holds what is not committed");
    if (missed_test_ids.length === 0) continue;
    assertEquals([fault.path, missed_test_ids], ["shop/tax.py", [
      "tests/test_cart.py::test_total",
    ]]);
  }
});

Deno.test("a project that is installed, or editable, is imported from the copy all the same", async () => {
  using project = new Project({
    ...SMALL,
    "../site/calc/__init__.py": SMALL["src/calc/__init__.py"],
  });
  project.writePolicy(BLIND);
  project.write({
    "../hook/sitecustomize.py": `import sys\nsys.path.append(${
      JSON.stringify(project.path("src"))
    })`,
  });
  for (const folder of ["../site", "../hook"]) {
    const env = { PYTHONPATH: project.path(folder) };
    const { changes: [change] } = await audit(project, 1, ["--faults", "1"], { env });
    assertEquals(change.missed_test_ids, ["tests/test_calc.py::test_double"]);
  }
});

Deno.test("tests that insist on the user's own files are refused, with the cause", async () => {
  using project = new Project(SMALL);
  project.writePolicy(BLIND);
  project.write({
    "conftest.py": `import sys\nsys.path.insert(0, ${JSON.stringify(project.path("src"))})`,
  });
  const { stderr } = await audit(project, 3, ["--faults", "1"]);
  assertStringIncludes(stderr, `import "calc" from "${project.path("src/calc/__init__.py")}"`);
});

Deno.test("a project in a subfolder keeps its ignored files, and its links stay in the copy", async () => {
  using project = new Project({
    ".gitignore": "built.py\n",
    "shared.txt": "outer",
    "app/built.py": "",
    "app/names/list.txt": "first second\n",
    "app/test_app.py": `import built, os
def test_files():
    assert open("../shared.txt").read() == "outer"
    assert os.path.realpath("link") == os.path.realpath("names")
    assert open("names/list.txt").read() == "first second\\n"
    assert not os.path.exists("litter")
    open("litter", "w").close()
    os.remove("litter")
`,
  });
  project.writePolicy({ rules: [rule("all", ["**"], ["."])] });
  Deno.renameSync(project.path(".tevprober"), project.path("app/.tevprober"));
  Deno.symlinkSync(project.path("app/names"), project.path("app/link"));
  await project.commit();
  const { changes, stderr } = await audit(project, 0, ["--faults", "3"], { cwd: "app" });
  assert(!stderr.includes("without any change"), stderr);
  const { fault, failed_count } = changes.find(({ fault }) => fault.place === "data");
  assertEquals([fault.path, failed_count], ["names/list.txt", 1]);
});

Deno.test("an interrupted audit goes on where it stopped", async () => {
  using project = await shop();
  const args = ["--faults", "3", "--seed", "7"];
  // The second fault waits here until the audit has been told to stop.
  const pause = `import os, time
while os.path.exists(${
    JSON.stringify(project.path("probe-audit-progress.json"))
  }) and "PAUSE" in os.environ:
    time.sleep(0.05)
`;
  project.write({ "../hook/sitecustomize.py": pause });
  const env = { PYTHONPATH: project.path("../hook") };
  const child = project.spawn(Deno.execPath(), cliArguments(["audit", ...args]), {
    env: { ...env, PAUSE: "1" },
  });
  let said = "";
  let asked = false;
  for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
    said += text;
    if (!asked && (asked = said.includes("1/3"))) child.kill("SIGINT");
  }
  await child.stdout.cancel();
  assertEquals((await child.status).code, 2, said);
  assertStringIncludes(said, "The audit was interrupted");
  const { stdout, stderr } = await project.cli(["audit", ...args], { env });
  assertEquals(stderr.match(/^\d\/3.*\[resumed\]$/gm)?.length, 1, stderr);
  assertEquals(JSON.parse(stdout).changes.length, 3);
  assertEquals(await project.git("status", "--porcelain"), "");
});
