import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { runChanged } from "../support/cases.ts";
import { Project } from "../support/project.ts";
import { call, whileEdited } from "./support.ts";

Deno.test("after `init`", async (t) => {
  using project = new Project({
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
    "README.md": "A shop\n",
    "docs/prices.md": "30\n",
    "shop.py": `RATE = 2
TABLE = {"a": RATE * 2}
def cost(kg):
    if kg > 10:
        return 30
    return 5
`,
    "tests/test_shop.py": `import time, pytest, shop
@pytest.fixture(scope="module")
def table(): return shop.TABLE["a"]
def test_table(table): assert table == 4
def test_light(): assert shop.cost(1) == 5
def test_heavy(): time.sleep(0.55); assert shop.cost(20) >= 30
def test_docs(): assert open("docs/prices.md").read() == "30\\n"
`,
  });
  project.env.PYTHONDONTWRITEBYTECODE = "1";
  await project.commit();
  await call(project, ["init"]);
  const after = (edit, args) => whileEdited(project, [edit], () => call(project, args));

  await t.step("the first `test` gives the suite's verdict and records", async () => {
    const { code, ran, stderr } = await runChanged(project);
    assertEquals([code, ran.length], [0, 4]);
    assertMatch(stderr, /There is no trace yet[^]*4 passed[^]*Recorded 4 tests/);
  });

  await t.step("an edit to the README shows no session, and says what that saved", async () => {
    await project.commit();
    const { stderr } = await after(["README.md", "A", "The"], ["test"]);
    assert(!stderr.includes("test session starts"), stderr);
    assertMatch(stderr, /Spared 4 of 4 tests, which saved about \d/);
  });

  await t.step("a page of the docs that a test reads selects that test", async () => {
    const edit = ["docs/prices.md", "30", "31"];
    const { code, ran, stderr } = await whileEdited(project, [edit], () => runChanged(project));
    assertEquals([code, ran], [1, ["tests/test_shop.py::test_docs"]]);
    assertStringIncludes(stderr, "= FAILURES =");
  });

  await t.step("`test` says when recording again would pay", async () => {
    const { stderr } = await after(["shop.py", "30", "31"], ["test"]);
    assertMatch(
      stderr,
      /Spared [23] of 4 tests.*\n.*until `tevprober record`.* pays off after \d+ run/,
    );
  });

  await t.step("`explain` leads from a line to a test, and says why another is out", async () => {
    const explain = async (name) =>
      (await after(["shop.py", "= 2", "= 3"], ["explain", `tests/test_shop.py::${name}`])).stderr;
    assertMatch(
      await explain("test_table"),
      /is in\n {2}shop.py:1 changed.*\n.* at shop.py:2.*\n.*a fixture.*\n {2}reaches the test/,
    );
    assertMatch(await explain("test_light"), /is out\n {2}It uses "shop.py", but ran none/);
  });

  await t.step("`explain` names the change that widened a plan", async () => {
    const { stderr } = await after(["pyproject.toml", '"."', '".", "src"'], ["explain"]);
    assertMatch(stderr, /^FULL.*\n {2}"pyproject.toml" matches the authority pattern/);
  });
});

Deno.test("without git, a suite is recorded only once it holds a test", async () => {
  using project = new Project({ "test_shop.py": "" });
  await call(project, ["init"]);
  assertStringIncludes(
    (await call(project, ["test"], 5)).stderr,
    "Cannot record: the suite holds no",
  );
  project.write({ "test_shop.py": "def test_open(): pass\n" });
  assertEquals((await runChanged(project)).report.mode, "FULL");
  const { report, ran } = await runChanged(project);
  assertEquals([report.mode, ran], ["CAUSAL", []]);
});
