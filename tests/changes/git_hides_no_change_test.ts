import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { inShell, policyWith, Project, rule } from "../support/project.ts";
import { addSubmodule, changedSince, committedShop, plan, RULES, shop } from "./support.ts";

Deno.test("committed, staged, unstaged and untracked changes count, and upstream's do not", async () => {
  using project = await committedShop({ "staged": "1", "unstaged": "1", ".gitignore": "*.log" });
  await project.git("branch", "topic");
  project.write({ upstream: "1" });
  await project.commit();
  await project.git("switch", "-q", "topic");
  project.write({ committed: "1" });
  await project.commit();
  project.write({ staged: "2" });
  await project.git("add", "staged");
  // The staged edit is undone on disk, and would still be committed.
  project.write({ "staged": "1", "unstaged": "2", "new/untracked": "1", "ignored.log": "1" });
  assertEquals(
    await changedSince(project, "main"),
    ["committed", "new/untracked", "staged", "unstaged"],
  );
});

Deno.test("a moved file selects the tests of both areas", async () => {
  using project = await committedShop();
  await project.git("mv", "billing/util.py", "shop/util.py");
  const { changed_paths, test_ids } = await plan(project, ["--since", "HEAD"]);
  assertEquals(changed_paths, ["billing/util.py", "shop/util.py"]);
  assertEquals(test_ids, ["tests/test_billing.py", "tests/test_shop.py"]);
});

Deno.test("deleting an empty file, and changing a mode, a type or a link, are changes", async () => {
  using project = await committedShop({ "shop/__init__.py": "", "mode": "1", "type": "1" });
  await inShell(project, "rm shop/__init__.py type; chmod +x mode; ln -s mode type; ln -s shop to");
  assertEquals(await changedSince(project), ["mode", "shop/__init__.py", "to", "to/", "type"]);
});

Deno.test("main compared with main is HOLD, and names the commit", async () => {
  using project = await committedShop();
  const { code, stderr } = await project.cli(["plan", "--since", "main"]);
  assertEquals(code, 3);
  assertStringIncludes(stderr, await project.git("rev-parse", "--short", "HEAD"));
});

Deno.test("a project in a subfolder gets one plan from any folder, and keeps outer files", async () => {
  const policy = (rules: unknown[]) => JSON.stringify(policyWith({ rules }));
  using project = new Project({
    "Makefile": "1",
    "apps/backend/shop/cart.py": "1",
    "apps/backend/.tevprober/repository.json": policy(RULES),
    "apps/backend/.tevprober/lenient.json": policy([
      ...RULES,
      rule("outer", ["../../Makefile", "../web/**"], []),
    ]),
  });
  await project.commit();
  project.write({ "Makefile": "2", "apps/web/new.js": "1", "apps/backend/shop/cart.py": "2" });
  await project.git("add", "Makefile");
  const cwd = "apps/backend";
  const made = await plan(project, ["--since", "HEAD"], { cwd });
  assertEquals(made.changed_paths, ["../../Makefile", "../web/new.js", "shop/cart.py"]);
  assertEquals(made.mode, "FULL");
  assertEquals(await plan(project, ["--since", "HEAD"], { cwd: `${cwd}/shop` }), made);
  assertEquals(await plan(project, ["--since", "HEAD", "--root", cwd]), made);
  const lenient = ["--since", "HEAD", "--policy", ".tevprober/lenient.json"];
  assertEquals((await plan(project, lenient, { cwd })).test_ids, ["tests/test_shop.py"]);
});

Deno.test("the user's git settings and a hook's variables change nothing", async () => {
  using project = await committedShop();
  await project.git("mv", "billing/util.py", "shop/util.py");
  project.write({ "shop/new.py": "" });
  const expected = await plan(project, ["--since", "HEAD"]);
  project.write({
    "../home/.gitconfig": "[diff]\nrelative=true\nrenames=copies\norderFile=/none\n" +
      "[status]\nshowUntrackedFiles=no\nbranch=true\nrenames=true\n[color]\nui=always\n",
  });
  const env = { GIT_DIR: "none", GIT_INDEX_FILE: "none", GIT_LITERAL_PATHSPECS: "1" };
  assertEquals(await plan(project, ["--since", "HEAD"], { env }), expected);
});

Deno.test("assume-unchanged and skip-worktree hide no edit, and invent none", async () => {
  using project = await committedShop({ a: "1", b: "1", c: "1", d: "1", e: "1" });
  await project.git("update-index", "--assume-unchanged", "a", "b");
  await project.git("update-index", "--skip-worktree", "c", "d", "e");
  project.write({ a: "2", c: "2" });
  Deno.removeSync(project.path("e"));
  assertEquals(await changedSince(project), ["a", "c", "e"]);
});

Deno.test("what a sparse checkout leaves out is not deleted", async () => {
  using project = await committedShop();
  await project.git("sparse-checkout", "set", "shop", ".tevprober");
  project.write({ "shop/cart.py": "B = 2\n" });
  assertEquals(await changedSince(project), ["shop/cart.py"]);
});

Deno.test("a touched file is no change, and planning leaves the index as it was", async () => {
  using project = await committedShop();
  Deno.utimeSync(project.path("shop/cart.py"), 1, 1);
  const index = Deno.readFileSync(project.path(".git/index"));
  assertEquals(await changedSince(project), []);
  assertEquals(Deno.readFileSync(project.path(".git/index")), index);
});

Deno.test("a submodule stands for all under it, whether edited, moved or removed", async () => {
  using project = await committedShop();
  await addSubmodule(project, "shop/vendor");
  await project.git("config", "submodule.shop/vendor.ignore", "all");
  await project.git("config", "diff.ignoreSubmodules", "all");
  project.write({ "shop/vendor/__pycache__/core.pyc": "" });
  assertEquals(await changedSince(project), []);
  project.write({ "shop/vendor/core.py": "C = 2\n" });
  assertEquals(await changedSince(project), ["shop/vendor/"]);
  await project.git("-C", "shop/vendor", "add", "core.py");
  assertEquals(await changedSince(project), ["shop/vendor/"]);
  await project.git("-C", "shop/vendor", "commit", "-qm", "Move");
  assertEquals(await changedSince(project), ["shop/vendor/"]);
  await project.git("rm", "-qf", "shop/vendor");
  assertEquals(await changedSince(project), [".gitmodules", "shop/vendor/"]);
});

Deno.test("an untracked repository with no commit is a changed folder", async () => {
  using project = await committedShop();
  project.write({ "shop/nested/a.py": "" });
  await project.git("-C", "shop/nested", "init", "-q");
  assertEquals(await changedSince(project), ["shop/nested/"]);
});

Deno.test("before the first commit every file is a change, under SHA-256 too", async () => {
  using project = shop();
  await project.git("init", "-q", "--object-format=sha256");
  await project.git("add", "shop");
  assertEquals(
    await changedSince(project),
    [".tevprober/repository.json", "billing/util.py", "shop/cart.py"],
  );
});

Deno.test("a file in conflict is a change", async () => {
  using project = await committedShop();
  await inShell(
    project,
    `git switch -qc topic; git rm -q shop/cart.py; git commit -qm Remove; git switch -q main
    echo 2 >shop/cart.py; git commit -qam Edit; git merge topic`,
  );
  const { changed_paths, tree } = await plan(project, ["--since", "HEAD"]);
  assertEquals(changed_paths, ["shop/cart.py"]);
  assert(tree.files[0].content_hash);
});

Deno.test({
  name: "a name that is not UTF-8 is a change",
  ignore: Deno.build.os !== "linux",
  async fn() {
    using project = await committedShop();
    await inShell(project, String.raw`echo 1 >"$(printf 'shop/\351.py')"`);
    assertEquals(await changedSince(project), ["shop/\ufffd.py"]);
  },
});

Deno.test("outputs, and what tools leave behind, are not changes", async () => {
  using project = await committedShop({ "probe-tracked.json": "1", ".tevprober/a.trace": "1" });
  const leftovers = [
    ...["shop/__pycache__/cart.pyc", ".pytest_cache/v/x", ".coverage", ".coverage.host.12.Xy"],
    ...["env/pyvenv.cfg", "env/lib/site.py", "shop.egg-info/PKG-INFO"],
  ];
  const outputs = [".tevprober/a.trace", ".tevprober/b.trace", "probe-old.json", "out/plan.json"];
  const changes = [".coveragerc", "probe-tracked.json", "shop/probe-data.json"];
  project.write(Object.fromEntries([...leftovers, ...outputs, ...changes].map((p) => [p, "2"])));
  const stdin = [...outputs, ...changes].join("\n");
  for (const source of [["--since", "HEAD"], ["--changed-paths-from", "-"]]) {
    const options = source[1] === "-" ? { stdin, cwd: "shop" } : { cwd: "shop" };
    await project.cli(["plan", ...source, "--output", "../out/plan.json"], options);
    assertEquals(project.readJson("out/plan.json").changed_paths, changes);
  }
});

Deno.test("the file that the shell redirects a plan to is not a change", async () => {
  using project = await committedShop();
  project.write({ "shop/empty.txt": "" });
  await inShell(project, "tevprober plan --since HEAD >plan.json 2>plan.log");
  assertEquals(project.readJson("plan.json").changed_paths, ["shop/empty.txt"]);
});

Deno.test("an environment made in the project's own folder hides none of its code", async () => {
  using project = await committedShop();
  project.write({ "shop/pyvenv.cfg": "", "shop/new.py": "" });
  assertEquals(await changedSince(project), ["shop/new.py", "shop/pyvenv.cfg"]);
});
