import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { cliArguments, Project } from "../support/project.ts";
import { assertStatus, PASSING, reportOf, runSelection, testArguments } from "./support.ts";

const ONLY_PYTEST = ["--allow-read", "--allow-write", "--allow-env", "--allow-run=pytest"];

/** Starts a child that ignores signals and, where it can be found, a daemon in its own session. */
const SPAWN = `import os, signal, subprocess, sys, time, pytest
def spawn():
    child = subprocess.Popen(["sh", "-c", "trap '' INT TERM; exec sleep 600"])
    daemon = subprocess.check_output(
        ["sh", "-c", "sleep 600 >/dev/null 2>&1 & echo $!"], start_new_session=sys.platform == "linux")
    with open("pids.new", "w") as file: print(os.getpid(), child.pid, int(daemon), file=file)
    os.rename("pids.new", "pids")
@pytest.fixture
def resource():
    yield
    with open("torn-down", "w") as file: file.write("yes")
`;

const HANGS = `${SPAWN}
def test_first(): pass
def test_hangs(resource):
    spawn()
    time.sleep(600)
def test_last(): pass
`;

async function until(condition: () => unknown) {
  for (let tries = 0; !await condition(); tries++) {
    assert(tries < 2400, "The awaited state never came");
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

function hasSpawned(project: Project) {
  return [...Deno.readDirSync(project.root)].some(({ name }) => name === "pids");
}

async function survivors(project: Project) {
  const script = `import os, sys
for pid in sys.argv[1:]:
    try:
        os.kill(int(pid), 0)
        print(pid)
    except ProcessLookupError: pass`;
  const pids = project.read("pids").trim().split(" ");
  return (await project.exec("python", ["-c", script, ...pids])).stdout;
}

for (const signal of ["SIGINT", "SIGTERM", "SIGKILL"] as const) {
  Deno.test(`${signal} tears fixtures down and leaves no process`, async () => {
    using project = new Project({ "test_a.py": HANGS });
    const args = cliArguments(testArguments(project, ["test_a.py"]), ONLY_PYTEST);
    const child = project.spawn(Deno.execPath(), args, { env: { TMPDIR: project.folder } });
    const ended = child.output();
    await until(() => hasSpawned(project));
    child.kill(signal);
    const { code, stdout } = await ended;
    if (signal === "SIGKILL") return await until(async () => await survivors(project) === "");
    assertEquals(await survivors(project), "");
    assertEquals(project.read("torn-down"), "yes");
    const report = JSON.parse(new TextDecoder().decode(stdout));
    assertEquals([code, report.status, report.tests.length], [2, "ERROR", 1]);
    assertEquals(report.not_run, [
      { test_id: "test_a.py::test_hangs", reason: "unfinished" },
      { test_id: "test_a.py::test_last", reason: "not_started" },
    ]);
  });
}

Deno.test("a test that ignores signals is killed, also if a plugin started a thread", async () => {
  using project = new Project({
    "pytest.ini": "[pytest]\naddopts = -p early\n",
    "early.py": `import threading, time
thread = threading.Thread(target=time.sleep, args=[600], daemon=True)
thread.start()
`,
    "test_a.py": `${SPAWN}
def test_deaf():
    import early
    assert early.thread.is_alive()
    for number in signal.SIGINT, signal.SIGTERM: signal.signal(number, signal.SIG_IGN)
    with open("pids.new", "w") as file: print(os.getpid(), file=file)
    os.rename("pids.new", "pids")
    time.sleep(600)
`,
  });
  const controller = new AbortController();
  const options = { signal: controller.signal, settings: { pythonpath: ["."] } };
  const running = runSelection(project, { whole: true }, options);
  await until(() => hasSpawned(project));
  controller.abort();
  assertStatus(await running, "ERROR");
  assertEquals(await survivors(project), "");
});

Deno.test("the policy's time limit gives TIMEOUT and exit 6", async () => {
  using project = new Project({ "test_a.py": "import time\ndef test_a(): time.sleep(600)\n" });
  const args = testArguments(project, ["test_a.py"], { runner: { timeout_seconds: 1 } });
  const { code, report } = await reportOf(project, args, { permissions: ONLY_PYTEST });
  assertEquals([code, report.status], [6, "TIMEOUT"]);
});

Deno.test("a passing run leaves no process, and a stray thread does not hold it up", async () => {
  using project = new Project({
    "test_a.py": `${SPAWN}
def test_leaks():
    import threading
    spawn()
    threading.Thread(target=time.sleep, args=[600]).start()
`,
  });
  const run = await runSelection(project, { whole: true });
  assertStatus(run, "PASS");
  assertStringIncludes(run.problems[0].message, "a thread kept it alive");
  assertEquals(await survivors(project), "");
});

Deno.test("a flood of output is cut in the middle, in pytest's memory too", async () => {
  using project = new Project({
    "conftest.py":
      `def pytest_runtest_logreport(report): assert len(report.capstdout) < 2_000_000\n`,
    "test_a.py": `def test_floods():
    print("first line")
    for _ in range(20_000): print("x" * 999)
    print("last line")
    assert False
${PASSING}`,
  });
  for (const args of [[], ["-s"]]) {
    const run = await runSelection(project, { whole: true }, { args, maxOutputBytes: 8000 });
    assertStatus(run, "FAIL");
    assert(run.output.truncated && run.output.text.length < 8100);
    for (const kept of ["first line", "last line", "1 failed, 2 passed"]) {
      assertStringIncludes(run.output.text, kept);
    }
  }
});
