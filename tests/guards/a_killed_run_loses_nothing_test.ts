import { assert, assertEquals } from "@std/assert";
import { NOTE_NAME } from "../../lib/guards/note.ts";
import { restoreTree } from "../../lib/guards/recovery.ts";
import { callLibrary, inShell, Project } from "../support/project.ts";
import {
  ageNote,
  assertSays,
  assertUntouched,
  exists,
  guarded,
  KILLED,
  mutate,
  savedCopies,
  startHeld,
  TAX,
} from "./support.ts";

const MUTANT = TAX.replace("RATE = 20", "RATE = 21");

/**
 * Runs `work` with a judge that needs no pytest, and sends itself SIGKILL at its `step`th change to
 * a file: just before it or, in a write, halfway.
 */
function dieAt(project, step, work) {
  return callLibrary(
    project,
    ["engine", "guard", "recovery"].map((name) => `lib/guards/${name}.ts`),
    `let steps = 0;
    const step = (last) => ++steps === ${step} && (last?.(), Deno.kill(Deno.pid, "SIGKILL"));
    const before = (owner, name, act) => {
      const real = owner[name];
      owner[name] = function (...args) {
        act(real.bind(this), ...args);
        return real.apply(this, args);
      };
    };
    for (const name of ["mkdirSync", "chmodSync", "renameSync", "removeSync"]) {
      before(Deno, name, () => step());
    }
    before(Deno, "openSync", (_, __, options) => options?.write && step());
    before(Deno.FsFile.prototype, "writeSync", (write, bytes) =>
      step(() => bytes.length < 100 && write(bytes.subarray(0, bytes.length / 2))));
    const judge = {
      baseline: async () => ({
        testIds: [],
        judge: async () => (step(), { verdict: "killed", cause: "" }),
      }),
    };
    const plans = [await lib.readPlanFile(root, ".tevprober/guards/tax.json")];
    ${work}`,
  );
}

const RUN = "await lib.runMutationPlans(plans, { root, judge });";

const listing = (project) => [...Deno.readDirSync(project.root)].map(({ name }) => name).sort();

Deno.test("after SIGKILL at each step, the file is whole and restoring leaves no trace", async () => {
  const states = new Set();
  for (let step = 1;; step++) {
    using project = guarded([KILLED, ["tax.py", "// 100", "// 10"]]);
    Deno.chmodSync(project.path("tax.py"), 0o750);
    const before = listing(project);
    const { code, stdout } = await dieAt(project, step, RUN);
    const content = project.read("tax.py");
    states.add(content);
    if (content !== TAX) {
      assertEquals([exists(project, NOTE_NAME), savedCopies(project)], [true, [TAX]]);
    }
    ageNote(project);
    await restoreTree(project.root);
    assertEquals([project.read("tax.py"), listing(project)], [TAX, before], `step ${step}`);
    assertEquals(Deno.statSync(project.path("tax.py")).mode & 0o777, 0o750);
    if (code === 137) continue;
    assertEquals([code, stdout, savedCopies(project)], [0, "", []]);
    break;
  }
  assertEquals([...states], [TAX, MUTANT, TAX.replace("// 100", "// 10")]);
});

/** A project whose run was killed while its mutant was in place. */
async function abandoned() {
  const project = guarded([KILLED]);
  const die = 'judge.baseline = async () => ({ judge: () => Deno.kill(Deno.pid, "SIGKILL") });';
  await dieAt(project, 0, die + RUN);
  assertEquals(project.read("tax.py"), MUTANT);
  ageNote(project);
  return project;
}

Deno.test("restoring can itself be killed at each step", async () => {
  for (let step = 1, code = 137; code === 137; step++) {
    using project = await abandoned();
    ({ code } = await dieAt(project, step, "await lib.restoreTree(root);"));
    assert(code === 137 || code === 0 && step > 4);
    assert(project.read("tax.py") === TAX || exists(project, NOTE_NAME));
    await restoreTree(project.root);
    assertEquals([project.read("tax.py"), exists(project, NOTE_NAME)], [TAX, false]);
  }
});

Deno.test("after a kill the commands refuse, and the commands that they print restore", async () => {
  using project = guarded([KILLED]);
  const { child, ended } = await startHeld(project);
  child.kill("SIGKILL");
  await ended;
  project.write({ "../go": "" });
  assertEquals([project.read("tax.py"), savedCopies(project)], [MUTANT, [TAX]]);
  let result;
  for (const call of ["mutate", "mutate --check", "run --plan -", "test", "record", "plan"]) {
    result = await project.cli(call.split(" "));
    assertSays(result, 3, 'Line 1 of "tax.py" holds a mutant', "tevprober mutate --restore");
  }
  assertSays(await inShell(project, result.stderr.split("by hand:")[1]), 0);
  assertEquals([project.read("tax.py"), exists(project, NOTE_NAME)], [TAX, false]);
});

Deno.test("--restore works without the copy, and again with nothing to do", async () => {
  using project = await abandoned();
  Deno.removeSync(`${project.env.HOME}/.local`, { recursive: true });
  assertSays(await mutate(project, ["--restore"]), 0, 'Restored "tax.py"');
  assertSays(await mutate(project, ["--restore"]), 0, "Nothing to restore");
  assertUntouched(project);
});

Deno.test("--restore never overwrites an edit, a deletion or a link made since", async () => {
  using project = await abandoned();
  const refused = async () => {
    assertSays(await mutate(project, ["--restore"]), 3, "left as it is", '"RATE = 21"', "diff ");
    assertEquals([exists(project, NOTE_NAME), savedCopies(project)], [true, [TAX]]);
  };
  project.write({ "tax.py": `${MUTANT}# mine\n`, "../outer.py": MUTANT });
  await refused();
  assertEquals(project.read("tax.py"), `${MUTANT}# mine\n`);
  assert(!(await project.cli(["plan"])).stderr.includes("  cp "));
  Deno.removeSync(project.path("tax.py"));
  await refused();
  Deno.symlinkSync("../outer.py", project.path("tax.py"));
  await refused();
  assertEquals(project.read("../outer.py"), MUTANT);
});

Deno.test("restoring a duplicate of the tree keeps the copy for the first", async () => {
  using project = await abandoned();
  using duplicate = new Project({ "tax.py": MUTANT, [NOTE_NAME]: project.read(NOTE_NAME) });
  ageNote(duplicate);
  assertSays(await mutate(duplicate, ["--restore"]), 0);
  assertEquals([duplicate.read("tax.py"), project.read("tax.py")], [TAX, MUTANT]);
  assertEquals(savedCopies(project), [TAX]);
});

Deno.test("a damaged note is kept, and points to the copies", async () => {
  using project = guarded([KILLED], { [NOTE_NAME]: "{" });
  ageNote(project);
  assertSays(await mutate(project, ["--restore"]), 3, "tevprober/mutations");
  assert(exists(project, NOTE_NAME));
});

Deno.test("a second run and --restore both leave a live run alone", async () => {
  using project = guarded([KILLED]);
  const { ended } = await startHeld(project);
  const [second, restore] = [await mutate(project), await mutate(project, ["--restore"])];
  project.write({ "../go": "" });
  assertSays(await ended, 0, "1 killed");
  assertSays(second, 3, "under way");
  assertSays(restore, 3, "still under way");
  assertUntouched(project);
});

Deno.test("of runs that start together, only one gets the tree", async () => {
  using project = guarded([KILLED]);
  const { stdout } = await callLibrary(
    project,
    ["lib/guards/lease.ts"],
    `const all = await Promise.allSettled([lib.Lease.take(root), lib.Lease.take(root)]);
    return all.map(({ value, reason }) => value ? value.release() ?? "taken" : reason.code);`,
  );
  assertEquals(JSON.parse(stdout), ["taken", "precondition"]);
});

Deno.test("Ctrl-C restores the file, and the report lists what did not run", async () => {
  using project = guarded([KILLED, KILLED]);
  const { child, ended } = await startHeld(project);
  child.kill("SIGINT");
  const result = await ended;
  assertSays(result, 2, "2 not run");
  assertEquals(JSON.parse(result.stdout).status, "ERROR");
  assertUntouched(project);
});

for (const [what, content] of [["edited", `${MUTANT}# mine\n`], ["restored", TAX]]) {
  Deno.test(`a file that is ${what} under a live run is kept, and gets no verdict`, async () => {
    using project = guarded([KILLED]);
    const { ended } = await startHeld(project);
    project.write({ "tax.py": content, "../go": "" });
    const result = await ended;
    assertSays(result, 3, '"tax.py"');
    assertEquals([result.stdout, project.read("tax.py")], ["", content]);
    assertEquals(savedCopies(project), content === TAX ? [] : [TAX]);
  });
}

Deno.test("an edit made before a file's turn is not overwritten", async () => {
  using project = guarded([KILLED, ["later.txt", "1", "2"]], { "later.txt": "1" });
  const { ended } = await startHeld(project);
  project.write({ "later.txt": "1 mine", "../go": "" });
  assertSays(await ended, 3, '"later.txt" changed');
  assertEquals(project.read("later.txt"), "1 mine");
  assertUntouched(project);
});
