import { assertEquals, assertStringIncludes } from "@std/assert";
import { lacks, Project } from "../support/project.ts";
import { assertStatus, onEachPytest, reportOf, runSelection, testArguments } from "./support.ts";

const WHOLE = { whole: true };
const hermetic = (fields = {}) => ({ settings: { hermetic: true, ...fields } });

Deno.test("credentials are gone at collection and before each test, except those kept", async () => {
  const gone = {
    GITHUB_TOKEN: "value-1",
    AWS_PROFILE: "production",
    SSH_AUTH_SOCK: "agent",
    SLACK_WEBHOOK_URL: "value-2",
    GOOGLE_APPLICATION_CREDENTIALS: "key.json",
    DATABASE_URL: "postgres://me:value-3@db.invalid/shop",
    ADDED: "value-4",
  };
  const kept = { KEPT_TOKEN: "value-5", LOCAL_URL: "redis://:value-6@localhost:1", PLAIN: "x" };
  using project = new Project({
    "conftest.py": `import os, pytest
def check():
    assert not {*${JSON.stringify(Object.keys(gone))}} & {*os.environ}
    assert {*${JSON.stringify(Object.keys(kept))}, "FAKE_SECRET"} <= {*os.environ}
check()
os.environ["GITHUB_TOKEN"] = "from a dotenv file"
@pytest.fixture(scope="session", autouse=True)
def wide(): os.environ["ADDED"] = "from a fixture"`,
    "test_x.py": `import os
from conftest import check
check()
def test_a():
    check()
    os.environ["AWS_PROFILE"] = "left behind"
def test_b(): check()`,
  });
  const runner = {
    hermetic: true,
    secret_variables: ["ADDED"],
    keep_variables: ["KEPT_TOKEN"],
    env: { FAKE_SECRET: "testing" },
  };
  const args = [...testArguments(project, ["."], { runner }), "--output", "plan.json"];
  const { report } = await reportOf(project, args, { env: { ...gone, ...kept } });
  assertStatus(report, "PASS");
  assertEquals(project.readJson("plan.json").runner.hermetic, true);
});

onEachPytest("each test has a new home, and wider fixtures the suite's", async (environment) => {
  using project = new Project({
    "test_x.py": `import os, pathlib, pytest
AT_IMPORT = pathlib.Path.home()
@pytest.fixture(scope="module")
def wide():
    (pathlib.Path.home() / "wide").touch()
    yield
    assert (AT_IMPORT / "wide").exists() and pathlib.Path.home() == AT_IMPORT
@pytest.mark.parametrize("n", range(2))
def test_a(wide, n):
    home = pathlib.Path.home()
    assert not [path for path in home.rglob("*") if path.is_file()]
    (home / "own").touch()
    for name in "CONFIG_HOME CACHE_HOME DATA_HOME STATE_HOME RUNTIME_DIR".split():
        folder = pathlib.Path(os.environ["XDG_" + name])
        assert folder.parent == home
        (folder / "own").touch()`,
  }, environment);
  assertStatus(await runSelection(project, WHOLE, hermetic()), "PASS");
  assertEquals([...Deno.readDirSync(project.env.HOME)], []);
});

Deno.test("git has the suite's identity, unless a test sets its own", async () => {
  using project = new Project({
    "test_x.py": `import subprocess
def test_a(tmp_path):
    git = lambda line: subprocess.check_output(["git", *line.split()], cwd=tmp_path, text=True)
    git("init -q")
    git("commit --allow-empty -m one")
    git("config --global user.name Own")
    git("commit --allow-empty -m two")
    assert git("log --format=%an").split() == ["Own", "TEVProber"]`,
  });
  Deno.writeTextFileSync(`${project.env.HOME}/.gitconfig`, "[commit]\ngpgsign = true\n");
  assertStatus(await runSelection(project, WHOLE, hermetic()), "PASS");
});

// No socket here is aimed at anything but the test's own server. Other hosts appear only in audit
// events that the test raises itself, and real calls meet a guard that is told loopback is foreign.
const NETWORK = `import asyncio, os, socket, sys, pytest
blocked = lambda: pytest.raises(OSError, match="hermetic run may not reach.*mark.online")
with blocked(): sys.audit("socket.getaddrinfo", "host.invalid", 1, 0, 0, 0)

@pytest.fixture
def address():
    with socket.create_server(("127.0.0.1", 0)) as server: yield server.getsockname()

@pytest.fixture
def foreign(address, monkeypatch):
    monkeypatch.setattr(sys.modules["tevprober_network"], "is_loopback", lambda host: False)
    return address

async def connect(address): (await asyncio.open_connection(*address))[1].close()
CALLS = [
    lambda address: socket.create_connection(address).close(),
    lambda address: socket.socket().connect_ex(("localhost", address[1])),
    lambda address: socket.socket.__base__().connect(address),
    lambda address: asyncio.run(connect(address)),
]

@pytest.mark.parametrize("call", CALLS)
def test_loopback(call, address): call(address)

@pytest.mark.online
@pytest.mark.parametrize("call", CALLS)
def test_marked(call, foreign):
    call(foreign)
    assert "https_proxy" in os.environ

@pytest.mark.parametrize("call", CALLS)
def test_unmarked(call, foreign):
    with blocked(): call(foreign)
    assert "https_proxy" not in os.environ

def test_hosts():
    with socket.socket() as sock:
        for event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
            for host in ("192.0.2.1", "2001:db8::1", "::ffff:192.0.2.1", b"localhost.invalid"):
                with blocked(): sys.audit(event, sock, (host, 1))
            for host in ("127.8.8.8", "::1", "::ffff:127.0.0.1", "LOCALHOST", "0.0.0.0", ""):
                sys.audit(event, sock, (host, 1))
    with blocked(): sys.audit("socket.gethostbyaddr", "192.0.2.1")
`;

for (const [environment, flags] of [["lean", ""], ["pytest7", ""], ["plugins", "-n 2"]]) {
  Deno.test(`only a marked test may go past loopback (${environment})`, {
    ignore: lacks(environment),
  }, async () => {
    const ini = `[pytest]\naddopts = --strict-markers ${flags}`;
    using project = new Project({ "pytest.ini": ini, "test_x.py": NETWORK }, environment);
    project.env.https_proxy = "unused";
    const run = await runSelection(project, WHOLE, hermetic({ network_markers: ["online"] }));
    assertStatus(run, "PASS");
    assertEquals(run.tests.length, 13);
  });
}

Deno.test("the skips that a policy forbids fail, by reason or by id, and others stay", async () => {
  using project = new Project({
    "test_x.py": `import pytest
def test_tool(): pytest.skip("Docker is not installed")
@pytest.mark.skip(reason="only on Windows")
def test_platform(): pass
@pytest.mark.skip
def test_named(): pass
def test_known(): pytest.xfail("docker is not installed")`,
    "test_y.py": "import pytest\npytest.importorskip('absent')",
    "test_z.py": "import pytest\npytest.skip('later', allow_module_level=True)",
  });
  const settings = {
    forbidden_skips: ["docker*not installed", "could not import"],
    unskippable_test_ids: ["test_x.py::test_named", "test_z.py::test_a"],
  };
  const run = await runSelection(project, WHOLE, { settings });
  assertStatus(run, "FAIL");
  assertEquals(run.outcomes, {
    "test_x.py::test_known": "xfailed",
    "test_x.py::test_named": "failed",
    "test_x.py::test_platform": "skipped",
    "test_x.py::test_tool": "failed",
    "test_y.py": "error",
    "test_z.py": "error",
  });
  assertStringIncludes(run.problems[0].message, 'forbids skipping "test_x.py::test_named"');
});
