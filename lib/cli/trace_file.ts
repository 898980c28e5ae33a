import { ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";
import { join } from "../io/path.ts";
import { readBytes, statOrNull } from "../io/read.ts";
import { isStream, writeAtomically } from "../io/write.ts";
import { decodeTrace } from "../trace/format/decode.ts";
import type { Trace, TraceContent } from "../trace/format/model.ts";

/** Where the trace is, from the root, unless `--trace` says otherwise. */
export const DEFAULT_TRACE_PATH = ".tevprober/default.trace";

/** Some thirty times the trace of 100,000 tests. */
const MAX_TRACE_BYTES = 256 * 1024 * 1024;

/** The file that `--trace` names, or the default one. */
export function traceFile(root: string, flag: string | undefined): string {
  return flag ?? join(root, DEFAULT_TRACE_PATH);
}

/** A trace that must be there and whole. */
export async function readTrace(file: string): Promise<Trace> {
  const hint = "Make one with `tevprober record`";
  return await decodeTrace(
    await readBytes(file, { what: "the trace", maxBytes: MAX_TRACE_BYTES, hint }),
    file,
  );
}

/** The trace of a whole suite if there is one; else what is wrong with it, or "" if there is no file. */
export async function findTrace(file: string): Promise<Trace | string> {
  if (!statOrNull(file)) return "";
  try {
    const trace = await readTrace(file);
    return trace.index.partial ? "it holds one shard of the suite" : trace;
  } catch (error) {
    if (!(error instanceof ProberError)) throw error;
    // A plan holds nothing of the machine, so not the error's own words, which name the file.
    return "it is damaged, or is not a trace";
  }
}

/** Whether a file starts as a trace does. */
export function isTraceFile(file: string): boolean {
  if (!statOrNull(file)?.isFile) return false;
  const start = new Uint8Array(32);
  const opened = Deno.openSync(file);
  opened.readSync(start);
  opened.close();
  return new TextDecoder().decode(start).startsWith('{"schema":"TEVPROBER_TRACE_V');
}

/** Refuses a file for a trace that holds something else, which recording would destroy. */
export function checkTraceTarget(file: string): void {
  const isFree = file.endsWith(".trace") || !statOrNull(file)?.size || isTraceFile(file);
  if (isFree && !isStream(file)) return;
  const why = isStream(file) ? "it is not a file" : "it holds something else";
  const message = `Cannot write a trace to ${quote(file)}: ${why}`;
  throw new ProberError("usage", message, "Name another file with --trace");
}

/** Writes a trace whole or not at all, and gives its size. In `.tevprober/`, git is told to ignore it. */
export async function writeTrace(
  root: string,
  file: string,
  content: TraceContent,
): Promise<number> {
  const { encodeTrace } = await import("../trace/format/encode.ts");
  const bytes = await encodeTrace(content);
  await writeAtomically(file, bytes);
  const ignores = join(root, ".tevprober", ".gitignore");
  // It ignores itself too, so that recording leaves nothing to commit.
  if (statOrNull(join(root, ".tevprober")) && !statOrNull(ignores)) {
    await writeAtomically(ignores, "/.gitignore\n*.trace\n");
  }
  return bytes.length;
}
