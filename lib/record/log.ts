import { join } from "../io/path.ts";

/** What a number in a log stands for: its kind, and what the tracer said with it. */
// deno-lint-ignore no-explicit-any
export type Definition = readonly [number: number, kind: string, ...values: any[]];

/** The token of a process that is pytest itself. */
export const PYTEST = "pytest";

/** The log of one traced process. */
export interface Log {
  readonly name: string;
  /** `pytest`, or the token by which its parent announced it. */
  readonly token: string;
  /** The log of the process that it was forked from, which has its earlier definitions. */
  readonly forkedFrom: string | null;
  readonly startedAt: number;
  /** When it ended, if it did so with the tracer still in place. */
  readonly finishedAt: number | undefined;
  readonly definitions: readonly Definition[];
  entries(): Uint32Array;
}

function definitionsIn(text: string): Definition[] {
  // A process that was killed can leave its last line unfinished.
  return text.split("\n").slice(0, -1).flatMap((line) => JSON.parse(line));
}

function readLog(folder: string, name: string): Log | undefined {
  const definitions = definitionsIn(Deno.readTextFileSync(join(folder, `${name}.jsonl`)));
  if (definitions[0]?.[1] !== "process") return undefined;
  const [, , token, forkedFrom, startedAt] = definitions[0];
  const finished = definitions.findLast(([, kind]) => kind === "finished");
  const entries = () => {
    const bytes = Deno.readFileSync(join(folder, `${name}.log`));
    return new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2);
  };
  const finishedAt = finished?.[2] ? finished[3] : undefined;
  return { name, token, forkedFrom, startedAt, finishedAt, definitions, entries };
}

/** The logs that one pass left in a folder, oldest first. */
export function readLogs(folder: string): Log[] {
  return [...Deno.readDirSync(folder)].filter(({ name }) => name.endsWith(".log"))
    .flatMap(({ name }) => readLog(folder, name.slice(0, -".log".length)) ?? [])
    .sort((a, b) => a.startedAt - b.startedAt);
}
