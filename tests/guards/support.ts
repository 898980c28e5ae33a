import { assertEquals, assertStringIncludes } from "@std/assert";
import { NOTE_NAME } from "../../lib/guards/note.ts";
import { lstatOrNull } from "../../lib/io/read.ts";
import { cliArguments, Project } from "../support/project.ts";

export const TAX = "RATE = 20\n\ndef tax(price):\n    return price * RATE // 100\n";
export const TEST_ID = "test_tax.py::test_tax";
export const TEST = "from tax import tax\n\ndef test_tax():\n    assert tax(100) == 20\n";
export const KILLED = ["tax.py", "RATE = 20", "RATE = 21"];

/** A plan's text. Each edit is its path, anchor and replacement. */
export function planText(edits, test_id = TEST_ID) {
  return JSON.stringify({
    schema: "TEVPROBER_MUTATION_PLAN_V1",
    test_id,
    edits: edits.map(([path, find, replace]) => ({ path, find, replace })),
  });
}

export function guarded(edits, files = {}, environment = "lean") {
  const plan = { ".tevprober/guards/tax.json": planText(edits) };
  return new Project({ "tax.py": TAX, "test_tax.py": TEST, ...plan, ...files }, environment);
}

export async function mutate(project, args = [], options = {}) {
  const result = await project.cli(["mutate", ...args], options);
  const report = result.stdout === "" ? undefined : JSON.parse(result.stdout);
  const mutants = report?.guards.flatMap((guard) => guard.mutants) ?? [];
  return { ...result, report, mutants, verdicts: mutants.map(({ verdict }) => verdict) };
}

export function assertSays({ code, stderr }, expected, ...texts) {
  assertEquals(code, expected, stderr);
  for (const text of texts) assertStringIncludes(stderr, text);
}

export function exists(project, path) {
  return lstatOrNull(project.path(path)) !== null;
}

/** The content of each copy that a run has saved and not removed. */
export function savedCopies(project) {
  const folder = `${project.env.HOME}/.local/state/tevprober/mutations`;
  return (lstatOrNull(folder) ? [...Deno.readDirSync(folder)] : []).flatMap((run) =>
    [...Deno.readDirSync(`${folder}/${run.name}`)]
      .map(({ name }) => Deno.readTextFileSync(`${folder}/${run.name}/${name}`))
  );
}

export function assertUntouched(project) {
  assertEquals([project.read("tax.py"), exists(project, NOTE_NAME)], [TAX, false]);
  assertEquals(savedCopies(project), []);
}

/** Makes a killed run's note old, so that restoring need not wait to see that the run has ended. */
export function ageNote(project) {
  if (exists(project, NOTE_NAME)) Deno.utimeSync(project.path(NOTE_NAME), 0, 0);
}

const WAITING_TEST = `import os, time
from tax import tax

def test_tax():
    if tax(100) != 20:
        open("../waiting", "w").close()
        while not os.path.exists("../go"):
            time.sleep(0.02)
    assert tax(100) == 20
`;

/** Starts a run, and returns once its first mutant is in place. The test then waits for `../go`. */
export async function startHeld(project) {
  project.write({ "test_tax.py": WAITING_TEST });
  const child = project.spawn(Deno.execPath(), cliArguments(["mutate", "--timeout", "300"]));
  let hasEnded = false;
  const ended = child.output().then(({ code, stdout, stderr }) => {
    hasEnded = true;
    const text = (bytes) => new TextDecoder().decode(bytes);
    return { code, stdout: text(stdout), stderr: text(stderr) };
  });
  while (!exists(project, "../waiting")) {
    if (hasEnded) throw new Error((await ended).stderr);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  return { child, ended };
}
