import { assertEquals } from "@std/assert";
import { NOTE_NAME } from "../../lib/guards/note.ts";
import {
  assertSays,
  assertUntouched,
  exists,
  guarded,
  KILLED,
  mutate,
  planText,
  TAX,
} from "./support.ts";

const MARKING_TEST = "def test_tax():\n    open('ran', 'w').close()\n";

Deno.test("every anchor must match once, in a file of the project alone", async () => {
  const outside = ["link.py", "linked/tax.py", "hard.py"];
  using project = guarded([
    KILLED,
    ["tax.py", "absent", "x"],
    ["tax.py", "RATE", "x"],
    ["overlap.txt", "aa", "x"],
    ["gone.py", "x", "y"],
    [".tevprober", "x", "y"],
    [".git/config", "x", "y"],
    ["latin.py", "caf", "café"],
    ["tax.py", "20\r\n", "20\n"],
    ...outside.map((path) => [path, ...KILLED.slice(1)]),
  ], {
    "test_tax.py": MARKING_TEST,
    "overlap.txt": "aaa",
    ".git/config": "x",
    "latin.py": Uint8Array.of(0x63, 0x61, 0x66, 0xe9),
    "../outer/tax.py": TAX,
  });
  Deno.symlinkSync("../outer/tax.py", project.path("link.py"));
  Deno.symlinkSync("../outer", project.path("linked"));
  Deno.linkSync(project.path("../outer/tax.py"), project.path("hard.py"));
  for (const args of [[], ["--check"]]) {
    assertSays(
      await mutate(project, args),
      3,
      'edits[1]: "tax.py" does not hold "absent"',
      'holds "RATE" more than once, on lines 1, 4',
      'holds "aa" more than once',
      '"gone.py" does not exist',
      '".tevprober" is not a file',
      "belongs to git",
      "must keep to ASCII",
      "only the line ends differ",
      '"link.py" leads outside the root',
      '"linked/tax.py" leads outside the root',
      '"hard.py" has other hard links',
    );
  }
  assertEquals([exists(project, "ran"), project.read("../outer/tax.py")], [false, TAX]);
  assertUntouched(project);
});

for (
  const [state, source, cause] of [
    ["fails", "def test_b(): assert 1 == 2", "failed: assert 1 == 2"],
    ["is skipped", "def test_b(): pytest.skip('no tool')", "skipped: Skipped: no tool"],
    ["is in a skipped file", "pytest.importorskip('absent')", "skipped"],
    ["is expected to fail", "def test_b(): pytest.xfail('known')", "xfailed: known"],
    ["does not exist", "def test_c(): pass", 'No test matches "test_b.py::test_b"'],
  ]
) {
  Deno.test(`no plan starts if a later one's test ${state}`, async () => {
    using project = guarded([KILLED], {
      "test_b.py": `import pytest\n${source}\n`,
      ".tevprober/guards/z.json": planText([KILLED], "test_b.py::test_b"),
    });
    const { ino, ctime } = Deno.statSync(project.path("tax.py"));
    const result = await mutate(project);
    assertSays(result, 3, 'baseline of ".tevprober/guards/z.json" is not green', cause);
    const after = Deno.statSync(project.path("tax.py"));
    assertEquals([result.stdout, after.ino, after.ctime], ["", ino, ctime]);
    assertUntouched(project);
  });
}

Deno.test("bad input is exit 2 with its cause", async () => {
  using project = guarded([KILLED]);
  for (
    const [text, cause] of [
      [planText([["../tax.py", "a", "b"]]), 'edits[0].path: The path "../tax.py" leaves the root'],
      [planText([[project.path("tax.py"), "a", "b"]]), "leaves the root"],
      [planText([KILLED], "../test_a.py::test_a"), "test_id"],
      [planText([["tax.py", "", "b"]]), "The anchor is empty"],
      [planText([["tax.py", "20", "20"]]), "changes nothing"],
      [planText([]), "proves nothing"],
      [planText([KILLED]).replace("find", "fnd"), "Unknown key"],
    ]
  ) {
    project.write({ "plan.json": text });
    assertSays(await mutate(project, ["plan.json"]), 2, cause);
  }
  assertSays(await mutate(project, ["--report", "tax.py"]), 2, "the run needs that file");
  assertSays(await mutate(project, ["--restore", "--check"]), 2, "Cannot use --restore with");
  assertSays(await mutate(project, ["--pytest", "no-such-pytest"]), 2, "it was not found");
  Deno.removeSync(project.path(".tevprober/guards/tax.json"));
  assertSays(await mutate(project), 2, "Found no mutation plan");
  assertUntouched(project);
});

Deno.test("nothing is edited unless a copy can be saved outside the root", async () => {
  using project = guarded([KILLED], { "../file": "" });
  const run = (folder) => mutate(project, [], { env: { XDG_STATE_HOME: project.path(folder) } });
  assertSays(await run("state"), 3, "lies inside the root", "XDG_STATE_HOME");
  assertSays(await run("../file"), 3, "Cannot save a copy", "XDG_STATE_HOME");
  assertUntouched(project);
});

Deno.test("--check runs no test, reads a plan as editors save it, and finds a renamed test", async () => {
  using project = guarded([], {
    "test_tax.py": MARKING_TEST,
    ".tevprober/guards/tax.json": `\ufeff// Why\r\n${planText([KILLED]).replace(/}$/, ",}")}\r\n`,
  });
  assertSays(await mutate(project, ["--check"]), 0, 'valid  ".tevprober/guards/tax.json": 1 edit');
  assertEquals([exists(project, "ran"), exists(project, NOTE_NAME)], [false, false]);
  project.edit("test_tax.py", "test_tax", "test_duty");
  assertSays(await mutate(project, ["--check"]), 3, 'no test matches "test_tax.py::test_tax"');
  assertSays(await mutate(project, ["--check", "--pytest", "absent"]), 0, "were not checked");
});
