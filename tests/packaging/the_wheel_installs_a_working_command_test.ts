import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { join } from "@std/path/join";
import { parse as parseToml } from "@std/toml";
import { VERSION } from "../../lib/version.ts";
import { doMainJob } from "../../scripts/packaging/trial.ts";
import { environmentBin, lacks, Project, rule } from "../support/project.ts";
import { copySource, SHOP, sourceText, succeeded } from "./support.ts";

const ignore = lacks("packaging", "pre-commit");
const PYTHON = join(environmentBin("packaging"), "python");
const env = { PIP_NO_INDEX: "1", PIP_FIND_LINKS: join(environmentBin("packaging"), "../wheels") };

const DESCRIBE_WHEEL = `
import importlib.metadata, json, sys, zipfile
[wheel] = importlib.metadata.distributions(path=[sys.argv[1]])
archive = zipfile.ZipFile(sys.argv[1])
print(json.dumps({
    "version": wheel.version,
    "requires": wheel.requires,
    "entry_points": [[each.group, each.name] for each in wheel.entry_points],
    "licenses": {name: wheel.read_text("licenses/" + name) for name in wheel.metadata.get_all("License-File")},
    "files": [name for name in archive.namelist() if name.startswith("tevprober/")],
}))`;

async function pip(project: Project, python: string, ...args: string[]) {
  const words = ["-m", "pip", "--python", python, ...args];
  succeeded(await project.exec(join(environmentBin("dev"), "python"), words, { env }));
}

/** Installs into a new environment inside `user`, and gives the path of the command. */
async function install(user: Project, source: string): Promise<string> {
  succeeded(await user.exec(PYTHON, ["-m", "venv", "--without-pip", "venv"]));
  await pip(user, user.path("venv/bin/python"), "install", source);
  return user.path("venv/bin/tevprober");
}

Deno.test({ name: "a wheel from a clean copy does the main job elsewhere", ignore }, async () => {
  // A Python project's folder may well hold settings for JavaScript.
  using user = new Project({ "package.json": '{"type":"commonjs"}', "deno.json": "{ broken" });
  {
    using source = new Project();
    await copySource(source);
    await pip(source, PYTHON, "wheel", "--no-deps", "--wheel-dir", user.root, ".");
    assertEquals(await source.git("status", "--porcelain"), "");
  }
  const version = VERSION.replace("-rc.", "rc");
  const wheel = user.path(`tevprober-${version}-py3-none-any.whl`);
  const { files, ...facts } = JSON.parse(
    succeeded(await user.exec(PYTHON, ["-c", DESCRIBE_WHEEL, wheel])),
  );
  assertEquals(facts, {
    version: VERSION,
    requires: ["deno<3,>=2.9.10"],
    entry_points: [["console_scripts", "tevprober"]],
    licenses: { LICENSE: sourceText("LICENSE"), NOTICE: sourceText("NOTICE") },
  });
  assert(files.includes("tevprober/bundle/entry.js"));
  assertEquals(files.filter((file) => !file.endsWith(".js")).sort(), [
    "tevprober/__init__.py",
    "tevprober/__main__.py",
    "tevprober/bundle/THIRD_PARTY_LICENSES",
  ]);
  assert(Deno.statSync(wheel).size < 2 ** 20);

  const command = await install(user, wheel);
  const { DENO_DIR: _, ...withoutCache } = user.env;
  await doMainJob([command], user.path("shop"), withoutCache);
  succeeded(await user.exec(command, ["conformance"]));
});

Deno.test({ name: "pip installs from a git URL", ignore }, async () => {
  using source = new Project();
  using user = new Project();
  await copySource(source);
  const command = await install(user, `git+file://${source.root}`);
  const said = JSON.parse(succeeded(await user.exec(command, ["version", "--format=json"])));
  assertEquals([said.version, said.runtime.deno], [VERSION, Deno.version.deno]);
});

Deno.test({ name: "the pre-commit hook stops a commit that breaks a test", ignore }, async () => {
  using source = new Project();
  await copySource(source);
  const hooks = [{ id: "tevprober-test" }, { id: "tevprober-check" }];
  const repos = [{ repo: source.root, rev: await source.git("rev-parse", "HEAD"), hooks }];
  using user = new Project({ ...SHOP, ".pre-commit-config.yaml": JSON.stringify({ repos }) });
  user.writePolicy({
    authority_patterns: [".*", "pytest.ini", "tests/"],
    rules: [rule("tax", ["tax.py"], ["tests/test_tax.py"])],
  });
  await user.commit();
  succeeded(await user.exec(join(environmentBin("packaging"), "pre-commit"), ["install"], { env }));
  const commit = () => user.exec("git", ["commit", "--all", "--message=Tax"], { env });

  user.edit("tax.py", "// 5", "// 50");
  const refused = await commit();
  assertEquals(refused.code, 1, refused.stderr);
  assertStringIncludes(refused.stderr, "tests/test_tax.py::test_tax");
  user.edit("tax.py", "// 50", "* 2 // 10");
  succeeded(await commit());
  assertEquals(user.readJson("probe-report.json").tests.map(({ test_id }) => test_id), [
    "tests/test_tax.py::test_tax",
  ]);
});

Deno.test("the wheel is built with the pinned tools, and asks for no older Deno", () => {
  const { "build-system": { requires }, project } = parseToml(sourceText("pyproject.toml"));
  const pins = sourceText("scripts/requirements/wheel.txt").split("\n");
  assertEquals(requires.filter((pin) => !pins.includes(pin)), []);
  assert(requires.includes(`deno==${Deno.version.deno}`));
  assertEquals(project.dependencies, [`deno>=${Deno.version.deno},<3`]);
});
