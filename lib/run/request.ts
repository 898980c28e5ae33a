import { RUN_LIMITS, type RunnerSettings } from "../policy/runner_settings.ts";
import type { SessionEvent } from "./events.ts";
import type { Durations } from "./partition.ts";
import type { Selection } from "./selection.ts";

/** More Python for a session. It can import `emit`, `id_of`, `SETTINGS` and `FOLDER` from
 * `tevprober_session`. */
export interface ExtraPlugins {
  /** Sources by module name, loaded with `-p` before conftests and installed plugins. */
  readonly modules: Readonly<Record<string, string>>;
  /** Sources that are not plugins. They can be imported until collection starts. */
  readonly helpers?: Readonly<Record<string, string>>;
  /** JSON, which becomes `SETTINGS`. */
  readonly settings?: Readonly<Record<string, unknown>>;
  /** Becomes `FOLDER`, and is the caller's to remove. By default one that ends with the session. */
  readonly folder?: string;
}

/** A pytest, and the temporary folder of its session. */
export interface Started {
  readonly child: Deno.ChildProcess;
  readonly folder: string;
}

/** How to run pytest, whichever tests are selected. */
export interface SessionOptions {
  /** The project's root as a real, absolute path. */
  readonly root: string;
  /** The program and its first arguments. By default pytest from the root's `.venv` or PATH. */
  readonly pytest?: readonly string[] | undefined;
  /** Overrides the policy's limit. */
  readonly timeoutSeconds?: number | undefined;
  /** Overrides the policy's limit. */
  readonly maxOutputBytes?: number | undefined;
  /** A user's arguments for pytest. Those that select are refused. */
  readonly passthrough?: readonly string[];
  /** The caller's own arguments for pytest, which are not checked. */
  readonly args?: readonly string[];
  /** Variables to set, or with `null` to remove. */
  readonly env?: Readonly<Record<string, string | null>>;
  /** Ids in the order to run them, before all others. */
  readonly order?: readonly string[];
  /** Shuffles by the seed, beneath any `order`. By default as the policy says. */
  readonly randomOrder?: boolean | undefined;
  /** How many pytest processes may share the tests. Only `runJobs` starts more than one. */
  readonly jobs?: number | undefined;
  /** What to balance jobs and shards by. */
  readonly durations?: Durations | undefined;
  readonly plugins?: ExtraPlugins;
  /** `false` keeps all tests in one process even if the project uses xdist. */
  readonly xdist?: boolean;
  /** Gives pytest the terminal: its output is not kept, and only an explicit timeout applies. */
  readonly interactive?: boolean;
  /** A pytest that is already starting. It is used if it was started as this session needs. */
  readonly standby?: { take(request: SessionRequest): Started | undefined } | undefined;
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: SessionEvent) => void;
  /** Receives pytest's output as it comes, redacted and bounded. */
  readonly onOutput?: (text: string) => void;
}

/** One pytest session. */
export interface SessionRequest extends SessionOptions {
  readonly selection: Selection;
  readonly settings?: RunnerSettings;
  /** For a random order, and for pytest-randomly unless the project fixes its own. */
  readonly seed?: number;
  /** For the random order alone. */
  readonly orderSeed?: number;
  /** Files that may have been edited since Python compiled them. */
  readonly changedPaths?: readonly string[];
  readonly collectOnly?: boolean;
  /** Makes the session one of several, which have a folder in common. They count from 0. */
  readonly job?: { index: number; count: number; folder: string; run_id: string };
  /** Makes the session report the coverage that jobs left in a folder, of the whole suite or not. */
  readonly coverageOfJobs?: { folder: string; whole: boolean };
}

/** How long pytest may take to tear its fixtures down once it is told to stop. */
export const GRACE_SECONDS = 2;

/** Whether a session answers for the project's coverage threshold. */
export function keepsCoverageThreshold(request: SessionRequest): boolean {
  const { selection, collectOnly, job, coverageOfJobs } = request;
  return coverageOfJobs?.whole ?? (!!selection.whole && !selection.share && !collectOnly && !job);
}

/** Whether a session shuffles its tests by the seed. */
export function isShuffled({ randomOrder, settings }: SessionRequest): boolean {
  return randomOrder ?? settings?.random_order ?? false;
}

/** The most output that a session keeps. */
export function outputLimit(request: SessionRequest): number {
  return request.maxOutputBytes ?? request.settings?.max_output_bytes ??
    RUN_LIMITS.maxOutputBytes.default;
}

/** How long a session may take, if there is a limit. */
export function timeLimit(request: SessionRequest): number | undefined {
  if (request.interactive) return request.timeoutSeconds;
  return request.timeoutSeconds ?? request.settings?.timeout_seconds ??
    RUN_LIMITS.timeoutSeconds.default;
}
