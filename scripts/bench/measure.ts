/** Helpers that every benchmark shares: fair timing against a peer, peak memory, and a verdict. */

import { fromFileUrl } from "@std/path/from-file-url";
import { join } from "@std/path/join";
import { resolve } from "@std/path/resolve";

/** The checkout that holds the benchmarks. */
export const REPOSITORY: string = fromFileUrl(new URL("../..", import.meta.url));

// A developer's Python keeps its bytecode, and compiling would hide every other cost.
Deno.env.delete("PYTHONDONTWRITEBYTECODE");

/** A program to measure. Any exit code but `exitCode` (default 0) stops the benchmark. */
export interface Program {
  readonly argv: readonly string[];
  readonly cwd?: string;
  readonly env?: Record<string, string>;
  readonly exitCode?: number;
}

/** Something to time: a program, or a function in this process. */
export type Subject = Program | (() => unknown);

/** One line of results. It meets its target when `value` is at most `limit`. */
export interface Row {
  readonly name: string;
  readonly measured: string;
  readonly target: string;
  readonly value: number;
  readonly limit: number;
}

/** An installed `tevprober`, from the wheel or the executable, to measure in place of the source. */
const INSTALLED = Deno.env.get("BENCH_TEVPROBER");

/** The command line that is measured. */
export function tevprober(...args: string[]): string[] {
  return INSTALLED ? [resolve(INSTALLED), ...args] : fromSource(...args);
}

/** The command line, run from source. */
export function fromSource(...args: string[]): string[] {
  const permissions = ["--allow-read", "--allow-write", "--allow-env", "--allow-run"];
  return [Deno.execPath(), "run", ...permissions, join(REPOSITORY, "cli.ts"), ...args];
}

/** A program in one of the Python environments that scripts/setup installs. */
export function tool(environment: string, program: string): string {
  return join(REPOSITORY, ".tools", environment, "bin", program);
}

async function execute({ argv, exitCode = 0, ...options }: Program, stdout: "null" | "piped") {
  const [program, ...args] = argv;
  const output = await new Deno.Command(program!, { ...options, args, stdin: "null", stdout })
    .output();
  if (output.code === exitCode) return output;
  const complaint = new TextDecoder().decode(output.stderr.subarray(-2000));
  throw new Error(`${argv.join(" ").slice(0, 300)} exited with ${output.code}\n${complaint}`);
}

/** The wall time of one run, in milliseconds. */
export async function timeMs(subject: Subject): Promise<number> {
  const start = performance.now();
  await (typeof subject === "function" ? subject() : execute(subject, "null"));
  return performance.now() - start;
}

/** The middle value, or the mean of the middle two. */
export function median(values: readonly number[]): number {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/**
 * Each subject's median time in milliseconds. Subjects take turns, and a different one starts each
 * round, so that a change in the machine's load falls on all alike.
 */
export async function medianTimes<Name extends string>(
  subjects: Record<Name, Subject>,
  { runs = 11, warmups = 1 }: { runs?: number; warmups?: number } = {},
): Promise<Record<Name, number>> {
  const entries = Object.entries<Subject>(subjects)
    .map(([name, subject]) => ({ name, subject, times: [] as number[] }));
  for (let round = 0; round < warmups + runs; round++) {
    for (let turn = 0; turn < entries.length; turn++) {
      const { subject, times } = entries[(round + turn) % entries.length]!;
      const ms = await timeMs(subject);
      if (round >= warmups) times.push(ms);
    }
  }
  const medians = entries.map(({ name, times }) => [name, median(times)]);
  return Object.fromEntries(medians) as Record<Name, number>;
}

// Deno cannot see a child's resource usage. Linux counts kibibytes, and macOS bytes.
const PEAK_BYTES = `
import resource, subprocess, sys
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(code)
`;

/** The peak resident memory of the largest process in one run, in megabytes. */
export async function peakMemoryMb(program: Program): Promise<number> {
  const argv = [tool("dev", "python"), "-c", PEAK_BYTES, ...program.argv];
  const { stdout } = await execute({ ...program, argv }, "piped");
  return Number(new TextDecoder().decode(stdout)) / 1e6;
}

function duration(ms: number): string {
  return ms < 1000 ? `${ms.toFixed(1)} ms` : `${(ms / 1000).toFixed(2)} s`;
}

/** A time whose target is at most `ratio` times its peer's, plus `plusMs`. */
export function timeRow(
  name: string,
  ms: number,
  peerMs: number,
  { ratio, plusMs = 0 }: { ratio: number; plusMs?: number },
): Row {
  return {
    name,
    measured: `${duration(ms)} against ${duration(peerMs)}: ${(ms / peerMs).toPrecision(3)} times`,
    target: `${ratio} times${plusMs ? ` plus ${duration(plusMs)}` : ""}`,
    value: ms,
    limit: peerMs * ratio + plusMs,
  };
}

/** A peak memory whose target is at most `limitMb`. */
export function memoryRow(name: string, mb: number, limitMb: number): Row {
  const [measured, target] = [`${mb.toFixed(0)} MB`, `${limitMb.toFixed(0)} MB`];
  return { name, measured, target, value: mb, limit: limitMb };
}

/** Prints the rows as a Markdown table, and returns whether all met their targets. */
export function printTable(rows: readonly Row[]): boolean {
  const met = (row: Row): boolean => row.value <= row.limit;
  const head = ["Case", "Measured", "At most", "Result"];
  const body = rows.map((row) => [row.name, row.measured, row.target, met(row) ? "met" : "MISSED"]);
  const widths = head.map((_, at) => Math.max(...[head, ...body].map((row) => row[at]!.length)));
  for (const cells of [head, widths.map((width) => "-".repeat(width)), ...body]) {
    console.log(`| ${cells.map((cell, at) => cell.padEnd(widths[at]!)).join(" | ")} |`);
  }
  console.log(
    `\nDeno ${Deno.version.deno}, ${Deno.build.target}, ${navigator.hardwareConcurrency} cores` +
      (INSTALLED ? `, with ${INSTALLED}` : ""),
  );
  return rows.every(met);
}
