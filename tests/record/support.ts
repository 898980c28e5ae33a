import { assertEquals } from "@std/assert";
import { applyCase } from "../support/cases.ts";
import { isOlderThan, type Project } from "../support/project.ts";

export const BASE = {
  "pytest.ini": "[pytest]\npythonpath = .\n",
  ".gitignore": "__pycache__/\n.pytest_cache/\n*.local\n",
  "shop/__init__.py": "",
};

/** Runs the command line, which must exit with `code`. */
export async function call(project: Project, args: string[], code = 0, options = {}) {
  const result = await project.cli(args, options);
  assertEquals(result.code, code, result.stderr);
  return result;
}

export async function planOf(project: Project, args: string[] = [], options = {}) {
  return JSON.parse((await call(project, ["plan", ...args], 0, options)).stdout);
}

/** Makes some edits for the length of `body`. */
export async function whileEdited(project: Project, edit, body) {
  const before = Object.fromEntries(edit.map(([path]) => [path, project.read(path)]));
  applyCase(project, { edit });
  try {
    return await body();
  } finally {
    project.write(before);
  }
}

/** The sorted names of the tests that a plan selects, which must be CAUSAL. */
export function namesIn({ mode, test_ids, causes }) {
  assertEquals([mode, causes], ["CAUSAL", []]);
  return test_ids.map((id) => id.split("::").at(-1)).sort();
}

/** What one edit would select. The file is put back. */
export function reachOf(project: Project, path, find, replace, args: string[] = []) {
  const plan = async () => namesIn(await planOf(project, args));
  return whileEdited(project, [[path, find, replace]], plan);
}

/** Writes files into a site-packages outside the project, which its commands then have. */
export function install(project: Project, files: Record<string, string>): void {
  project.env.PYTHONPATH = project.path("../site-packages");
  for (const [path, text] of Object.entries(files)) {
    project.write({ [`../site-packages/${path}`]: text });
  }
}

/** The file that says a distribution is installed. */
export function distribution(name: string, version: string): Record<string, string> {
  const text = `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`;
  return { [`${name}-${version}.dist-info/METADATA`]: text };
}

/** Whether setup had only a Python before 3.12, on which a test of exact selections cannot hold. */
export const FOLLOWS_ONLY_FUNCTIONS = isOlderThan("lean", 12);
