import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { uncoveredFiles } from "../../lib/policy/findings.ts";
import { parsePolicy } from "../../mod.ts";
import { cliArguments, Project, rule } from "../support/project.ts";

const POLICY = ".tevprober/repository.json";
const FILES = {
  "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src"]\n',
  "uv.lock": "",
  "README.md": "",
  "[odd] {name}.txt": "",
  "src/shop.py": "PRICE = 1\n",
  "tests/test_shop.py": "import shop\n\ndef test_price():\n    assert shop.PRICE == 1\n",
};

Deno.test("the policy that init writes has no findings, and catches a breaking edit", async () => {
  using project = new Project({ ...FILES, ".gitignore": "__pycache__\n" });
  await project.commit();
  assertEquals((await project.cli(["init"])).code, 0);
  assertEquals(project.readJson(POLICY).authority_patterns, ["*.lock", "pyproject.toml"]);
  const check = await project.cli(["check"]);
  assertEquals(check.code, 0, check.stderr);
  await project.commit();
  const first = await project.cli(["test"]);
  assertEquals(first.code, 0, first.stderr);
  project.write({ "src/shop.py": "PRICE = 22\n" });
  const { code, stderr } = await project.cli(["test"]);
  assertEquals(code, 1, stderr);
  assertMatch(stderr, /CAUSAL[^]*test_price/);
});

Deno.test("init never overwrites, even a policy that is broken", async () => {
  using project = new Project({ [POLICY]: "{ mine" });
  assertEquals((await project.cli(["init"])).code, 3);
  assertEquals(project.read(POLICY), "{ mine");
});

Deno.test("check names dead globs, uncovered files, stale ids and what fails to collect", async () => {
  using project = new Project({ ...FILES, "tests/test_broken.py": "import absent\n" });
  const ids = [
    "tests/test_shop.py::test_price",
    "tests/test_shop.py::test_gone",
    "gone.py",
    "tests/test_broken.py",
  ];
  project.writePolicy({
    authority_patterns: ["*.{toml,lock,txt}", "tests/", "../shared/"],
    rules: [rule("shop", ["src"], ids)],
  });
  const { code, stderr } = await project.cli(["check"]);
  assertEquals(code, 1, stderr);
  for (
    const finding of [
      'no file (1)\n  "src" in the rule "shop"; a folder is written "src/"',
      'covers (2)\n  "README.md"\n  "src/shop.py"',
      'no test (2)\n  "gone.py" in the rule "shop"\n  "tests/test_shop.py::test_gone" in the rule "shop"',
      'collect (1)\n  "tests/test_broken.py"',
    ]
  ) assertStringIncludes(stderr, finding);
});

Deno.test("a rule that names a deleted test file gives MISMATCH naming the rule, and the rest run", async () => {
  using project = new Project(FILES);
  project.writePolicy({
    rules: [rule("pricing", ["src/"], ["tests/test_gone.py", "tests/test_shop.py"])],
  });
  const { code } = await project.cli([
    "test",
    "--changed-path",
    "src/shop.py",
    "--report",
    "r.json",
  ]);
  const { status, tests, problems } = project.readJson("r.json");
  assertEquals([code, status, tests.map(({ outcome }) => outcome)], [5, "MISMATCH", ["passed"]]);
  assertStringIncludes(JSON.stringify(problems), "pricing");
});

Deno.test("in a subfolder, init accounts for the files above, and a hint's rule works as given", async () => {
  using project = new Project({
    "README.md": "",
    "uv.lock": "",
    "data/price.txt": "1",
    "web/app.js": "",
    "api/[draft].txt": "",
    "api/test_api.py":
      'def test_price(): open("../data/price.txt").close()\ndef test_other(): pass\n',
  });
  await project.commit();
  const cli = (...args) => project.cli(args, { cwd: "api" });
  await cli("init");
  const file = `api/${POLICY}`;
  const policy = project.readJson(file);
  assertEquals(policy.authority_patterns, ["../*.lock"]);
  assertEquals((await cli("test")).code, 0);
  project.write({ "README.md": "new", "data/price.txt": "2" });
  assertEquals((await cli("plan", "--format", "ids")).stdout, "test_api.py::test_price\n");
  project.write({ "api/test_new.py": "" });
  assertMatch(
    (await cli("plan")).stderr,
    /for it: 1 test\n[^]*new tests run too, in "test_new.py"/,
  );

  project.write({ "web/app.js": "new", "api/[draft].txt": "new" });
  const { stderr } = await cli("plan");
  const suggested = JSON.parse(/^ {2}(\{.*)/m.exec(stderr)[1]);
  assertEquals(suggested.include, ["../web/", "[[]draft].txt"]);
  const amended = await parsePolicy(JSON.stringify({ ...policy, rules: [suggested] }));
  assertEquals(uncoveredFiles(amended, ["../web/app.js", "[draft].txt", "d.txt"]), ["d.txt"]);
});

Deno.test("the report that a terminal gets by default is no change, even if it was committed", async () => {
  using project = new Project({ "probe-report.json": "old", "README.md": "" });
  project.writePolicy({ rules: [rule("docs", ["README.md"], [])] });
  await project.commit();
  project.write({ "probe-report.json": "newer", "README.md": "new" });
  const onTerminal = ["-c", "import pty, sys; pty.spawn(sys.argv[1:])", Deno.execPath()];
  await project.exec("python", [...onTerminal, ...cliArguments(["test"])]);
  assertEquals(project.readJson("probe-report.json").mode, "CAUSAL");
});
