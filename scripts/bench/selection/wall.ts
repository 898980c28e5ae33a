/** Wall time from change to verdict, for every tool on the same changes. */

import { join } from "@std/path/join";
import { Random } from "../../../lib/audit/faults/random.ts";
import { withFault } from "../../../lib/audit/planting.ts";
import {
  type Durations,
  type Failures,
  isRed,
  sharedFailures,
  shareOf,
} from "../../../lib/audit/score.ts";
import { selectedShare } from "../../../lib/audit/totals.ts";
import { plural } from "../../../lib/document/text.ts";
import { median } from "../measure.ts";
import { adopt, freshCopy, record } from "./copies.ts";
import type { Prepared } from "./projects.ts";
import { attempt, kept } from "./shell.ts";
import { grouped, mean, percent, printSection } from "./tables.ts";
import { recordTestmon, type Tool, TOOLS, type Verdict, verdictOf } from "./tools.ts";
import { knownBaseline, knownFaults } from "./truth.ts";

/** What to measure, and where to keep it. */
export interface WallOptions {
  readonly results: string;
  /** The plain suite is always among them. */
  readonly tools: readonly Tool[];
  readonly sample: number;
  readonly seed: number;
}

interface Timing extends Pick<Verdict, "ms" | "timedOut"> {
  readonly share: number;
  readonly full: boolean;
  /** It left out a failing test, or passed although the whole suite fails. */
  readonly missed: boolean;
  readonly wronglyPassed: boolean;
  /** It gave no verdict where the plain suite gave one. */
  readonly crashed: boolean;
}

/** One change, timed with each tool. */
export interface Timed {
  readonly change: string;
  readonly breaking: boolean;
  readonly timings: Partial<Record<Tool, Timing>>;
}

/** What each tool made of one change, given what the change broke. */
export function timed(
  change: string,
  verdicts: Map<Tool, Verdict>,
  truth: Failures,
  durations: Durations,
): Timed {
  const plain = verdicts.get("plain")!;
  // A test that fails in the truth but not beside the tools is too unsteady to hold against them.
  const failing = sharedFailures(truth, plain.failures);
  const timings = [...verdicts].map(([tool, { ms, code, timedOut, ran, mode }]): [Tool, Timing] => {
    const passed = code === 0 || code === 5 && tool !== "tevprober";
    const crashed = !passed && ran.length === 0 && code !== 1 && !plain.failures.session;
    const wronglyPassed = passed && isRed(failing);
    const seen = new Set(ran);
    const missed = wronglyPassed || !crashed && failing.tests.some((id) => !seen.has(id));
    const share = selectedShare(shareOf({ exact: ran }, durations));
    return [tool, { ms, timedOut, share, full: mode === "FULL", missed, wronglyPassed, crashed }];
  });
  return { change, breaking: isRed(failing), timings: Object.fromEntries(timings) };
}

/** The tools in an order that moves on with each change, so that none always goes first. */
export function inTurn(tools: readonly Tool[], turn: number): Tool[] {
  return tools.map((_, at) => tools[(at + turn) % tools.length]!);
}

/** Records with each tool that needs it, which also compiles every file. */
export async function recordAll(project: Prepared, copy: string, tools: readonly Tool[]) {
  if (tools.some((tool) => tool.startsWith("testmon"))) await recordTestmon(project, copy);
  await adopt(project, copy);
  await record(project, copy);
}

/** How long a tool may take before it counts as hung. */
export function limitFor(project: Prepared): number {
  return 20_000 + 6 * knownBaseline(project)!.wallMs;
}

/** Some of the items, as the seed chooses. */
export function sampleOf<Item>(items: readonly Item[], count: number, random: Random): Item[] {
  const left = [...items];
  return Array.from({ length: Math.min(count, items.length) }, () => random.take(left)!);
}

/** Times a sample of a project's known faults, both those that break a test and those that do not. */
export async function timeFaults(project: Prepared, options: WallOptions): Promise<Timed[]> {
  const { tools, sample, seed } = options;
  const results: Timed[] = [];
  let copy: string | undefined;
  for (const known of sampleOf(knownFaults(project), sample, new Random(seed, project.name))) {
    const file = join(options.results, "wall", project.name, tools.join("+"), `${known.id}.json`);
    results.push(
      await kept(file, async () => {
        if (!copy) await recordAll(project, copy = await freshCopy(project, "wall"), tools);
        const verdicts = new Map<Tool, Verdict>();
        for (const tool of inTurn(tools, results.length)) {
          const run = () => verdictOf(tool, project, copy!, { limitMs: limitFor(project) });
          // A fault that hangs one tool is left out for all, so the others need not wait for it.
          const hung = [...verdicts.values()].find(({ timedOut }) => timedOut);
          verdicts.set(tool, hung ?? await withFault(copy, known.fault, run));
        }
        // Otherwise the next change's first tool would pay for compiling this file.
        const python = join(project.folder, "env", "bin", "python");
        await attempt({ argv: [python, "-m", "compileall", known.fault.path], cwd: copy });
        console.error(`Timed ${project.name} ${known.id}`);
        return timed(known.id, verdicts, known.failures, knownBaseline(project)!.durations);
      }),
    );
  }
  return results;
}

function toolRow(name: string, tool: Tool, changes: readonly Timed[]): (string | number)[] {
  const timings = changes.map(({ timings }) => timings[tool]!);
  const count = (field: keyof Timing) => timings.filter((timing) => timing[field]).length;
  const ratiosOf = (of: Tool) => changes.map(({ timings }) => timings[of]!.ms / timings.plain!.ms);
  const ratios = ratiosOf(tool);
  const testmon = TOOLS.filter((each) => each.startsWith("testmon") && changes[0]!.timings[each])
    .map((each) => mean(ratiosOf(each)));
  return [
    name,
    tool,
    `${(mean(timings.map(({ ms }) => ms)) / 1000).toFixed(2)} s`,
    percent(mean(ratios)),
    percent(median(ratios)),
    testmon.length > 0 ? percent(mean(ratios) / Math.min(...testmon)) : "",
    percent(mean(timings.map(({ share }) => share))),
    tool === "tevprober" ? `${count("full")} of ${changes.length}` : "",
    `${count("missed")} of ${changes.filter(({ breaking }) => breaking).length}`,
    count("wronglyPassed"),
    count("crashed"),
  ];
}

/** Prints each tool's times. A change on which any tool ran out of time is left out for all. */
export function printWall(
  title: string,
  results: ReadonlyMap<Prepared, readonly Timed[]>,
  tools: readonly Tool[],
): void {
  const hung = ({ timings }: Timed) => Object.values(timings).some(({ timedOut }) => timedOut);
  const ended = new Map(
    [...results].map(([project, all]) => [project, all.filter((each) => !hung(each))]),
  );
  const headings = [
    ...["Project", "Tool", "Mean wall time", "Of plain, mean", "Of plain, median"],
    ...[
      "Of the faster testmon",
      "Test time run",
      "FULL plans",
      "Missed",
      "Wrong passes",
      "Crashes",
    ],
  ];
  const narrow = [...ended].flatMap(([{ heldOut }, all]) =>
    heldOut ? [] : all.filter(({ timings }) => !timings.tevprober!.full)
  );
  const groups = grouped(ended);
  if (narrow.length > 0) groups.push(["All whose plan is not FULL", narrow]);
  const rows = groups.flatMap(([name, changes]) =>
    tools.map((tool) => toolRow(`${name}, ${plural(changes.length, "change")}`, tool, changes))
  );
  printSection(title, headings, rows);
  const dropped = [...results.values()].flat().filter(hung).map(({ change }) => change);
  if (dropped.length > 0) {
    console.log(`Left out, as a tool ran out of time: ${dropped.join(", ")}\n`);
  }
}
