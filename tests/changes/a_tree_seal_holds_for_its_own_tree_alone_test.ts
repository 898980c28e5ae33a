import { assertEquals, assertNotEquals, assertStringIncludes } from "@std/assert";
import { inShell, type Project } from "../support/project.ts";
import { addSubmodule, committedShop, evaluate, plan, shop } from "./support.ts";

/** Edits a file and plans. The result checks that plan's tree seal. */
async function sealed(project: Project, outputs: string[] = []) {
  project.write({ "shop/cart.py": "B = 2\n" });
  const { tree } = await plan(project, ["--since", "HEAD"]);
  const call = `await lib.checkTree(root, ${JSON.stringify(tree)}, ${JSON.stringify(outputs)})`;
  return (options = {}) => evaluate(project, call, options);
}

function assertStale(result: { error: string; message: string }, cause: string) {
  assertEquals(result.error, "stale");
  assertStringIncludes(result.message, cause);
}

Deno.test("a seal survives committing, cloning and other line ends", async () => {
  using project = await committedShop({ "dos.txt": "1\r\n" });
  project.write({ "shop/new.py": "1\r\n" });
  const check = await sealed(project);
  await project.commit();
  assertEquals(await check(), { usedGit: true });
  await project.git("clone", "-q", "-c", "core.autocrlf=true", ".", "../clone");
  assertEquals(project.read("../clone/shop/cart.py"), "B = 2\r\n");
  assertEquals(await check({ cwd: "../clone" }), { usedGit: true });
  project.write({ "billing/util.py": "A = 1\r\n", "dos.txt": "1\n" });
  assertEquals(await check(), { usedGit: true });
});

Deno.test("a seal survives what a run leaves behind, and its outputs", async () => {
  using project = await committedShop({ "junit.xml": "1" });
  project.write({ ".coverage": "1" });
  const check = await sealed(project, ["junit.xml"]);
  project.write({ ".coverage": "2", "junit.xml": "2", "job.log": "", ".tox/a.py": "" });
  assertEquals(await check(), { usedGit: true });
});

Deno.test("any other edit makes a plan stale, and is named where that is possible", async () => {
  using project = await committedShop();
  const check = await sealed(project);
  project.write({ "conftest.py": "" });
  assertStale(await check(), '"conftest.py" appeared after sealing');
  Deno.removeSync(project.path("conftest.py"));
  project.write({ "billing/util.py": "A = 2\n" });
  assertStale(await check(), 'edits to "billing/util.py"');
  await project.commit();
  assertStale(await check(), "made for another tree");
  Deno.removeSync(project.path("shop/cart.py"));
  assertStale(await check(), '"shop/cart.py" changed after sealing');
});

Deno.test("without git, the changed files alone are checked, and the result says so", async () => {
  using project = await committedShop();
  const check = await sealed(project);
  const permissions = ["--allow-read", "--allow-env", "--allow-run=pytest"];
  project.write({ "billing/util.py": "A = 2\n" });
  assertEquals(await check({ permissions }), { usedGit: false });
  Deno.removeSync(project.path(".git"), { recursive: true });
  assertEquals(await check(), { usedGit: false });
  project.write({ "shop/cart.py": "B = 3\n" });
  assertStale(await check({ permissions }), '"shop/cart.py" changed');
});

Deno.test("a seal covers a submodule's commit and edits, checked out or not", async () => {
  using project = await committedShop();
  await addSubmodule(project, "vendor");
  const check = await sealed(project);
  await project.commit();
  await project.git("clone", "-q", ".", "../clone");
  assertEquals(await check({ cwd: "../clone" }), { usedGit: true });
  project.write({ "vendor/core.py": "C = 2\n" });
  assertStale(await check(), "another tree");
  await project.git("-C", "vendor", "commit", "-qam", "Move");
  assertStale(await check(), "another tree");
});

const SNAPSHOT = "Object.fromEntries(await lib.snapshotTree(root, ['out.json']))";

Deno.test("a snapshot gives git's ids, before and after a commit, and without git", async () => {
  using project = shop({ "run": "1", "out.json": "", "env/pyvenv.cfg": "", "__pycache__/a": "" });
  await inShell(project, "chmod +x run; ln -s run link; mkfifo pipe");
  const walked = await evaluate(project, SNAPSHOT);
  await inShell(project, "git init -q; git add shop");
  assertEquals(await evaluate(project, SNAPSHOT), walked);
  await inShell(project, "git add .tevprober billing run link; git commit -qm Add");
  assertEquals(await evaluate(project, SNAPSHOT), walked);
  const id = (path: string) => project.git("rev-parse", `HEAD:${path}`);
  assertEquals(walked, {
    ".tevprober/repository.json": await id(".tevprober/repository.json"),
    "billing/util.py": await id("billing/util.py"),
    "shop/cart.py": await id("shop/cart.py"),
    "run": `${await id("run")}:executable`,
    "link": `${await id("link")}:link`,
  });
});

Deno.test("a snapshot holds a submodule's files as they are on disk, and no deleted file", async () => {
  using project = await committedShop();
  await addSubmodule(project, "vendor");
  await inShell(project, "echo 2 >vendor/core.py; rm shop/cart.py");
  const files = await evaluate(project, SNAPSHOT);
  assertEquals(files["vendor/core.py"], await project.git("hash-object", "vendor/core.py"));
  assertEquals(
    await evaluate(project, "await lib.listFiles(root)"),
    [".gitmodules", ".tevprober/repository.json", "billing/util.py", "vendor/core.py"],
  );
});

Deno.test("a snapshot sees an edit at the end of a file that is hashed in pieces", async () => {
  using project = shop({ large: "" });
  Deno.truncateSync(project.path("large"), 33 * 1024 * 1024);
  Deno.writeTextFileSync(project.path("large"), "1", { append: true });
  const before = (await evaluate(project, SNAPSHOT)).large;
  Deno.truncateSync(project.path("large"), 33 * 1024 * 1024);
  Deno.writeTextFileSync(project.path("large"), "2", { append: true });
  assertNotEquals((await evaluate(project, SNAPSHOT)).large, before);
});
