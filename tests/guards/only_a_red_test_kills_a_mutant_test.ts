import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { parseSealed } from "../../lib/document/parse.ts";
import { MutationReportSchema } from "../../lib/guards/report.ts";
import { onEachPytest } from "../run/support.ts";
import { callLibrary, lacks, rule } from "../support/project.ts";
import {
  assertSays,
  assertUntouched,
  guarded,
  KILLED,
  mutate,
  planText,
  TAX,
  TEST,
  TEST_ID,
} from "./support.ts";

Deno.test("killed mutants pass, in a sealed report without secrets", async () => {
  const secret = "hunter2-Zx81kq";
  const leak = ["tax.py", "return price", "raise OSError(__import__('os').environ['API_TOKEN']) #"];
  using project = guarded([KILLED, leak, [
    "tax.py",
    "return price",
    "__import__('os')._exit(0) #",
  ]]);
  const result = await mutate(project, [], { env: { API_TOKEN: secret } });
  assertSays(result, 0, "PASS  3 mutants: 3 killed", "tax.py:1  assert 21 == 20");
  const report = await parseSealed(MutationReportSchema, "report_hash", result.stdout, "report");
  assertEquals([report.status, report.guards[0].file], ["PASS", ".tevprober/guards/tax.json"]);
  assertEquals([result.mutants[0].failed_test_ids, result.mutants[0].selected], [[TEST_ID], null]);
  assertEquals(result.mutants[1].cause, "OSError: [redacted]");
  assert(!(result.stdout + result.stderr).includes(secret));
  assertUntouched(project);
});

Deno.test("a survivor is exit 1 with its diff, and a skip is no kill", async () => {
  using project = guarded([
    ["tax.py", "// 100", "/ 100  # \x1b[2J"],
    ["tax.py", "return price", "__import__('pytest').skip('not today') #"],
    KILLED,
  ]);
  const result = await mutate(project);
  assertSays(result, 1, "-    return price * RATE // 100", "RATE / 100  # \\u001b[2J", "not today");
  assertEquals(result.verdicts, ["survived", "survived", "killed"]);
  assertUntouched(project);
});

onEachPytest("an edit that breaks the syntax or a late import is invalid", async (python) => {
  using project = guarded([
    ["tax.py", "RATE = 20", "RATE = = 20"],
    ["tax.py", "RATE = 20", "RATE = unknown"],
    KILLED,
  ], {
    "test_tax.py": "def test_tax():\n    from tax import tax\n    assert tax(100) == 20\n",
  }, python);
  const result = await mutate(project);
  assertSays(result, 1, "breaks the syntax: SyntaxError", "breaks an import: NameError");
  assertEquals(result.verdicts, ["invalid", "invalid", "killed"]);
});

Deno.test("a broken module, conftest or child's syntax and a lost test are invalid", async () => {
  using project = guarded([
    ["tax.py", "def tax", "def duty"],
    ["setting.py", "1", "1 / 0"],
    ["child.py", "pass", "pass pass"],
    ["test_tax.py", "def test_tax", "def check_tax"],
    ["tax.py", "return price", "__import__('ast').parse('(') #"],
  ], {
    "conftest.py": "import setting\n",
    "setting.py": "A = 1\n",
    "child.py": "pass\n",
    "test_tax.py":
      `import subprocess, sys\n${TEST}    subprocess.check_call([sys.executable, "child.py"])\n`,
  });
  const result = await mutate(project);
  assertSays(result, 1, "ImportError", "ZeroDivisionError", "the test does not run");
  assertEquals(result.verdicts, ["invalid", "invalid", "invalid", "invalid", "killed"]);
});

Deno.test("a test that passes only once kills nothing", async () => {
  using project = guarded([KILLED], {
    "test_tax.py": "def test_tax(): open('once', 'x').close()\n",
  });
  const result = await mutate(project);
  assertSays(result, 3, "The kills prove nothing", "FileExistsError");
  assertEquals(result.stdout, "");
  assertUntouched(project);
});

Deno.test("a hang has timed out, with exit 6, even if the test then fails", async () => {
  const hang = "try: __import__('time').sleep(999)\n    except KeyboardInterrupt: return 0 #";
  using project = guarded([["tax.py", "return price", hang], KILLED]);
  const result = await mutate(project, ["--timeout", "12"]);
  assertSays(result, 6, "1 killed, 1 timed out");
  assertEquals(result.verdicts, ["timed_out", "killed"]);
  assertUntouched(project);
});

Deno.test("mutants of one size never share bytecode, and no dependency is compiled again", async () => {
  using project = guarded(
    ["RATE = 21", "RATE=  20", "RATE = 22", "RATE  =20"].map((to) => ["tax.py", "RATE = 20", to]),
    { "test_tax.py": `import dependency\n${TEST}`, "dependency.py": "" },
  );
  await project.exec("python", ["-c", "import tax, dependency"]);
  const compiledAt = () =>
    [...Deno.readDirSync(project.path("__pycache__"))].filter(({ name }) => /^dep/.test(name))
      .map(({ name }) => Deno.statSync(project.path(`__pycache__/${name}`)).mtime);
  const before = compiledAt();
  assertEquals((await mutate(project)).verdicts, ["killed", "survived", "killed", "survived"]);
  assertEquals([compiledAt(), before.length], [before, 1]);
  project.write({ ".tevprober/guards/tax.json": planText([KILLED]), "tax.py": TAX });
  assertSays(await mutate(project), 0);
  assertEquals(
    (await project.exec("python", ["-c", "import tax; print(tax.RATE)"])).stdout,
    "20\n",
  );
});

Deno.test("an installed copy is named as the cause, for code, data and a child process", async () => {
  const shop = { "__init__.py": "", "tax.py": TAX, "rate.txt": "20", "cli.py": "print(1)\n" };
  const under = (folder) => Object.entries(shop).map(([name, text]) => [folder + name, text]);
  using project = guarded([
    ["src/shop/tax.py", "RATE = 20", "RATE = 21"],
    ["src/shop/rate.txt", "20", "21"],
    ["src/shop/cli.py", "1", "2"],
  ], {
    ...Object.fromEntries([...under("src/shop/"), ...under("../site/shop/")]),
    "test_tax.py": `import pkgutil, subprocess, sys
from shop.tax import tax

def test_tax():
    assert tax(100) == int(pkgutil.get_data("shop", "rate.txt")) == 20
    assert subprocess.check_output([sys.executable, "-m", "shop.cli"]).strip() == b"1"
`,
  });
  const options = { env: { PYTHONPATH: project.path("../site") } };
  const result = await mutate(project, [], options);
  assertSays(result, 3, project.path("../site/shop/tax.py"), "pip install -e");
  assertEquals(result.verdicts, ["shadowed", "shadowed", "shadowed"]);
  project.writePolicy({ runner: { pythonpath: ["src"] } });
  assertSays(await mutate(project, [], options), 0);
});

Deno.test("a file that only shares a standard module's name is a survivor", async () => {
  using project = guarded([["tools/random.py", "1", "2"]], { "tools/random.py": "A = 1\n" });
  const result = await mutate(project);
  assertSays(result, 1, "never read the edited file");
  assertEquals(result.verdicts, ["survived"]);
});

Deno.test("it says when the policy would not run the case that went red", async () => {
  const names = ["named", "folder", "other", "green", "uncovered", "slow", "slow_named"];
  const edit = (name) => [`${name}.txt`, "1", "2"];
  using project = guarded([], {
    ...Object.fromEntries(names.map((name) => [`${name}.txt`, "1"])),
    ".tevprober/guards/tax.json": planText(names.slice(0, 5).map(edit)),
    ".tevprober/guards/z.json": planText(names.slice(5).map(edit), "test_tax.py::test_slow"),
    "pytest.ini": "[pytest]\naddopts = -m 'not slow'\nmarkers = slow\n",
    "test_tax.py": `import glob, pathlib, pytest
def unchanged():
    return all(pathlib.Path(name).read_text() == "1" for name in glob.glob("*.txt"))
@pytest.mark.parametrize("case", ["red", "green"])
def test_tax(case):
    assert case == "green" or unchanged()
@pytest.mark.slow
def test_slow():
    assert unchanged()
`,
  });
  project.writePolicy({
    rules: [
      rule("named", ["named.txt"], [TEST_ID]),
      rule("folder", ["folder.txt", "slow.txt"], ["."]),
      rule("other", ["other.txt"], ["test_other.py"]),
      rule("green", ["green.txt"], [`${TEST_ID}[green]`]),
      rule("slow", ["slow_named.txt"], ["test_tax.py::test_slow"]),
    ],
  });
  const result = await mutate(project);
  assertSays(result, 0, "would not have selected the guard test", "the policy would miss 3");
  assertEquals(
    result.mutants.map(({ selected }) => selected),
    [true, true, false, false, true, false, true],
  );
});

Deno.test("with a trace, selection follows the edited statement, and the note is no change", async () => {
  using project = guarded([KILLED, ["tax.py", "return 5", "return 6"]], {
    "tax.py": `${TAX}\ndef fee():\n    return 5\n`,
    "test_fee.py": "from tax import fee\n\ndef test_fee():\n    assert fee() == 5\n",
  });
  project.writePolicy({ rules: [rule("traced", ["**"], [], { from_trace: true })] });
  await project.commit();
  assertSays(await project.cli(["record", "--trace", "../a.trace"]), 0);
  const { mutants, stderr } = await mutate(project, ["--trace", "../a.trace"]);
  assertEquals(
    mutants.map(({ verdict, selected }) => [verdict, selected]),
    [["killed", true], ["survived", false]],
    stderr,
  );
});

Deno.test("a mutant's test waits until planning has read the tree", async () => {
  using project = guarded([KILLED], {
    "test_tax.py":
      "import os, tax\ndef test_tax(): assert tax.RATE == 20 or not os.path.exists('planned')\n",
  });
  const { stdout, stderr } = await callLibrary(
    project,
    ["engine", "guard", "pytest_judge"].map((name) => `lib/guards/${name}.ts`),
    `const plans = [await lib.readPlanFile(root, ".tevprober/guards/tax.json")];
    const planFor = () => new Promise((resolve) => setTimeout(resolve, 1500))
      .then(() => Deno.writeTextFile("planned", ""));
    const options = { root, planFor, judge: lib.pytestJudge({ root }), timeoutSeconds: 300 };
    return (await lib.runMutationPlans(plans, options)).status;`,
  );
  assertEquals(stdout, '"PASS"\n', stderr);
});

Deno.test("it works beside xdist, coverage and reruns", { ignore: lacks("plugins") }, async () => {
  using project = guarded([KILLED, ["tax.py", "// 100", "/ 100"]], {
    "pytest.ini": "[pytest]\naddopts = -n 2 --cov=. --cov-fail-under=100 --reruns 1\n",
    "unused.py": "A = 1\n",
  }, "plugins");
  const result = await mutate(project);
  assertEquals(result.verdicts, ["killed", "survived"], result.stderr);
  assertStringIncludes(result.mutants[0].cause, "21 == 20");
});
