/** Running the programs and keeping the files that the selection benchmark needs. */

import { dirname } from "@std/path/dirname";
import { statOrNull } from "../../../lib/io/read.ts";
import type { Program } from "../measure.ts";

/** How a program ended, and how long it took. */
export interface Ended {
  readonly code: number;
  readonly stdout: string;
  readonly stderr: string;
  readonly ms: number;
}

/** Runs a program until it ends or `signal` stops it, whatever its exit code. */
export async function attempt(
  { argv: [program, ...args], ...options }: Program,
  signal?: AbortSignal,
): Promise<Ended> {
  const start = performance.now();
  const { code, stdout, stderr } = await new Deno.Command(program!, {
    ...options,
    args,
    ...signal && { signal },
  }).output();
  const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
  return { code, ms: performance.now() - start, stdout: text(stdout), stderr: text(stderr) };
}

/** Runs a program that must end with one of `codes`. */
export async function succeed(program: Program, codes: readonly number[] = [0]): Promise<Ended> {
  const ended = await attempt(program);
  if (codes.includes(ended.code)) return ended;
  const complaint = ended.stdout.slice(-2000) + ended.stderr.slice(-2000);
  throw new Error(`${program.argv.join(" ")} exited with ${ended.code}\n${complaint}`);
}

/** Git's output, without the last line end. */
export async function git(cwd: string, ...args: string[]): Promise<string> {
  const identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"];
  const argv = ["git", ...identity, "-c", "commit.gpgsign=false", ...args];
  return (await succeed({ argv, cwd })).stdout.trimEnd();
}

/** Removes a file or folder if it is there. */
export function remove(path: string): void {
  if (statOrNull(path)) Deno.removeSync(path, { recursive: true });
}

/** What was kept in a JSON file, if there is one. */
export function load<Kept>(path: string): Kept | undefined {
  return statOrNull(path) ? JSON.parse(Deno.readTextFileSync(path)) : undefined;
}

/** Keeps a value in a JSON file, which a reader never sees half written. */
export function save(path: string, value: unknown): void {
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(`${path}.${Deno.pid}`, JSON.stringify(value));
  Deno.renameSync(`${path}.${Deno.pid}`, path);
}

/** What `compute` gave the first time, so that a stopped benchmark goes on where it was. */
export async function kept<Kept>(path: string, compute: () => Promise<Kept>): Promise<Kept> {
  const value = load<Kept>(path) ?? await compute();
  if (!statOrNull(path)) save(path, value);
  return value;
}
