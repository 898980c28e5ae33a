import { assertEquals } from "@std/assert";
import { readTrace } from "../../lib/cli/trace_file.ts";
import { recorded } from "../support/cases.ts";
import { lacks } from "../support/project.ts";
import { BASE, call, FOLLOWS_ONLY_FUNCTIONS, namesIn, planOf, reachOf } from "./support.ts";

const FILES = {
  ...BASE,
  "shop/parts.py": `def old(): return 101
def new(): return 102
def seed(): return 103
def grown(): return 104
def slow(): return 105
def faster(): return 106
`,
  "shop/values.py": `import functools
from shop import parts
def build(): return parts.seed()
LIMIT = build()
@functools.cache
def rate(): return parts.slow()
`,
  "shop/ship.py": "def cost(kg):\n    if kg > 10:\n        return 30\n    return 5\n",
  "settings.local": "on",
  "tests/conftest.py": `import pytest
from shop import parts
@pytest.fixture(scope="session")
def stock(): return parts.old()
`,
  "tests/test_a.py": `from shop import values
def test_stock(stock): assert stock
def test_limit(): assert values.LIMIT
def test_rate(): assert values.rate()
def test_local(): assert open("settings.local").read()
`,
  "tests/test_b.py": `from shop import values
def test_stock_too(stock): assert stock
def test_rate_too(): assert values.rate() > 0
`,
  "tests/test_ship.py": `from shop.ship import cost
def test_light(): assert cost(1) == 5
def test_heavy(): assert cost(20) > 5
`,
};

Deno.test("recording again", { ignore: FOLLOWS_ONLY_FUNCTIONS }, async (t) => {
  using project = await recorded(FILES);
  project.env.PYTHONDONTWRITEBYTECODE = "1";
  const recordAgain = async (code = 0) =>
    JSON.parse((await call(project, ["record"], code)).stdout).tests
      .map(({ test_id }) => test_id.split("::")[1]).sort();
  const usersOf = (number) => reachOf(project, "shop/parts.py", `${number}`, "0");

  await t.step("runs only what the changes reach, and follows the new statements", async () => {
    project.edit("shop/ship.py", "return 30", "extra = 25\n        return 5 + extra");
    assertEquals(await recordAgain(), ["test_heavy"]);
    assertEquals(namesIn(await planOf(project)), []);
    assertEquals(await reachOf(project, "shop/ship.py", "25", "0"), ["test_heavy"]);
    assertEquals(await reachOf(project, "shop/ship.py", "return 5\n", "return 6\n"), [
      "test_light",
    ]);
  });

  await t.step("keeps what the other users of a cache or a fixture depend on", async () => {
    project.edit("tests/test_b.py", "> 0", "> 1");
    project.edit("tests/test_b.py", "assert stock", "assert stock > 1");
    assertEquals(await recordAgain(), ["test_rate_too", "test_stock_too"]);
    assertEquals(await usersOf(105), ["test_rate", "test_rate_too"]);
    assertEquals(await usersOf(101), ["test_stock", "test_stock_too"]);
    assertEquals(await usersOf(103), ["test_limit"]);
  });

  await t.step("forgets what a fixture, a value, a cache or a test no longer uses", async () => {
    project.edit("shop/parts.py", "return 101", "return new()");
    project.edit("shop/values.py", "parts.seed()", "parts.grown()");
    project.edit("shop/values.py", "parts.slow()", "parts.faster()");
    project.edit("tests/test_a.py", 'open("settings.local").read()', "True");
    await recordAgain();
    assertEquals(await usersOf(102), ["test_stock", "test_stock_too"]);
    assertEquals(await usersOf(104), ["test_limit"]);
    assertEquals(await usersOf(106), ["test_rate", "test_rate_too"]);
    assertEquals([await usersOf(103), await usersOf(105)], [[], []]);
    assertEquals(await reachOf(project, "settings.local", "on", "off"), []);
    project.edit("shop/parts.py", "return new()", "return 101");
    await recordAgain();
    assertEquals(await usersOf(102), []);
  });

  await t.step("follows tests and modules that are added, renamed and removed", async () => {
    Deno.renameSync(project.path("shop/ship.py"), project.path("shop/post.py"));
    Deno.renameSync(project.path("tests/test_ship.py"), project.path("tests/test_post.py"));
    project.edit("tests/test_post.py", "shop.ship", "shop.post");
    project.edit("tests/test_b.py", "test_rate_too", "test_rate_again");
    project.edit("tests/test_a.py", "def test_local(): assert True\n", "");
    project.write({ "tests/test_c.py": "def test_late(stock): assert stock\n" });
    await recordAgain();
    assertEquals(await reachOf(project, "shop/post.py", "25", "0"), ["test_heavy"]);
    assertEquals(await usersOf(106), ["test_rate", "test_rate_again"]);
    assertEquals(await usersOf(101), ["test_late", "test_stock", "test_stock_too"]);
  });

  await t.step("survives a recording in which an import was broken", async () => {
    project.edit("shop/values.py", "LIMIT = build()", "LIMIT = missing()");
    await recordAgain(1);
    project.edit("shop/values.py", "missing()", "build()");
    await recordAgain();
    assertEquals(await usersOf(104), ["test_limit"]);
    assertEquals(await usersOf(106), ["test_rate", "test_rate_again"]);
  });

  await t.step("ends with the tests of a whole recording, none of which always runs", async () => {
    await call(project, ["record", "--trace", ".tevprober/whole.trace"]);
    const [{ index }, whole] = await Promise.all(
      ["default", "whole"].map((name) => readTrace(project.path(`.tevprober/${name}.trace`))),
    );
    for (const part of ["tests", "always", "modules", "collected", "uncollected", "tree"]) {
      assertEquals(index[part], whole.index[part], part);
    }
  });
});

for (const environment of ["lean", "pytest8"]) {
  Deno.test(
    `a module that has fallen out of use counts as one that is not imported, in ${environment}`,
    { ignore: lacks(environment) },
    async () => {
      using project = await recorded({
        ...BASE,
        "shop/formats.py": "KNOWN = {}\n",
        "shop/csv.py": 'from shop.formats import KNOWN\nKNOWN["csv"] = 1\n',
        "shop/xml.py": 'from shop.formats import KNOWN\nKNOWN["xml"] = 1\n',
        "shop/start.py": `import importlib
CSV = True
if CSV:
    import shop.csv
NAMES = ["shop.xml"]
for name in NAMES:
    importlib.import_module(name)
`,
        "tests/conftest.py": "import shop.start\n",
        "tests/test_other.py": "def test_other(): pass\n",
        "tests/test_known.py": `from shop.formats import KNOWN
def test_known(): assert len(KNOWN) != 1
`,
      }, environment);
      project.env.PYTHONDONTWRITEBYTECODE = "1";
      project.edit("shop/start.py", "True", "False");
      project.edit("shop/start.py", '["shop.xml"]', "[]");
      await call(project, ["record"]);
      assertEquals(await reachOf(project, "shop/start.py", "False", "True"), ["test_known"]);
      assertEquals(await reachOf(project, "shop/start.py", "[]", '["shop.xml"]'), ["test_known"]);
    },
  );
}
