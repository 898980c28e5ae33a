import { assertEquals } from "@std/assert";
import { join } from "@std/path/join";
import { type Project, REPOSITORY } from "../support/project.ts";

const LEFT_OUT = /^(\.git|\.tools|dist|tests|\..*_cache)$/;

/** Makes the project a committed copy of this repository's source. */
export async function copySource(project: Project): Promise<void> {
  const names = [...Deno.readDirSync(REPOSITORY)].map(({ name }) => name);
  const paths = names.filter((name) => !LEFT_OUT.test(name)).map((name) => join(REPOSITORY, name));
  succeeded(await project.exec("cp", ["-R", ...paths, "."]));
  Deno.symlinkSync(join(REPOSITORY, ".tools"), project.path(".tools"));
  await project.commit();
}

/** Runs one of the tasks in the project's deno.json. */
export function runTask(project: Project, words: string[], env: Record<string, string> = {}) {
  return project.exec(Deno.execPath(), ["task", "--quiet", ...words], { env });
}

/** The output of a program that must have succeeded. */
export function succeeded({ code, stdout, stderr }): string {
  assertEquals(code, 0, stdout + stderr);
  return stdout;
}

/** A file of this repository, as text. */
export function sourceText(path: string): string {
  return Deno.readTextFileSync(join(REPOSITORY, path));
}

/** A project with two tests, of which a change to tax.py can break one. */
export const SHOP = {
  ".gitignore": "__pycache__/\n",
  "pytest.ini": "[pytest]\npythonpath = .\n",
  "tax.py": "def tax(cents):\n    return cents // 5\n",
  "tests/test_tax.py": "from tax import tax\n\n\ndef test_tax():\n    assert tax(100) == 20\n",
  "tests/test_other.py": "def test_other():\n    assert len('a') == 1\n",
};
