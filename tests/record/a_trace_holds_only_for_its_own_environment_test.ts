import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { runChanged, TRACE_RULE } from "../support/cases.ts";
import { environmentBin, lacks, Project } from "../support/project.ts";
import {
  BASE,
  call,
  distribution,
  FOLLOWS_ONLY_FUNCTIONS,
  install,
  reachOf,
  whileEdited,
} from "./support.ts";

const SHIP = "def cost(kg):\n    if kg > 10:\n        return 30\n    return 5\n";
const TESTS = `from shop.ship import cost
def test_light(): assert cost(1) == 5
def test_heavy(): assert cost(20) == 30
`;

Deno.test(
  "a run compares its environment with the trace's",
  { ignore: FOLLOWS_ONLY_FUNCTIONS },
  async (t) => {
    using project = new Project({
      ...BASE,
      "shop/ship.py": `${SHIP}def unused():\n    return 1\n`,
      "tests/test_ship.py":
        `import rates\ntry:\n    import turbo\nexcept ImportError:\n    pass\n${TESTS}`,
    });
    install(project, { "rates.py": "", ...distribution("rates", "1.0") });
    project.writePolicy({ rules: [TRACE_RULE], runner: { trace_variables: ["REGION"] } });
    await project.commit();
    await call(project, ["record"]);
    await call(project, ["plan", "--output", "probe-plan.json"]);
    const run = (args = [], code = 5, env = {}) =>
      call(project, ["run", "--plan", "probe-plan.json", ...args], code, { env });
    const refuses = (what, words, args = [], env = {}, ignore = false) =>
      t.step({
        name: `and names ${what}, even with no test selected`,
        ignore,
        fn: async () => assertStringIncludes((await run(args, 5, env)).stderr, words),
      });
    const remove = (path) =>
      Deno.removeSync(project.path(`../site-packages/${path}`), { recursive: true });
    const python = `${environmentBin("lean")}/python`;

    await t.step("and names other arguments", async () => {
      const { report, stderr } = await runChanged(project, ["--", "-W", "error"]);
      assertEquals(report.mode, "FULL");
      assertStringIncludes(stderr, 'arguments was empty when recorded, and is "-W", "error"');
    });
    await refuses("a variable of the policy's", 'variable "REGION"', [], { REGION: "north" });
    await refuses("Python's options", "-X dev", ["--pytest", `${python} -X dev -m pytest`]);
    const older = ["--pytest", `${environmentBin("pytest8")}/pytest`];
    await refuses("another Python", "and is cpython 3.11", older, {}, lacks("pytest8"));

    install(project, { "turbo.py": "" });
    await refuses("an import that no longer fails", '"turbo" can now be imported');
    remove("turbo.py");

    install(project, {
      "extra.py": "",
      ...distribution("extra", "1.0"),
    });
    await t.step("and passes with an unrelated package, variable or display flag", async () => {
      const env = { OTHER: "1" };
      const { code, ran } = await runChanged(project, ["--", "-q", "--tb", "short"], { env });
      assertEquals([code, ran], [0, []]);
    });
    install(project, { "extra-1.0.dist-info/entry_points.txt": "[pytest11]\nextra = extra\n" });
    await refuses("a new plugin", 'plugins was empty when recorded, and is "extra"');
    remove("extra-1.0.dist-info");

    await t.step("and compiles what changed, because some errors parse", async () => {
      const edit = ["shop/ship.py", "return 1", "nonlocal nothing"];
      const { code, stderr } = await whileEdited(project, [edit], () => runChanged(project));
      assertEquals(code, 1, stderr);
      assertStringIncludes(stderr, '"shop/ship.py" does not compile');
    });

    remove("rates-1.0.dist-info");
    install(project, distribution("rates", "2.0"));
    await refuses("a package's version", '"rates" was 1.0 when recorded, and is 2.0');

    await t.step("and `test` then runs everything, in the one session that it shows", async () => {
      const { code, report, ran, stderr } = await runChanged(project);
      assertEquals([code, report.mode, ran.length], [0, "FULL", 2]);
      assertEquals(stderr.match(/test session starts/g).length, 1, stderr);
    });

    await t.step("and a trace of that environment lives beside the first", async () => {
      const other = ["--trace", ".tevprober/other.trace"];
      Deno.copyFileSync(project.path(".tevprober/default.trace"), project.path(other[1]));
      await call(project, ["record", ...other]);
      const { report, ran } = await runChanged(project, other);
      assertEquals([report.mode, ran], ["CAUSAL", []]);
      assertEquals(await reachOf(project, "shop/ship.py", "30", "31"), ["test_heavy"]);
    });
  },
);

Deno.test("an installed copy of the project", { ignore: FOLLOWS_ONLY_FUNCTIONS }, async (t) => {
  using project = new Project({
    ".gitignore": BASE[".gitignore"],
    "src/shop/__init__.py": "",
    "src/shop/ship.py": SHIP,
    "src/shop/zones.txt": "north",
    "tests/test_ship.py": `${TESTS}
def test_zones():
    from importlib.resources import files
    assert (files("shop") / "zones.txt").read_text() == "north"
`,
  });
  project.env.PYTHONDONTWRITEBYTECODE = "1";
  const reinstall = () => {
    for (const name of ["__init__.py", "ship.py", "zones.txt"]) {
      install(project, { [`shop/${name}`]: project.read(`src/shop/${name}`) });
    }
  };
  reinstall();
  install(project, distribution("shop", "1.0"));
  project.writePolicy({ rules: [TRACE_RULE] });
  await project.commit();
  await call(project, ["record"]);

  await t.step("is refused once it differs from its source", async () => {
    for (const edit of [["src/shop/ship.py", "30", "31"], ["src/shop/zones.txt", "nor", "sou"]]) {
      await whileEdited(project, [edit], async () => {
        const { stderr } = await call(project, ["test"], 2);
        assertStringIncludes(stderr, `an installed copy of "${edit[0]}"`);
      });
    }
    await whileEdited(project, [["src/shop/ship.py", "30", "31"]], async () => {
      const { code, stderr } = await project.cli(["record", "--full"]);
      assert(code > 1 && !stderr.includes("Recorded"), stderr);
      assertStringIncludes(stderr, "an installed copy of the project that differs");
    });
  });

  await t.step("is traced as its source, whatever its version has become", async () => {
    project.edit("src/shop/ship.py", "30", "31");
    project.edit("src/shop/zones.txt", "nor", "sou");
    reinstall();
    Deno.removeSync(project.path("../site-packages/shop-1.0.dist-info"), { recursive: true });
    install(project, distribution("shop", "1.1"));
    assertEquals([...(await runChanged(project)).outcomes], [
      ["tests/test_ship.py::test_heavy", "failed"],
      ["tests/test_ship.py::test_zones", "failed"],
    ]);
  });
});
