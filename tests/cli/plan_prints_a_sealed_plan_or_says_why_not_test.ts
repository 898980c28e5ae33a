import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { parsePlan } from "../../mod.ts";
import { Project, rule } from "../support/project.ts";

const POLICY = ".tevprober/repository.json";
const RULES = [
  rule("src", ["src/"], ["tests/test_a.py"]),
  rule("meta", [".tevprober/", "config/"], []),
];

function shop() {
  const project = new Project({ "src/a.py": "A = 1\n", "tools/gen.py": "" });
  project.writePolicy({ rules: RULES });
  return project;
}

Deno.test("plan prints the same sealed bytes from any folder, with only read permission", async () => {
  using project = shop();
  const args = ["plan", "--changed-path", "src/a.py"];
  const { code, stdout, stderr } = await project.cli(args, { permissions: ["--allow-read"] });
  assertEquals(code, 0, stderr);
  assertEquals((await parsePlan(stdout)).test_ids, ["tests/test_a.py"]);
  assertEquals((await project.cli(args, { cwd: "tools" })).stdout, stdout);
});

Deno.test("as ids, FULL prints nothing and exits 4, and HOLD exits 3", async () => {
  using project = shop();
  const ids = (path) => project.cli(["plan", "--format", "ids", "--changed-path", path]);
  const [causal, full, hold] = await Promise.all(
    ["src/a.py", "tools/gen.py", project.folder].map(ids),
  );
  assertEquals(
    [causal, full, hold].map(({ code, stdout }) => [code, stdout]),
    [[0, "tests/test_a.py\n"], [4, ""], [3, ""]],
  );
  assertStringIncludes(full.stderr, 'No rule covers "tools/gen.py"');
});

Deno.test("a change that removes a rule and edits the file that it covered gives FULL", async () => {
  using project = shop();
  await project.commit();
  project.writePolicy({ rules: [rule("all", ["**"], [])] });
  project.write({ "src/a.py": "A = 2\n" });
  const plan = JSON.parse((await project.cli(["plan", "--since", "HEAD"])).stdout);
  assertEquals([plan.mode, plan.reasons], ["FULL", [`policy_changed:${POLICY}`]]);
  assertMatch(plan.tree.tree_hash, /^[0-9a-f]{64}$/);
});

Deno.test("a change to the file that the policy links to gives FULL", async () => {
  using project = shop();
  project.write({ "config/policy.json": project.read(POLICY) });
  Deno.removeSync(project.path(POLICY));
  Deno.symlinkSync("../config/policy.json", project.path(POLICY));
  const { stdout } = await project.cli(["plan", "--changed-path", "config/policy.json"]);
  assertEquals(JSON.parse(stdout).reasons, ["policy_changed:config/policy.json"]);
});

Deno.test("main compared with main is a HOLD that names the commits", async () => {
  using project = shop();
  await project.commit();
  const { code, stderr } = await project.cli(["plan", "--since", "main"]);
  assertEquals(code, 3);
  assertStringIncludes(stderr, await project.git("rev-parse", "HEAD"));
});

Deno.test("a faulty policy exits 2 and leaves the earlier output alone", async () => {
  using project = shop();
  project.write({ "out.json": "earlier" });
  project.edit(POLICY, '"metadata"', '"metdata"');
  const { code, stderr } = await project.cli([
    "plan",
    "--changed-path",
    "a",
    "--output",
    "out.json",
  ]);
  assertEquals([code, project.read("out.json")], [2, "earlier"]);
  assertMatch(
    stderr,
    /repository.json": line \d+, metdata: Unknown key\s+hint: Did you mean "metadata"/,
  );
});

Deno.test("a plan is never written over the policy", async () => {
  using project = shop();
  const policy = project.read(POLICY);
  const { code } = await project.cli(["plan", "--changed-path", "a", "--output", POLICY]);
  assertEquals([code, project.read(POLICY)], [2, policy]);
});

Deno.test("in Markdown and on the terminal, a path stays text", async () => {
  using project = shop();
  const path = "<img src=x>\n# [a](b)\x1b[2J";
  const { stdout, stderr } = await project.cli([
    "plan",
    "--format",
    "markdown",
    "--changed-path",
    path,
  ]);
  assertStringIncludes(stdout, "- `<img src=x>\\n# [a](b)\\u001b[2J`");
  assertStringIncludes(stdout, 'covers "\\<img');
  assert(!(stdout + stderr).includes("\x1b"));
});
