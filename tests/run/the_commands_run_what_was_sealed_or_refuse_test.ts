import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { verifySeal } from "../../lib/document/seal.ts";
import { cliArguments, environmentBin, Project, rule } from "../support/project.ts";
import { assertStatus, outcomesOf, PASSING, reportOf, testArguments } from "./support.ts";

const PLAN = ["plan", "--output", "probe-plan.json"];
const RUN = ["run", "--plan", "probe-plan.json"];
const MARKS = "def test_a(): open('ran', 'w').close()\n";

function hasRun(project: Project) {
  return [...Deno.readDirSync(project.root)].some(({ name }) => name === "ran");
}

Deno.test("a rule that names a deleted file is a MISMATCH naming it, and the rest run", async () => {
  using project = new Project({ "test_a.py": PASSING, "test_gone.py": PASSING });
  project.writePolicy({ rules: [rule("billing", ["**"], ["test_a.py", "test_gone.py"])] });
  await project.commit();
  Deno.removeSync(project.path("test_gone.py"));
  await project.cli([...PLAN, "--since", "HEAD"]);
  const { code, report, stderr } = await reportOf(project, RUN, {
    permissions: ["--allow-read", "--allow-write", "--allow-env", "--allow-run=pytest"],
  });
  assertEquals([code, report.status, report.tests.length], [5, "MISMATCH", 2]);
  assertStringIncludes(stderr, 'No test matches "test_gone.py", named by rule "billing"');
  assertEquals(report.tree_check, "changed_files");
  assertEquals(report.plan_hash, project.readJson("probe-plan.json").plan_hash);
  await verifySeal(report, "report_hash", "the report");
});

Deno.test("a plan that is HOLD, FULL, edited or stale runs nothing", async () => {
  using project = new Project({ "test_a.py": MARKS, "src/app.py": "" });
  testArguments(project, ["test_a.py"]);
  await project.commit();
  const refused = async (code: number, cause: string, ...flags: string[]) => {
    const result = await project.cli([...RUN, ...flags]);
    assertEquals([result.code, result.stdout, hasRun(project)], [code, "", false], result.stderr);
    assertStringIncludes(result.stderr, cause);
  };
  await project.cli([...PLAN, "--campaign", "unknown"]);
  await refused(3, "HOLD", "--allow-full");
  project.write({ "src/app.py": "A = 1\n" });
  await project.cli([...PLAN, "--since", "HEAD"]);
  project.write({ "src/app.py": "A = 2\n" });
  await refused(5, "stale");
  project.edit("probe-plan.json", '"example"', '"other"');
  await refused(5, "seal");
  await project.cli([...PLAN, "--changed-path", "src/app.py", "--full"]);
  await refused(4, "--allow-full");
  await refused(2, "two documents", "--allow-full", "--report", "probe-plan.json");
  const stdin = project.read("probe-plan.json");
  const { report } = await reportOf(project, ["run", "--plan", "-", "--allow-full"], { stdin });
  assertEquals([report.status, report.mode, hasRun(project)], ["PASS", "FULL", true]);
});

Deno.test("a plan with no ids passes without pytest, and a missing pytest is a report", async () => {
  using project = new Project({ "test_a.py": PASSING });
  const absent = ["--pytest", "no-such-pytest"];
  const none = await reportOf(project, [...testArguments(project, []), ...absent]);
  assertEquals([none.code, none.report.status, none.report.tests], [0, "PASS", []]);
  const some = await reportOf(project, [...testArguments(project, ["test_a.py"]), ...absent]);
  assertEquals([some.code, some.report.status], [2, "ERROR"]);
  assertStringIncludes(some.stderr, 'Cannot start "no-such-pytest": it was not found');
});

Deno.test("pytest is found in the root's .venv, or as --pytest spells it", async () => {
  using project = new Project({ "test_a.py": PASSING, "sub/.keep": "" });
  Deno.symlinkSync(`${environmentBin("lean")}/..`, project.path(".venv"));
  const args = testArguments(project, ["test_a.py"]);
  const options = { env: { PATH: project.path("sub") }, cwd: "sub" };
  // One on PATH comes first only while an environment is active.
  project.write({ "sub/pytest": "#!/bin/sh\necho from PATH\n" });
  Deno.chmodSync(project.path("sub/pytest"), 0o755);
  const active = { ...options, env: { ...options.env, VIRTUAL_ENV: project.path("sub") } };
  assertStringIncludes((await reportOf(project, args, active)).stderr, "from PATH");
  assertStatus((await reportOf(project, args, options)).report, "PASS");
  const named = ["--pytest", "'../.venv/bin/python' -m pytest"];
  assertStatus((await reportOf(project, [...args, ...named], options)).report, "PASS");
});

Deno.test("under a scoped run permission, a loader variable is named with its remedy", async () => {
  using project = new Project({ "test_a.py": PASSING });
  const { code, stderr } = await project.cli(testArguments(project, ["test_a.py"]), {
    env: { LD_LIBRARY_PATH: project.root },
    permissions: ["--allow-read", "--allow-write", "--allow-env", "--allow-run=pytest"],
  });
  assertEquals(code, 2);
  assertStringIncludes(stderr, "unset LD_LIBRARY_PATH");
});

Deno.test("arguments pass through and show in the report, unless they select", async () => {
  using project = new Project({ "test_a.py": `def test_red(): assert 1 == 2\n${MARKS}` });
  const args = [...testArguments(project, ["test_a.py"]), "--"];
  const passed = ["-xv", "--tb", "short"];
  const { code, report, stderr } = await reportOf(project, [...args, ...passed]);
  assertEquals([code, report.pytest_args], [1, passed]);
  assertEquals(outcomesOf(report), { "test_a.py::test_red": "failed" });
  assertStringIncludes(stderr, "FAILED test_a.py::test_red - assert 1 == 2");
  const refusals = [["-k", "a"], ["-xmslow"], ["--lf"], ["-o", "testpaths=x"], ["--trace"], [
    "test_a.py",
  ], ["--fixtures"]];
  for (const refused of refusals) {
    const result = await project.cli([...args, ...refused]);
    assertEquals(result.code, 2, result.stderr);
    assert(/which tests run|without a terminal/.test(result.stderr), result.stderr);
  }
  assert(!hasRun(project));
});

/** Runs a command on a pseudo-terminal, typing each answer once its prompt has shown. */
const TYPIST = `import json, os, pty, sys
pid, terminal = pty.fork()
if pid == 0: os.execv(sys.argv[2], sys.argv[2:])
dialogue, screen = json.loads(sys.argv[1]), b""
while True:
    try: more = os.read(terminal, 4096)
    except OSError: break
    if not more: break
    screen += more
    if dialogue and dialogue[0][0].encode() in screen: os.write(terminal, dialogue.pop(0)[1].encode())
sys.stdout.buffer.write(screen)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
`;

function onTerminal(project: Project, args: string[], dialogue: string[][], env = {}) {
  const command = [Deno.execPath(), ...cliArguments(args)];
  return project.exec("python", ["-c", TYPIST, JSON.stringify(dialogue), ...command], { env });
}

Deno.test("-s and --pdb have the terminal, and the report goes to a file", async () => {
  using project = new Project({
    "test_a.py": "def test_asks():\n    answer = input('Name? ')\n    assert not answer\n",
  });
  const { code, stdout } = await onTerminal(
    project,
    [...testArguments(project, ["test_a.py"]), "--", "-s", "--pdb"],
    [["Name? ", "ada\n"], ["(Pdb)", "p answer.upper()\n"], ["'ADA'", "c\n"]],
  );
  assertEquals(code, 1, stdout);
  assertStringIncludes(stdout, "'ADA'");
  assertEquals(project.readJson("probe-report.json").status, "FAIL");
});

Deno.test("a terminal shows progress as it happens, and Ctrl-C lets teardown finish", async () => {
  using project = new Project({
    "test_a.py": `import pytest, time
@pytest.fixture(scope="session", autouse=True)
def resource():
    yield
    time.sleep(0.2)
    open("ran", "w").close()
def test_a(): pass
def test_hangs(capsys):
    with capsys.disabled(): print("waiting \\x1b[2J now", flush=True)
    time.sleep(600)
`,
  });
  const args = testArguments(project, ["test_a.py"]);
  const { code, stdout } = await onTerminal(project, args, [[" now", "\x03"]]);
  assertEquals([code, hasRun(project)], [2, true], stdout);
  assertStringIncludes(stdout, "test_a.py .");
  assertStringIncludes(stdout, "waiting \\u001b[2J now");
  assertStringIncludes(stdout, "The run was interrupted");
});
