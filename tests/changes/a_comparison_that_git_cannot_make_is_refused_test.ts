import { assertEquals, assertThrows } from "@std/assert";
import { inShell, Project } from "../support/project.ts";
import { changedSince, committedShop, evaluate, refused, shop } from "./support.ts";

async function withTopicBranch() {
  const project = await committedShop();
  await inShell(
    project,
    `git switch -qc topic; echo 2 >shop/cart.py; git commit -qam Edit
    git switch -q main; git commit -q --allow-empty -m Later`,
  );
  return project;
}

for (const branches of ["--single-branch", "--no-single-branch"]) {
  Deno.test(`a depth-1 ${branches} clone gets a fetch command that works`, async () => {
    using project = await withTopicBranch();
    const source = `file://${project.root}`;
    await project.git("clone", "-q", "--depth=1", branches, "-b", "topic", source, "../clone");
    const cwd = "../clone";
    const message = await refused(project, ["--since", "origin/main"], ["shallow clone"], { cwd });
    await project.exec("sh", ["-c", /`(git fetch .*)`/.exec(message)![1]!], { cwd });
    assertEquals(await changedSince(project, "origin/main", { cwd }), ["shop/cart.py"]);
  });
}

Deno.test("a reference must name exactly one commit that shares history with HEAD", async () => {
  using project = await withTopicBranch();
  await inShell(project, "git tag topic; git branch lone $(git commit-tree -m Lone 'HEAD^{tree}')");
  for (
    const [ref, cause] of [
      ["--output=written", "does not name one commit"],
      ["^main", "does not name one commit"],
      ["main...HEAD", "does not name one commit"],
      ["mian", "no such commit"],
      ["HEAD^{tree}", "no such commit"],
      ["0".repeat(40), "stands for no commit"],
      ["topic", "more than one branch or tag"],
      ["lone", "shares no history"],
    ]
  ) await refused(project, [`--since=${ref}`], [cause]);
  assertThrows(() => project.read("written"), Deno.errors.NotFound);
});

Deno.test("--since needs git, a repository, and one that does not ignore the project", async () => {
  using project = shop();
  const since = ["--since", "HEAD"];
  await refused(project, since, ["not a git repository", "--changed-path"]);
  await refused(project, since, ["Install git"], { env: { PATH: project.path("none") } });
  await refused(project, since, ["Add git to --allow-run"], {
    permissions: ["--allow-read", "--allow-env", "--allow-run=pytest"],
  });
  await inShell(project, "cd ..; git init -q; echo project >.gitignore");
  await refused(project, since, ["ignores all of its files"]);
});

Deno.test("a damaged index is an error, never an empty change set", async () => {
  using project = await committedShop();
  project.write({ ".git/index": "damaged" });
  await refused(project, ["--since", "HEAD"], ["Git cannot read the repository"]);
});

Deno.test("the default comparison is the default branch, and HEAD on that branch", async () => {
  using project = await withTopicBranch();
  const since = (cwd = ".") => evaluate(project, "await lib.defaultSince(root)", { cwd });
  assertEquals(await since(), "HEAD");
  await project.git("switch", "-q", "topic");
  assertEquals(await since(), "refs/heads/main");
  await project.git("clone", "-q", ".", "../clone");
  assertEquals(await since("../clone"), "HEAD");
  await project.git("-C", "../clone", "switch", "-q", "main");
  assertEquals(await since("../clone"), "refs/remotes/origin/topic");
  await project.git("branch", "-m", "main", "other");
  assertEquals((await since()).message, "Cannot tell which branch is the default one");
});

Deno.test("a repository with no commit is compared with HEAD", async () => {
  using project = new Project();
  await project.git("init", "-q");
  assertEquals(await evaluate(project, "await lib.defaultSince(root)"), "HEAD");
});
