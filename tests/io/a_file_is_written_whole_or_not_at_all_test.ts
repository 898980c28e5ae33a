import { assert, assertEquals, assertRejects, assertStringIncludes } from "@std/assert";
import { ProberError } from "../../lib/document/error.ts";
import { checkWritable, writeAtomically } from "../../lib/io/write.ts";
import { inShell, Project } from "../support/project.ts";

const names = (folder: string) => [...Deno.readDirSync(folder)].map(({ name }) => name).sort();

/** About 400 kB of plan, which is more than a pipe holds. */
const LARGE_PLAN = "seq -f 'a/%090g' 2000 | tevprober plan --changed-paths-from -";

Deno.test("writing makes folders, keeps the mode and leaves nothing else", async () => {
  using project = new Project();
  await writeAtomically(project.path("a/b/file"), "old");
  Deno.chmodSync(project.path("a/b/file"), 0o600);
  await writeAtomically(project.path("a/b/file"), new Uint8Array([110, 101, 119]));
  assertEquals(project.read("a/b/file"), "new");
  assertEquals(Deno.statSync(project.path("a/b/file")).mode! & 0o777, 0o600);
  assertEquals(names(project.path("a/b")), ["file"]);
});

Deno.test("a symbolic link is written through, even before its target exists", async () => {
  using project = new Project();
  Deno.symlinkSync("target", project.path("link"));
  for (const text of ["first", "second"]) {
    await writeAtomically(project.path("link"), text);
    assertEquals(project.read("target"), text);
    assert(Deno.lstatSync(project.path("link")).isSymlink);
  }
});

Deno.test("a place that cannot be written is refused, before the work as after it", async () => {
  using project = new Project({ "folder/file": "kept" });
  Deno.symlinkSync("loop", project.path("loop"));
  for (const path of ["folder", "folder/file/under", "loop"].map((path) => project.path(path))) {
    await assertRejects(() => checkWritable(path), ProberError, path);
    await assertRejects(() => writeAtomically(path, "new"), ProberError, path);
  }
  await checkWritable(project.path("folder/file"));
  assertEquals([names(project.path("folder")), project.read("folder/file")], [["file"], "kept"]);
});

Deno.test("a write that fails halfway leaves the old file", async () => {
  using project = new Project({ "out/plan.json": "old" });
  project.writePolicy();
  const { code, stderr } = await inShell(
    project,
    // The limit also binds Deno's own cache, which therefore gets a folder that nobody shares.
    `mkdir ../cache; ln -s "$DENO_DIR/npm" ../cache/npm; export DENO_DIR="$PWD/../cache"
    trap '' XFSZ; ulimit -f 200; ${LARGE_PLAN} --output out/plan.json`,
  );
  assertEquals(code, 2);
  assertStringIncludes(stderr, 'Cannot write "out/plan.json"');
  assertEquals([names(project.path("out")), project.read("out/plan.json")], [["plan.json"], "old"]);
});

Deno.test("a pipe and /dev/stdout are written to, not replaced", async () => {
  using project = new Project();
  project.writePolicy();
  await inShell(
    project,
    `mkfifo pipe; cat pipe >piped & tevprober plan --changed-path a --output pipe; : 1<>pipe; wait
    echo before >log; tevprober plan --changed-path a --output /dev/stdout >>log`,
  );
  assertEquals(project.readJson("piped").mode, "FULL");
  assertEquals(project.read("log"), `before\n${project.read("piped")}`);
});

Deno.test("a closed pipe is no error", async () => {
  using project = new Project();
  project.writePolicy();
  await inShell(project, `{ ${LARGE_PLAN} 2>&1; echo $? >code; } | head -c 1`);
  assertEquals(project.read("code"), "0\n");
});

Deno.test({
  name: "a full disk behind standard output is an error",
  ignore: Deno.build.os !== "linux",
  async fn() {
    using project = new Project();
    const { code, stderr } = await inShell(project, "tevprober version >/dev/full");
    assertEquals(code, 2);
    assertStringIncludes(stderr, "Free some space");
  },
});
