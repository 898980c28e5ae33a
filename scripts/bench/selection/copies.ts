/** Throw-away copies of a project, in which changes are made. */

import { join } from "@std/path/join";
import type { Suite } from "../../../lib/audit/suite.ts";
import { traceFile } from "../../../lib/cli/trace_file.ts";
import { statOrNull } from "../../../lib/io/read.ts";
import type { Policy } from "../../../lib/policy/policy.ts";
import { DEFAULT_POLICY_PATH } from "../../../lib/policy/schema.ts";
import { type Program, tevprober } from "../measure.ts";
import { ignoreOutputs } from "./prepare.ts";
import { type Prepared, variables } from "./projects.ts";
import { type Ended, git, load, remove, save, succeed } from "./shell.ts";

/** A new clone of `origin` in the project's folder, in place of any with that name. */
export async function freshCopy(
  project: Prepared,
  name: string,
  origin = project.source,
): Promise<string> {
  const copy = join(project.folder, "copies", name);
  remove(copy);
  await git(project.folder, "clone", "--shared", origin, copy);
  ignoreOutputs(copy);
  // A clone leaves out the same tests as the source distribution.
  if (project.deselected && origin !== project.source) {
    Deno.copyFileSync(join(project.source, "pytest.ini"), join(copy, "pytest.ini"));
    Deno.writeTextFileSync(join(copy, ".git", "info", "exclude"), "/pytest.ini\n", {
      append: true,
    });
  }
  return copy;
}

/** How TEVProber's runner starts the suite in a copy. */
export function suiteIn(project: Prepared, copy: string): Suite {
  return { root: copy, pytest: [project.pytest], env: variables(project, copy) };
}

/** Arguments that every tool's pytest gets: go on after a broken import, and only give a verdict. */
export const COMMON_ARGUMENTS = ["--continue-on-collection-errors", "--tb=no"];

/** TEVProber's command line in a copy. */
export function prober(project: Prepared, copy: string, ...args: string[]): Program {
  return { argv: tevprober(...args), cwd: copy, env: variables(project, copy) };
}

/** Gives a copy the policy that a newcomer gets. Git ignores it, so any commit can have it. */
export async function adopt(project: Prepared, copy: string): Promise<void> {
  remove(join(copy, ".tevprober"));
  Deno.writeTextFileSync(join(copy, ".git", "info", "exclude"), "/.tevprober/\n", { append: true });
  await succeed(prober(project, copy, "init"));
  const file = join(copy, DEFAULT_POLICY_PATH);
  const policy = load<Policy>(file)!;
  save(file, { ...policy, runner: { ...policy.runner, pytest_args: ["--tb=no"] } });
}

/** Where a copy's trace is. */
export function traceIn(copy: string): string {
  return traceFile(copy, undefined);
}

/** Records a copy's whole suite. Standard output has the report. */
export function record(project: Prepared, copy: string): Promise<Ended> {
  remove(traceIn(copy));
  return succeed(prober(project, copy, "record", "--pytest", project.pytest), [0, 1]);
}

/** A copy with a policy and a trace, which is kept until `afresh` asks for another. */
export async function recordedCopy(project: Prepared, afresh: boolean): Promise<string> {
  const copy = join(project.folder, "copies", "recorded");
  if (afresh || !statOrNull(traceIn(copy))) {
    console.error(`Recording ${project.name}`);
    await adopt(project, await freshCopy(project, "recorded"));
    await record(project, copy);
  }
  // A run that was killed may have left a fault in place.
  await git(copy, "checkout", "--", ".");
  return copy;
}
