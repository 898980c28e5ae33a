import { entryOf } from "../document/sets.ts";
import {
  type Check,
  isNumber,
  isSwitch,
  isTable,
  isText,
  isTexts,
  listOf,
  optional,
  shaped,
} from "../document/shape.ts";
import { join } from "../io/path.ts";
import type { Groups } from "./partition.ts";

/** One attempt at a test. Each phase is its name and outcome, such as `call passed`. */
export interface EndEvent {
  readonly type: "end";
  readonly id: string;
  readonly phases: readonly string[];
  readonly seconds: number;
  readonly details?: readonly { outcome: string; message: string; text: string }[];
}

/** A folder, file or class that failed or skipped itself while it was collected. */
export interface CollectorEvent {
  readonly type: "collector";
  readonly id: string;
  readonly outcome: "failed" | "skipped";
  readonly message: string;
  readonly text: string;
}

/** All that a job collected, before it is given its part. */
export interface OfferedEvent {
  readonly type: "offered";
  readonly ids: readonly string[];
  readonly groups: Groups;
}

/**
 * What the plugin observes, not yet redacted. Under xdist each worker sends its own `collected`
 * and `collector` events, and events keep their order only within one process.
 */
export type SessionEvent =
  | { type: "loaded"; python: string; pytest: string; optimized: boolean }
  | {
    type: "configured";
    plugins: Record<string, string>;
    coverage?: boolean;
    coverage_threshold: boolean;
  }
  | { type: "refused"; options: readonly string[] }
  | CollectorEvent
  | OfferedEvent
  | { type: "collected"; ids: readonly string[]; deselected: readonly string[]; groups?: Groups }
  | { type: "start"; id: string }
  | EndEvent
  | { type: "finished"; code: number; threads: number }
  | { type: "plugin"; name: string; data: unknown }
  | { type: "damaged" };

/** The first event of a type. */
export function eventOf<T extends SessionEvent["type"]>(
  events: readonly SessionEvent[],
  type: T,
): Extract<SessionEvent, { type: T }> | undefined {
  return events.find((event) => event.type === type) as Extract<SessionEvent, { type: T }>;
}

const SHAPES = new Map(Object.entries(
  {
    loaded: shaped({ python: isText, pytest: isText, optimized: isSwitch }),
    configured: shaped({ plugins: isTable, coverage: isSwitch, coverage_threshold: isSwitch }),
    refused: shaped({ options: isTexts }),
    collector: shaped({
      id: isText,
      outcome: (value) => value === "failed" || value === "skipped",
      message: isText,
      text: isText,
    }),
    offered: shaped({ ids: isTexts, groups: isTable }),
    collected: shaped({ ids: isTexts, deselected: isTexts, groups: optional(isTable) }),
    start: shaped({ id: isText }),
    end: shaped({
      id: isText,
      phases: isTexts,
      seconds: isNumber,
      details: optional(listOf(shaped({ outcome: isText, message: isText, text: isText }))),
    }),
    finished: shaped({ code: isNumber, threads: isNumber }),
    plugin: shaped({ name: isText }),
  } satisfies Record<Exclude<SessionEvent["type"], "damaged">, Check>,
));

function parseEvent(line: string): SessionEvent {
  try {
    const event = JSON.parse(line);
    if (SHAPES.get(event.type)?.(event)) return event;
  } catch {
    // A test wrote to the plugin's file, or the disk filled up.
  }
  return { type: "damaged" };
}

/** Follows the files of JSON lines that pytest's processes append to. */
export class EventReader {
  readonly #folder: string;
  readonly #files = new Map<string, { file: Deno.FsFile; partial: string }>();
  readonly #buffer = new Uint8Array(256 * 1024);
  // The plugin writes ASCII, so no character spans two reads.
  readonly #decoder = new TextDecoder();

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** The events written since the last call. */
  *read(): Generator<SessionEvent> {
    try {
      for (const { name } of Deno.readDirSync(this.#folder)) {
        const path = join(this.#folder, name);
        entryOf(this.#files, name, () => ({ file: Deno.openSync(path), partial: "" }));
      }
    } catch (error) {
      // A test may empty the temporary folder; the files that are open still work.
      if (!(error instanceof Deno.errors.NotFound)) throw error;
    }
    for (const source of this.#files.values()) {
      for (let size; (size = source.file.readSync(this.#buffer));) {
        const lines = this.#decoder.decode(this.#buffer.subarray(0, size)).split("\n");
        lines[0] = source.partial + lines[0];
        source.partial = lines.pop()!;
        for (const line of lines) yield parseEvent(line);
      }
    }
  }

  close(): void {
    for (const { file } of this.#files.values()) file.close();
  }
}
