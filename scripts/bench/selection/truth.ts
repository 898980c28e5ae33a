/** Plants faults and keeps what each does to the whole suite. No selector has a part in it. */

import { join } from "@std/path/join";
import { type Baseline, baselineOf, bounded, watched } from "../../../lib/audit/baseline.ts";
import { describeEdit, type Fault, type Place, PLACES } from "../../../lib/audit/faults/fault.ts";
import { planterFor, withFault } from "../../../lib/audit/planting.ts";
import { faultId } from "../../../lib/audit/replay_faults.ts";
import { isRed, newFailures } from "../../../lib/audit/score.ts";
import { EVERYTHING, incompleteness, runSuite, type Suite } from "../../../lib/audit/suite.ts";
import { establishTruth, type Truth } from "../../../lib/audit/truth.ts";
import { listFiles } from "../../../lib/changes/tree.ts";
import { freshCopy, suiteIn } from "./copies.ts";
import type { Prepared } from "./projects.ts";
import { git, kept, load, save } from "./shell.ts";

/** A planted fault with its truth. */
export interface Known extends Truth, ReturnType<typeof describeEdit> {
  readonly id: string;
  readonly fault: Fault;
}

/** The most of a project's breaking faults that may break nothing but an import. */
const IMPORT_SHARE = 0.08;

/** A place is given up when it has had this many tries for each breaking fault, and one more. */
const PATIENCE = 6;

function truthFile(project: Prepared, name: string): string {
  return join(project.folder, `truth-${project.version}`, `${name}.json`);
}

/** The suite without any fault, once `findTruth` has run it. */
export function knownBaseline(project: Prepared): Baseline | undefined {
  return load(truthFile(project, "baseline"));
}

/** The faults that have been tried so far, in order, whether they break a test or not. */
export function knownFaults(project: Prepared): Known[] {
  const ids = load<string[]>(truthFile(project, "index")) ?? [];
  return ids.map((id) => load<Known>(truthFile(project, id))!);
}

/** A fault on one line. */
export function describe({ id, fault, line, before, after }: Omit<Known, "failures">): string {
  const short = (text: string) => JSON.stringify(text.slice(0, 70));
  return `${id} ${fault.path}:${line} (${fault.place}, ${fault.kind}) ` +
    `${short(before)} to ${short(after)}`;
}

/** The suite with limits on processor time. The clock's is lax, for a run at low priority. */
export function patientSuite(project: Prepared, copy: string, baseline: Baseline): Suite {
  const timeoutSeconds = 600 + baseline.wallMs / 25;
  return bounded({ ...suiteIn(project, copy), timeoutSeconds }, baseline);
}

async function measureBaseline(project: Prepared, copy: string): Promise<Baseline> {
  const run = await runSuite(watched(suiteIn(project, copy)), EVERYTHING);
  const fault = incompleteness(run);
  if (fault) throw fault;
  const baseline = baselineOf(run, copy);
  if (!baseline.usage.imported.includes(`${project.sources}/__init__.py`)) {
    throw new Error(`The tests of ${project.name} do not import the copy`);
  }
  return baseline;
}

/** Measures the tests' durations again, and keeps the rest, on which the choice of faults depends. */
export async function retime(project: Prepared): Promise<void> {
  const known = knownBaseline(project);
  const fresh = await measureBaseline(project, await freshCopy(project, "timing"));
  const { durations, wallMs } = fresh;
  save(truthFile(project, "baseline"), { ...known ?? fresh, durations, wallMs });
}

async function tryFault(project: Prepared, suite: Suite, baseline: Baseline, fault: Fault) {
  const id = await faultId(fault);
  return await kept(truthFile(project, id), async (): Promise<Known> => {
    await git(suite.root, "clean", "--force", "-d");
    return await withFault(suite.root, fault, async (original) => {
      const { failures } = await runSuite(suite, EVERYTHING);
      const truth = await establishTruth(suite, newFailures(failures, baseline.failures));
      return { id, fault, ...describeEdit(original, fault), ...truth };
    });
  });
}

/** Plants faults until `wanted` of them break a test, in the places that have the fewest so far. */
export async function findTruth(project: Prepared, wanted: number, seed: number): Promise<void> {
  const copy = await freshCopy(project, "truth");
  const baseline = await kept(truthFile(project, "baseline"), () => measureBaseline(project, copy));
  const suite = patientSuite(project, copy, baseline);
  const planter = await planterFor(copy, await listFiles(copy), baseline.usage, seed);
  const earlier = load<string[]>(truthFile(project, "index")) ?? [];
  const tallies = PLACES.map((place: Place) => ({ place, tried: 0, breaking: 0 }));
  const ids: string[] = [];
  for (let [breaking, importsOnly] = [0, 0]; breaking < wanted;) {
    const [tally] = tallies.filter((each) => each.tried < PATIENCE * (each.breaking + 1))
      .sort((a, b) => a.breaking - b.breaking || a.tried - b.tried);
    if (!tally) throw new Error(`Only ${breaking} faults break a test of ${project.name}`);
    const fault = planter.nextIn(tally.place);
    tally.tried = fault ? tally.tried + 1 : Infinity;
    if (!fault) continue;
    const known = await tryFault(project, suite, baseline, fault);
    const { tests } = known.failures;
    const onlyImports = isRed(known.failures) && tests.length === 0;
    if (onlyImports && importsOnly + 1 > IMPORT_SHARE * wanted) continue;
    if (onlyImports) importsOnly++;
    if (isRed(known.failures)) [breaking, tally.breaking] = [breaking + 1, tally.breaking + 1];
    ids.push(known.id);
    if (earlier.includes(known.id)) continue;
    save(truthFile(project, "index"), [...new Set([...earlier, ...ids])]);
    const result = onlyImports ? "an import fails" : `${tests.length} fail`;
    console.error(`${project.name} ${breaking}/${wanted}: ${result}: ${describe(known)}`);
  }
}
