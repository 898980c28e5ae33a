/** Throw-away copies of a project, in which changes are made. */

import { join } from "@std/path/join";
import type { Suite } from "../../../lib/audit/suite.ts";
import { ignoreOutputs } from "./prepare.ts";
import { type Prepared, variables } from "./projects.ts";
import { git, remove } from "./shell.ts";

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
  return copy;
}

/** How TEVProber's runner starts the suite in a copy. */
export function suiteIn(project: Prepared, copy: string): Suite {
  return { root: copy, pytest: [project.pytest], env: variables(project, copy) };
}
