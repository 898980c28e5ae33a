import { ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";
import { join, resolve } from "../io/path.ts";
import { statOrNull } from "../io/read.ts";
import { optionalVariable } from "../io/variables.ts";
import type { RunnerSettings } from "../policy/runner_settings.ts";

const WINDOWS = Deno.build.os === "windows";

/** Variables that change what pytest runs or how it judges, or that aim git at the repository. */
const AMBIENT = new RegExp(
  "^(PYTEST_(ADDOPTS|PLUGINS|DISABLE_PLUGIN_AUTOLOAD|CURRENT_TEST|XDIST_(WORKER.*|TESTRUNUID))|" +
    "PYTHON(WARNINGS|OPTIMIZE|INSPECT)|" +
    "GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|NAMESPACE|GRAFT_FILE|" +
    "SHALLOW_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|" +
    "CONFIG|CONFIG_PARAMETERS))$",
);

/** pytest's environment: the caller's, cleaned, with the policy's and then `extra` on top. */
export function pytestEnvironment(
  root: string,
  settings: RunnerSettings,
  extra: Readonly<Record<string, string | null>>,
  modules: string,
): Record<string, string> {
  const inherited = Object.entries(Deno.env.toObject()).filter(([name]) => !AMBIENT.test(name));
  // A fixed hash seed keeps ids that come from sets the same in every process and run.
  const merged = {
    ...Object.fromEntries(inherited),
    PYTHONHASHSEED: "0",
    ...settings.env,
    ...extra,
  };
  const environment = Object.fromEntries(
    Object.entries(merged).filter((entry): entry is [string, string] => entry[1] !== null),
  );
  environment.PYTHONPATH = [
    ...(settings.pythonpath ?? []).map((folder) => resolve(root, folder)),
    environment.PYTHONPATH,
    modules,
  ].filter(Boolean).join(WINDOWS ? ";" : ":");
  return environment;
}

/** The files that can configure pytest, with what marks one that does. */
const CONFIG_FILES: readonly (readonly [string, RegExp])[] = [
  ["pytest.toml", /^/],
  [".pytest.toml", /^/],
  ["pytest.ini", /^/],
  [".pytest.ini", /^/],
  ["pyproject.toml", /^[ \t[]*["']?tool["']?\s*\.\s*["']?pytest\b/m],
  ["tox.ini", /^\[pytest\]/m],
  ["setup.cfg", /^\[(tool:)?pytest\]/m],
];

/** Arguments that keep pytest from taking settings or conftests from above the root. */
export function rootArguments(root: string, emptyConfig: string): string[] {
  const configured = CONFIG_FILES.some(([name, mark]) => {
    try {
      return mark.test(Deno.readTextFileSync(join(root, name)));
    } catch (error) {
      // pytest explains a file that cannot be read better than this could.
      return !(error instanceof Deno.errors.NotFound);
    }
  });
  const anchors = ["--rootdir=.", "--confcutdir=."];
  if (configured) return anchors;
  const hasProject = statOrNull(join(root, "pyproject.toml"))?.isFile;
  return [...anchors, "-c", hasProject ? "pyproject.toml" : emptyConfig];
}

function refusal(program: string, cause: Error): ProberError {
  const variable = /\b(DY)?LD_\w+/.exec(cause.message)?.[0];
  const [reason, hint] = variable
    ? [
      `Deno starts no program under a scoped --allow-run while ${variable} is set`,
      `Grant --allow-run without a list, or unset ${variable} if Python does not need it`,
    ]
    : cause instanceof Deno.errors.NotFound
    ? [
      "it was not found",
      "Install pytest and activate its environment, or name it, as in --pytest 'uv run pytest'",
    ]
    : [cause.message, "Check that it is installed and executable, and that --allow-run covers it"];
  return new ProberError("tool", `Cannot start ${quote(program)}: ${reason}`, hint, { cause });
}

/** Where a root's own environment has its programs. */
export function venvPrograms(root: string): string {
  return join(root, ".venv", WINDOWS ? "Scripts" : "bin");
}

function venvPytest(root: string): string {
  return join(venvPrograms(root), WINDOWS ? "pytest.exe" : "pytest");
}

/** The root's own pytest, unless an environment is active. One on PATH would lack its packages. */
export function preferredPytest(root: string): string[] | undefined {
  const isActive = optionalVariable("VIRTUAL_ENV") || optionalVariable("CONDA_PREFIX");
  return !isActive && statOrNull(venvPytest(root)) ? [venvPytest(root)] : undefined;
}

/** Starts `command`, or else pytest from the root's `.venv` or PATH. Throws a `tool` error. */
export function spawnPytest(
  root: string,
  command: readonly string[] | undefined,
  options: Deno.CommandOptions & { args: string[] },
): Deno.ChildProcess {
  const usual = [preferredPytest(root) ?? [], ["pytest"], [venvPytest(root)]]
    .filter((words) => words.length > 0);
  let failure: ProberError | undefined;
  for (const [program, ...words] of command ? [command] : usual) {
    try {
      const args = [...words, ...options.args];
      return new Deno.Command(program!, { ...options, args, cwd: root, clearEnv: true }).spawn();
    } catch (error) {
      failure ??= refusal(program!, error as Error);
    }
  }
  throw failure;
}
