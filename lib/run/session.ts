import { ProberError } from "../document/error.ts";
import { systemCode } from "../io/failure.ts";
import { join } from "../io/path.ts";
import type { RunnerSettings } from "../policy/runner_settings.ts";
import { eventOf, EventReader, type SessionEvent } from "./events.ts";
import { BoundedOutput, type Output } from "./output.ts";
import {
  GRACE_SECONDS,
  outputLimit,
  type SessionRequest,
  type Started,
  timeLimit,
} from "./request.ts";
import type { Problem } from "./results.ts";
import { Redactor } from "./secrets.ts";
import { removeFolder, startPytest } from "./start.ts";

/** Why the runner stopped pytest. `lingered`: it had finished, but threads kept it alive. */
type Stop = "timeout" | "aborted" | "lingered";

/** How a session ended. */
export type Ending =
  | { readonly kind: "exited"; readonly code: number }
  | { readonly kind: Stop | "unneeded" }
  | { readonly kind: "unstarted"; readonly problem: Problem };

/** All that one pytest session did. */
export interface Session {
  readonly events: readonly SessionEvent[];
  readonly ending: Ending;
  readonly output: Output;
  readonly durationMs: number;
  /** For any text of `events` that is shown or stored. */
  readonly redactor: Redactor;
  /** The policy's settings, some of which bear on the verdict. */
  readonly settings?: RunnerSettings | undefined;
  /** Each job's own session, if there were several. */
  readonly parts?: readonly Session[];
}

const POLL_MS = 50;
/** A job stands still until its collection has been read. */
const JOB_POLL_MS = 10;
const LINGER_MS = 3000;
const DRAIN_MS = 1000;
const CHUNK_BYTES = 64 * 1024;
const SMALL_CHUNK_BYTES = 2048;

/** Waits for a promise, but no longer than `ms`. Says whether it settled. */
async function within(ms: number, promise: Promise<unknown>): Promise<boolean> {
  let timer;
  const late = new Promise<boolean>((resolve) => timer = setTimeout(resolve, ms, false));
  try {
    return await Promise.race([promise.then(() => true), late]);
  } finally {
    clearTimeout(timer);
  }
}

/** Copies a child's output until it ends. The result waits for the rest after the child's exit. */
function copyOutput(child: Deno.ChildProcess, output: BoundedOutput): () => Promise<void> {
  const readers = [child.stdout, child.stderr].map((stream) => stream.getReader({ mode: "byob" }));
  let wake = () => {};
  let exited = false;
  const copied = Promise.all(readers.map(async (reader) => {
    // One buffer serves every read, so a flood of output leaves no garbage.
    for (let buffer = new ArrayBuffer(CHUNK_BYTES);;) {
      const { done, value: chunk } = await reader.read(new Uint8Array(buffer));
      if (done) return;
      buffer = chunk.buffer;
      output.add(chunk);
      // pytest flushes a dot for each test; waking for every one would slow a large suite.
      if (chunk.length < SMALL_CHUNK_BYTES && !exited) {
        await within(POLL_MS, new Promise<void>((resolve) => wake = resolve));
      }
    }
  }));
  // A callback's error is thrown where the copy is awaited.
  copied.catch(() => {});
  return async () => {
    exited = true;
    wake();
    // A process that escaped the supervisor can hold the pipes open for ever.
    if (!await within(DRAIN_MS, copied)) await Promise.all(readers.map((each) => each.cancel()));
  };
}

/** Asks the plugin's supervisor to end pytest and all under it, and insists if there is none. */
async function stop(child: Deno.ChildProcess, folder: string, supervised: boolean): Promise<void> {
  const attempt = (action: () => void) => {
    try {
      action();
    } catch {
      // The process has just ended, or the folder is gone and the signals must do.
    }
  };
  const patienceMs = (2 * GRACE_SECONDS + 1) * 1000;
  attempt(() => Deno.writeTextFileSync(join(folder, "stop"), ""));
  if (supervised && Deno.build.os !== "windows" && await within(patienceMs, child.status)) return;
  attempt(() => child.kill("SIGTERM"));
  if (!await within(patienceMs, child.status)) attempt(() => child.kill("SIGKILL"));
  await child.status;
}

/** Gathers events until the child has ended, by itself or because it had to be stopped. */
async function watch(
  child: Deno.ChildProcess,
  request: SessionRequest,
  folder: string,
  events: SessionEvent[],
): Promise<Ending> {
  const reader = new EventReader(join(folder, "events"));
  const deadline = performance.now() + (timeLimit(request) ?? Infinity) * 1000;
  let lingerDeadline = Infinity;
  const gather = () => {
    for (const event of reader.read()) {
      events.push(event);
      if (event.type === "finished" && event.threads > 0) {
        lingerDeadline = performance.now() + LINGER_MS;
      }
      request.onEvent?.(event);
    }
  };
  let timer;
  try {
    const stopped = new Promise<Stop>((resolve, reject) => {
      timer = setInterval(() => {
        try {
          gather();
        } catch (error) {
          reject(error);
        }
        if (request.signal?.aborted) resolve("aborted");
        else if (performance.now() > lingerDeadline) resolve("lingered");
        else if (performance.now() > deadline) resolve("timeout");
      }, request.job ? JOB_POLL_MS : POLL_MS);
    });
    let first: Deno.CommandStatus | Stop | undefined;
    try {
      first = await Promise.race([child.status, stopped]);
    } finally {
      if (typeof first !== "object") await stop(child, folder, !!eventOf(events, "loaded"));
    }
    gather();
    if (typeof first === "string") return { kind: first };
    return request.signal?.aborted ? { kind: "aborted" } : { kind: "exited", code: first.code };
  } finally {
    clearInterval(timer);
    reader.close();
  }
}

async function follow(
  { child, folder }: Started,
  request: SessionRequest,
  output: BoundedOutput,
  events: SessionEvent[],
): Promise<Ending> {
  const drain = request.interactive ? undefined : copyOutput(child, output);
  try {
    return await watch(child, request, folder, events);
  } finally {
    await drain?.();
  }
}

function problemOf(error: unknown): Problem {
  if (error instanceof ProberError) return { message: error.message, hint: error.hint };
  // Only the system's own errors have a code; anything else is a fault of the program.
  if (!(error instanceof Error) || systemCode(error) === undefined) throw error;
  return {
    message: `Cannot use a temporary folder: ${error.message}`,
    hint: "Free some space, or set TMPDIR to a folder that can be written",
  };
}

/**
 * Runs pytest once, within the request's limits, and leaves no process or file behind.
 * A pytest that cannot start is an ending, not an error. Several sessions can run at once.
 */
export async function runSession(request: SessionRequest): Promise<Session> {
  const started = performance.now();
  const redactor = new Redactor(
    { ...request.settings?.env, ...Deno.env.toObject() },
    request.settings?.secret_variables,
  );
  const output = new BoundedOutput(outputLimit(request), redactor, request.onOutput);
  const events: SessionEvent[] = [];
  let ending: Ending = { kind: "aborted" };
  let pytest: Started | undefined;
  try {
    if (!request.signal?.aborted) {
      pytest = startPytest(request);
      ending = await follow(pytest, request, output, events);
    }
  } catch (error) {
    ending = { kind: "unstarted", problem: problemOf(error) };
  } finally {
    if (pytest) removeFolder(pytest.folder);
  }
  const durationMs = performance.now() - started;
  return {
    events,
    ending,
    output: output.finish(),
    durationMs,
    redactor,
    settings: request.settings,
  };
}

/** What stands for a session when there is nothing to run and pytest is not started. */
export function sessionWithoutTests(): Session {
  return {
    events: [],
    ending: { kind: "unneeded" },
    output: { text: "", total_bytes: 0, truncated: false },
    durationMs: 0,
    redactor: new Redactor(Deno.env.toObject()),
  };
}
