import { join } from "../io/path.ts";
import { RUN_LIMITS } from "../policy/runner_settings.ts";
import { asPrefix, fileOf } from "../policy/test_ids.ts";
import { KEEPABLE_OPTIONS, optionValues, REFUSED_OPTIONS, startsDebugger } from "./arguments.ts";
import { hermeticRules } from "./hermetic.ts";
import { pytestEnvironment, rootArguments } from "./launch.ts";
import {
  GRACE_SECONDS,
  isShuffled,
  keepsCoverageThreshold,
  outputLimit,
  type SessionRequest,
} from "./request.ts";
import { isEmpty } from "./selection.ts";
import tevprober_hermetic from "./plugin/tevprober_hermetic.py" with { type: "text" };
import tevprober_jobs from "./plugin/tevprober_jobs.py" with { type: "text" };
import tevprober_network from "./plugin/tevprober_network.py" with { type: "text" };
import tevprober_plugin from "./plugin/tevprober_plugin.py" with { type: "text" };
import tevprober_results from "./plugin/tevprober_results.py" with { type: "text" };
import tevprober_selection from "./plugin/tevprober_selection.py" with { type: "text" };
import tevprober_session from "./plugin/tevprober_session.py" with { type: "text" };
import tevprober_supervisor from "./plugin/tevprober_supervisor.py" with { type: "text" };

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
