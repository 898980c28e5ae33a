import { join } from "../io/path.ts";
import { RUN_LIMITS, type RunnerSettings } from "../policy/runner_settings.ts";
import { asPrefix, fileOf } from "../policy/test_ids.ts";
import { KEEPABLE_OPTIONS, optionValues, REFUSED_OPTIONS, startsDebugger } from "./arguments.ts";
import type { SessionEvent } from "./events.ts";
import { hermeticRules } from "./hermetic.ts";
import { pytestEnvironment, rootArguments } from "./launch.ts";
import type { Durations } from "./partition.ts";
import { isEmpty, type Selection } from "./selection.ts";
import tevprober_hermetic from "./plugin/tevprober_hermetic.py" with { type: "text" };
import tevprober_jobs from "./plugin/tevprober_jobs.py" with { type: "text" };
import tevprober_network from "./plugin/tevprober_network.py" with { type: "text" };
import tevprober_plugin from "./plugin/tevprober_plugin.py" with { type: "text" };
import tevprober_results from "./plugin/tevprober_results.py" with { type: "text" };
import tevprober_selection from "./plugin/tevprober_selection.py" with { type: "text" };
import tevprober_session from "./plugin/tevprober_session.py" with { type: "text" };
import tevprober_supervisor from "./plugin/tevprober_supervisor.py" with { type: "text" };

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

function pluginRequest(request: SessionRequest, folder: string): object {
  const explicit = explicitArguments(request);
  const { selection } = request;
  const named = (selection.named ?? []).map(asPrefix);
  const xdist = request.xdist !== false && !request.collectOnly && !request.interactive &&
    !isEmpty(selection) && !startsDebugger(explicit);
  return {
    selection: {
      whole: selection.whole ?? false,
      named_paths: named.filter((id) => !id.includes("::")),
      named_tests: named.filter((id) => id.includes("::")),
      exact: selection.exact ?? [],
      recollect: (selection.recollect ?? [])
        .map(({ path, spared_test_ids, unless_imported = [] }) => ({
          path,
          spared: spared_test_ids,
          unless_imported,
        })),
      share: selection.share
        ? {
          files: [...new Set(selection.share.test_ids.map(fileOf))],
          foreign: selection.share.foreign,
        }
        : null,
    },
    order: request.order ?? null,
    order_seed: isShuffled(request) ? request.orderSeed ?? request.seed ?? 0 : null,
    hermetic: request.settings?.hermetic ? hermeticRules(request.root, request.settings) : null,
    job: request.job ?? null,
    coverage_folder: request.coverageOfJobs?.folder ?? null,
    collect_only: request.collectOnly ?? false,
    seed: request.seed ?? 0,
    options: optionValues(xdist, isShuffled(request) || request.order !== undefined),
    // With no keyboard, --trace quits each test before its first line and calls that a pass.
    keepable: KEEPABLE_OPTIONS.filter((name) => name !== "trace" || request.interactive),
    explicit_arguments: explicit,
    passthrough: request.passthrough ?? [],
    refused: REFUSED_OPTIONS,
    keep_coverage_threshold: keepsCoverageThreshold(request),
    capture_limit: Math.max(outputLimit(request), RUN_LIMITS.maxOutputBytes.default),
    edited_sources: (request.changedPaths ?? []).filter((path) => path.endsWith(".py")),
    interactive: request.interactive ?? false,
    runner_pid: Deno.pid,
    grace_seconds: GRACE_SECONDS,
    plugin_settings: request.plugins?.settings ?? {},
    plugin_folder: request.plugins?.folder ?? join(folder, "private"),
  };
}

/** What of a request decides how pytest is started. The plugin reads the rest once it has loaded. */
export type LaunchRequest = Omit<SessionRequest, "selection">;

/** How to start pytest, and the plugin's sources by module name. */
export interface Launch {
  readonly args: string[];
  readonly env: Record<string, string>;
  readonly sources: Readonly<Record<string, string>>;
}

function explicitArguments({ settings, args, passthrough }: LaunchRequest): string[] {
  return [settings?.pytest_args, args, passthrough].flatMap((each) => each ?? []);
}

/** How pytest is started for a session in `folder`. */
export function launchOf(request: LaunchRequest, folder: string): Launch {
  const { root, settings = {}, plugins } = request;
  const optional = {
    ...settings.hermetic && { tevprober_hermetic },
    ...(request.job || request.coverageOfJobs) && { tevprober_jobs },
    ...plugins?.modules,
  };
  const sources = {
    tevprober_plugin,
    tevprober_results,
    tevprober_selection,
    tevprober_session,
    tevprober_supervisor,
    ...settings.hermetic && { tevprober_network },
    ...plugins?.helpers,
    ...optional,
  };
  const loaded = ["tevprober_plugin", ...Object.keys(optional)];
  return {
    args: [
      ...loaded.flatMap((name) => ["-p", name]),
      ...rootArguments(root, join(folder, "empty.ini")),
      ...explicitArguments(request),
    ],
    env: pytestEnvironment(root, settings, request.env ?? {}, join(folder, "modules")),
    sources,
  };
}

/** Lays the plugin out in a session's empty folder. */
export function stagePlugin({ sources }: Launch, folder: string): void {
  for (const name of ["modules", "events", "private"]) Deno.mkdirSync(join(folder, name));
  for (const [name, source] of Object.entries(sources)) {
    Deno.writeTextFileSync(join(folder, "modules", `${name}.py`), source);
  }
  Deno.writeTextFileSync(join(folder, "empty.ini"), "[pytest]\n");
}

/** Gives the plugin its request, in one step, since it may be looking already. */
export function stageRequest(request: SessionRequest, folder: string): void {
  Deno.writeTextFileSync(join(folder, "draft"), JSON.stringify(pluginRequest(request, folder)));
  Deno.renameSync(join(folder, "draft"), join(folder, "request.json"));
}
