import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { recorded, runChanged, TRACE_RULE } from "../support/cases.ts";
import { cliArguments, Project, rule } from "../support/project.ts";
import {
  BASE,
  call,
  FOLLOWS_ONLY_FUNCTIONS,
  namesIn,
  planOf,
  reachOf,
  whileEdited,
} from "./support.ts";

const TRACE = ".tevprober/default.trace";
const SECRET = "zq8v1xk4m7w2hd93";

const FILES = {
  ...BASE,
  "pytest.ini": "[pytest]\npythonpath = .\naddopts = -m 'not slow'\nmarkers = slow\n",
  "README.md": "A shop\n",
  "notes.txt": "Nothing reads this\n",
  "shop/ship.py": "def cost(kg):\n    if kg > 10:\n        return 30\n    return 5\n",
  "shop/motto.py": 'def motto():\n    return "a sentence from the source"\n',
  "tests/rates": "7\n",
  "tests/sums.check": "2\n",
  "tests/conftest.py": `import pytest
class Sum(pytest.Item):
    def runtest(self): assert self.path.read_text() == "2\\n"
class Sums(pytest.File):
    def collect(self): yield Sum.from_parent(self, name="sum")
def pytest_collect_file(parent, file_path):
    if file_path.suffix == ".check": return Sums.from_parent(parent, path=file_path)
`,
  "tests/test_shop.py": `import os, pathlib, time, pytest
from shop.motto import motto
from shop.ship import cost
def test_light(): assert cost(1) == 5
def test_heavy(): assert cost(20) == 30
def test_motto(): assert motto()
def test_rates(): assert pathlib.Path("tests/rates").read_text() == "7\\n"
@pytest.mark.slow
def test_slow(): assert cost(20) == 30
`,
};

const HEAVY = ["shop/ship.py", "30", "31"];

Deno.test("a trace", { ignore: FOLLOWS_ONLY_FUNCTIONS }, async (t) => {
  const rules = [TRACE_RULE, rule("docs", ["*.md"], [])];
  using project = await recorded(FILES, "lean", { rules });
  const bytes = Deno.readFileSync(project.path(TRACE));
  const causes = async (args = []) => {
    const { mode, causes } = await planOf(project, args);
    return [mode, ...causes.map(({ kind, path, detail }) => `${kind} ${path ?? detail}`)];
  };

  await t.step("leaves nothing to commit", async () => {
    assertEquals(await project.git("status", "--porcelain"), "");
  });

  await t.step("is sealed in the plan, which says when nothing has changed", async () => {
    const { mode, reasons, test_ids, trace } = await planOf(project);
    assertEquals([mode, reasons, test_ids], ["CAUSAL", ["nothing_changed"], []]);
    assertEquals(trace.trace_hash, JSON.parse(project.read(TRACE).split("\n")[0]).trace_hash);
  });

  await t.step("gives the same plan in a depth-1 clone in another folder", async () => {
    await project.git("commit", "-q", "--allow-empty", "-m", "Later");
    using clone = new Project();
    await clone.git("clone", "-q", "--depth", "1", `file://${project.root}`, ".");
    clone.write({ [TRACE]: bytes });
    clone.edit(...HEAVY);
    assertEquals(await planOf(clone), await whileEdited(project, [HEAVY], () => planOf(project)));
    assertEquals([...(await runChanged(clone)).outcomes], [
      ["tests/test_shop.py::test_heavy", "failed"],
    ]);
  });

  await t.step("takes a declared path that equals its recording to all its users", async () => {
    const plan = await planOf(project, ["--changed-path", "shop/ship.py"]);
    for (const name of ["test_heavy", "test_light"]) assert(namesIn(plan).includes(name));
  });

  await t.step("follows a file with no extension, and a test that is not Python", async () => {
    assertEquals(await reachOf(project, "tests/rates", "7", "8"), ["test_rates"]);
    assertEquals(await reachOf(project, "tests/sums.check", "2", "3"), ["sum"]);
  });

  await t.step("gives FULL for a file that does not parse or that nothing used", async () => {
    assertEquals(await whileEdited(project, [["shop/ship.py", "):", ":"]], causes), [
      "FULL",
      "unparsable_path shop/ship.py",
    ]);
    assertEquals(await whileEdited(project, [["notes.txt", "this", "it"]], causes), [
      "FULL",
      "unused_path notes.txt",
    ]);
  });

  await t.step("gives FULL when it is missing, cut short or altered", async () => {
    const altered = bytes.with(-20, bytes.at(-20) ^ 1);
    for (const damaged of [bytes.slice(0, -9), altered, new Uint8Array()]) {
      project.write({ "../other.trace": damaged });
      assertEquals(await causes(["--trace", "../other.trace"]), [
        "FULL",
        "unusable_trace it is damaged, or is not a trace",
      ]);
    }
    const { mode, reasons } = await planOf(project, ["--trace", "../none.trace"]);
    assertEquals([mode, reasons], ["FULL", ["no_trace"]]);
  });

  await t.step("is not written over another file, or to a stream", async () => {
    for (const target of ["notes.txt", "-"]) {
      const { stderr } = await call(project, ["record", "--trace", target], 2);
      assertStringIncludes(stderr, "Name another file with --trace");
    }
    assertEquals(project.read("notes.txt"), FILES["notes.txt"]);
  });

  await t.step("still finds a break when the next commit edits only the docs", async () => {
    project.edit(...HEAVY);
    await project.commit();
    project.edit("README.md", "A", "The");
    await project.commit();
    const { code, ran } = await runChanged(project, ["--since", "HEAD~1"]);
    assertEquals([code, ran], [1, ["tests/test_shop.py::test_heavy"]]);
  });

  await t.step("is intact after a recording is killed halfway", async () => {
    const kill = "os.kill(int(pathlib.Path('../pid').read_text()), 9)";
    project.edit("tests/test_shop.py", "assert motto()", kill);
    const child = project.spawn(Deno.execPath(), cliArguments(["record"]), {
      env: { TMPDIR: project.folder },
    });
    project.write({ "../pid": `${child.pid}` });
    assertEquals((await child.output()).signal, "SIGKILL");
    assertEquals(Deno.readFileSync(project.path(TRACE)), bytes);
  });
});

Deno.test("a trace holds no source text, secret or path of the machine", async () => {
  using project = new Project({
    ...FILES,
    "tests/conftest.py": 'def pytest_addoption(parser): parser.addoption("--key")\n',
    "tests/test_key.py": `import os, pytest
@pytest.mark.parametrize("key", [os.environ["SHOP_TOKEN"]])
def test_key(key): assert open("key.local").read() == key
`,
    "key.local": SECRET,
  });
  project.env.SHOP_TOKEN = SECRET;
  project.writePolicy({ rules: [TRACE_RULE], runner: { trace_variables: ["SHOP_TOKEN"] } });
  await project.commit();
  const passed = ["--", `--key=${SECRET}`];
  await call(project, ["record", ...passed]);
  const bytes = Deno.readFileSync(project.path(TRACE));
  const body = new Blob([bytes.subarray(bytes.indexOf(10) + 1)]).stream();
  const text = await new Response(body.pipeThrough(new DecompressionStream("gzip"))).text();
  assertStringIncludes(text, "test_heavy");
  for (const each of [SECRET, "a sentence", "return 30", project.folder]) {
    assert(!text.includes(each), each);
  }
  const { code, ran } = await runChanged(project, passed);
  assertEquals([code, ran.map((id) => id.split("[")[0])], [0, ["tests/test_key.py::test_key"]]);
});

Deno.test("new, failed, skipped and unfollowed tests always run", async () => {
  using project = await recorded({
    ...BASE,
    "tests/test_all.py": `import subprocess, sys, pytest
seen = []
def test_plain(): pass
def test_fails(): assert False
def test_skips(): pytest.skip()
def test_shell(): subprocess.run(["sh", "-c", ":"], check=True)
def test_first(): seen.append(1)
def test_second(): assert seen
`,
  });
  project.write({ "tests/test_new.py": "def test_new(): pass\n" });
  const { ran } = await runChanged(project);
  assertEquals(ran.map((id) => id.split("::test_")[1]).sort(), [
    "fails",
    "new",
    "second",
    "shell",
    "skips",
  ]);
});

Deno.test("tests that a stopped recording did not reach always run", async () => {
  using project = new Project({
    ...BASE,
    "tests/test_all.py": `def test_plain(): pass
def test_fails(): assert False
def test_later(): open("../ran", "w").close()
`,
  });
  project.writePolicy({ rules: [TRACE_RULE] });
  await project.commit();
  await call(project, ["test", "--", "-x"], 1);
  assert(![...Deno.readDirSync(project.folder)].some(({ name }) => name === "ran"));
  assertEquals(namesIn(await planOf(project)), ["test_fails", "test_later"]);
});
