import { fileError } from "../io/failure.ts";
import { join } from "../io/path.ts";
import { lstatOrNull } from "../io/read.ts";
import { loadParser } from "../trace/python/parser.ts";
import { applyEdit, type Fault } from "./faults/fault.ts";
import { Planter } from "./faults/planter.ts";
import { chooseTargets, type Usage } from "./faults/targets.ts";

/** A file's text with any byte order mark, or nothing if it is not UTF-8 text. */
export function textOf(file: string): string | undefined {
  const bytes = Deno.readFileSync(file);
  try {
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    return text.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}

/** A planter for the files of a copy, which must be unchanged whenever it is asked for a fault. */
export async function planterFor(
  root: string,
  paths: readonly string[],
  usage: Usage,
  seed: number,
): Promise<Planter> {
  const sizes = new Map<string, number>();
  for (const path of paths) {
    const info = lstatOrNull(join(root, path));
    // Writing through a link could reach the user's own files.
    if (info?.isFile) sizes.set(path, info.size);
  }
  const read = (path: string) => textOf(join(root, path));
  return new Planter(chooseTargets(sizes, usage), seed, read, await loadParser());
}

let latestStamp = 0;

/** Gives a file a time of its own. Python trusts bytecode of the same size and second. */
export function stamp(file: string): void {
  latestStamp = Math.max(latestStamp, Math.ceil(Date.now() / 1000)) + 1;
  Deno.utimeSync(file, latestStamp, latestStamp);
}

function rewrite(file: string, text: string): void {
  try {
    Deno.writeTextFileSync(file, text);
    stamp(file);
  } catch (error) {
    throw fileError("plant a fault in", file, error);
  }
}

/** Does `work` while a copy holds a fault. `work` is given the file's text as it was. */
export async function withFault<Result>(
  root: string,
  fault: Fault,
  work: (original: string) => Promise<Result>,
): Promise<Result> {
  const file = join(root, fault.path);
  const original = textOf(file)!;
  rewrite(file, applyEdit(original, fault));
  try {
    return await work(original);
  } finally {
    rewrite(file, original);
  }
}
