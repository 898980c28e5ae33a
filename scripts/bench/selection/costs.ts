/** What recording and planning cost, against their targets. */

import { join } from "@std/path/join";
import { planterFor, withFault } from "../../../lib/audit/planting.ts";
import { listFiles } from "../../../lib/changes/tree.ts";
import type { Plan } from "../../../lib/plan/schema.ts";
import type { Report } from "../../../lib/report/schema.ts";
import { median, medianTimes, memoryRow, peakMemoryMb, type Row, timeRow } from "../measure.ts";
import { adopt, freshCopy, prober, record, recordedCopy, traceIn } from "./copies.ts";
import type { Prepared } from "./projects.ts";
import { succeed } from "./shell.ts";
import { pytest, recordTestmon, testmonBytes } from "./tools.ts";

const EDITS = 5;

/** Times recording against the plain suite and testmon, and compares what the two keep. */
export async function recordingRows(project: Prepared, runs: number): Promise<Row[]> {
  const copy = await freshCopy(project, "recording");
  await adopt(project, copy);
  // Collecting compiles the files, which would otherwise fall to whichever went first.
  await succeed(pytest(project, copy, ["--collect-only"]));
  const passes: number[] = [];
  const { plain, whole, testmon } = await medianTimes({
    plain: pytest(project, copy, []),
    testmon: () => recordTestmon(project, copy),
    async whole() {
      const report: Report = JSON.parse((await record(project, copy)).stdout);
      passes.push(report.duration_ms);
    },
  }, { runs, warmups: 0 });
  const [ours, theirs] = [Deno.statSync(traceIn(copy)).size, testmonBytes(copy)];
  const kilobytes = (bytes: number) => `${Math.round(bytes / 1000)} kB`;
  const { name } = project;
  return [
    timeRow(`${name}: one pass, against the plain suite`, median(passes), plain, { ratio: 1.3 }),
    timeRow(`${name}: whole recording, against testmon's`, whole, testmon, { ratio: 1 }),
    {
      name: `${name}: trace, against testmon's data`,
      measured: `${kilobytes(ours)} against ${kilobytes(theirs)}: ${
        (ours / theirs).toFixed(3)
      } times`,
      target: "0.25 times",
      value: ours,
      limit: theirs / 4,
    },
  ];
}

/** Times `plan` for seeded edits to one function each, against collecting and an empty script. */
export async function planningRows(
  project: Prepared,
  { runs, seed, afresh }: { runs: number; seed: number; afresh: boolean },
): Promise<Row[]> {
  const copy = await recordedCopy(project, afresh);
  const imported = (await listFiles(copy)).filter((path) =>
    path.startsWith(`${project.sources}/`) && path.endsWith(".py")
  );
  const planter = await planterFor(copy, imported, { imported, opened: [], testFiles: [] }, seed);
  const script = join(project.folder, "empty.ts");
  Deno.writeTextFileSync(script, "");
  const plan = prober(project, copy, "plan", "--since", "HEAD");
  const subjects = { plan, empty: { argv: [Deno.execPath(), "run", script] } };
  const edits = [];
  for (let count = 0; count < EDITS; count++) {
    edits.push(
      await withFault(copy, planter.nextIn("function")!, async () => {
        const { mode, reasons }: Plan = JSON.parse((await succeed(plan)).stdout);
        if (mode !== "CAUSAL") console.error(`A plan for ${project.name} is ${mode}: ${reasons}`);
        return {
          ...await medianTimes(subjects, { runs: 3, warmups: 0 }),
          mb: await peakMemoryMb(plan),
        };
      }),
    );
  }
  const { collect } = await medianTimes(
    { collect: pytest(project, copy, ["--collect-only", "-qq"]) },
    { runs, warmups: 0 },
  );
  const [ms, empty] = [
    median(edits.map((each) => each.plan)),
    median(edits.map((each) => each.empty)),
  ];
  const name = `${project.name}: planning one edit`;
  const rows = [
    timeRow(`${name}, against collecting`, ms, collect, { ratio: 0.1 }),
    timeRow(`${name}, against an empty script`, ms, empty, { ratio: 8 }),
  ];
  // The target is whichever of the two allows more.
  const [laxer] = rows.toSorted((a, b) => b.limit - a.limit);
  return [laxer!, memoryRow(`${name}, memory`, Math.max(...edits.map(({ mb }) => mb)), 500)];
}
