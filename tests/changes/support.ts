import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { callLibrary, type CallOptions, Project, rule } from "../support/project.ts";

export const RULES = [
  rule("billing", ["billing/**"], ["tests/test_billing.py"]),
  rule("shop", ["shop/**"], ["tests/test_shop.py"]),
];

/** A project with two areas and a rule for each. */
export function shop(files: Record<string, string> = {}) {
  const project = new Project({
    "billing/util.py": "A = 1\n",
    "shop/cart.py": "B = 1\n",
    ...files,
  });
  project.writePolicy({ rules: RULES });
  return project;
}

export async function committedShop(files: Record<string, string> = {}) {
  const project = shop(files);
  await project.commit();
  return project;
}

/** Makes `path` a submodule that holds one file, core.py. */
export async function addSubmodule(project: Project, path: string) {
  project.write({ "../library/core.py": "C = 1\n" });
  for (const args of [["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]]) {
    await project.git("-C", "../library", ...args);
  }
  const source = project.path("../library");
  await project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", source, path);
  await project.commit();
}

export async function plan(project: Project, args: string[], options: CallOptions = {}) {
  const { stdout, stderr } = await project.cli(["plan", ...args], options);
  assert(stdout, stderr);
  return JSON.parse(stdout);
}

export async function changedSince(project: Project, ref = "HEAD", options: CallOptions = {}) {
  return (await plan(project, [`--since=${ref}`], options)).changed_paths;
}

/** Asserts that planning is refused, with a message that holds each phrase. Returns the message. */
export async function refused(
  project: Project,
  args: string[],
  phrases: string[],
  options: CallOptions = {},
) {
  const { code, stdout, stderr } = await project.cli(["plan", ...args], options);
  assertEquals([code, stdout], [2, ""], stderr);
  for (const phrase of phrases) assertStringIncludes(stderr, phrase);
  return stderr;
}

const MODULES = ["tree", "tree_seal", "since"].map((name) => `lib/changes/${name}.ts`);

/** Evaluates an expression that uses lib/changes, with the project's own environment. */
export async function evaluate(project: Project, expression: string, options: CallOptions = {}) {
  const { stdout, stderr } = await callLibrary(project, MODULES, `return ${expression};`, options);
  assert(stdout, stderr);
  return JSON.parse(stdout);
}
