import { assertEquals } from "@std/assert";
import type { SessionRequest } from "../../lib/run/request.ts";
import type { Selection } from "../../lib/run/selection.ts";
import { runSession } from "../../lib/run/session.ts";
import { judge } from "../../lib/run/verdict.ts";
import { type CallOptions, lacks, type Project, rule } from "../support/project.ts";

export const PASSING = "def test_a(): pass\ndef test_b(): pass\n";
export const NEVER_IMPORTED = "raise RuntimeError('this file must not be collected')\n";

/** Declares a test on pytest 9, 8 and 7.4. */
export function onEachPytest(name: string, body: (environment: string) => Promise<void>) {
  for (const environment of ["lean", "pytest8", "pytest7"]) {
    Deno.test(`${name} (${environment})`, { ignore: lacks(environment) }, () => body(environment));
  }
}

/** A request that runs in the project's environment alone. */
export function requestFor(project: Project, selection: Selection, options = {}): SessionRequest {
  const unset = Object.fromEntries(Object.keys(Deno.env.toObject()).map((name) => [name, null]));
  return { root: project.root, selection, env: { ...unset, ...project.env }, ...options };
}

export function outcomesOf({ tests }) {
  return Object.fromEntries(tests.map(({ test_id, outcome }) => [test_id, outcome]));
}

/** Runs one session and judges it. `ids` are in the order in which they started. */
export async function runSelection(project: Project, selection: Selection, options = {}) {
  const session = await runSession(requestFor(project, selection, options));
  const verdict = judge(selection, session);
  const ids = session.events.flatMap((event) => event.type === "start" ? event.id : []);
  return { ...verdict, ...session, ids, outcomes: outcomesOf(verdict) };
}

export function assertStatus(run, status: string) {
  assertEquals(run.status, status, `${JSON.stringify(run.problems)}\n${run.output.text}`);
}

/** Writes a policy whose one rule names `ids`, and gives the arguments of `test` that match it. */
export function testArguments(project: Project, ids: string[], fields = {}): string[] {
  project.writePolicy({ rules: [rule("source", ["src/**"], ids)], ...fields });
  return ["test", "--changed-path", "src/app.py"];
}

/** Calls the command line and reads the report from its standard output. */
export async function reportOf(project: Project, args: string[], options: CallOptions = {}) {
  const result = await project.cli(args, options);
  if (result.stdout === "") throw new Error(`No report: ${result.stderr}`);
  return { ...result, report: JSON.parse(result.stdout) };
}
