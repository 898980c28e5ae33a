import { ProberError } from "../document/error.ts";
import { entryOf } from "../document/sets.ts";
import { quote } from "../document/text.ts";
import { basename, join, resolve } from "../io/path.ts";
import { statOrNull } from "../io/read.ts";
import type { Session } from "../run/session.ts";
import { preferredPytest, venvPrograms } from "../run/launch.ts";
import { type Baseline, baselineOf, usageIn, watched } from "./baseline.ts";
import type { ProjectCopy } from "./copy.ts";
import { textOf } from "./planting.ts";
import { EVERYTHING, incompleteness, runSuite, type Suite } from "./suite.ts";

const WINDOWS = Deno.build.os === "windows";
const USUAL_IMPORT_ROOTS = ["", "src/", "lib/"];
const MOST_ATTEMPTS = 3;

/** What stands between the folders of PATH or PYTHONPATH. */
export const SEPARATOR: string = WINDOWS ? ";" : ":";

/** One of the project's modules that the tests took from outside the copy. */
export interface Stray {
  readonly name: string;
  readonly file: string;
  /** The folder of the copy from which it could be imported, if there is one. */
  readonly importRoot: string | undefined;
}

/** A module's path from the folder that it is imported from. */
function importPath(name: string, file: string): string {
  const parts = name.split(".");
  const last = basename(file);
  return [...last.startsWith("__init__.") ? parts : parts.slice(0, -1), last].join("/");
}

/** Finds the copy's own file for a module that was installed, as tox and `pip install .` do. */
function installedTwins(copy: ProjectCopy): (path: string, file: string) => string | undefined {
  const all = new Set(copy.paths);
  const byName = new Map<string, string[]>();
  for (const path of copy.paths) entryOf(byName, basename(path), () => []).push(path);
  return (path, file) => {
    const prefixes = (byName.get(basename(file)) ?? [])
      .filter((own) => own === path || own.endsWith(`/${path}`))
      .map((own) => own.slice(0, -path.length))
      .filter((prefix) => !all.has(`${prefix}__init__.py`) || USUAL_IMPORT_ROOTS.includes(prefix));
    const isSame = (prefix: string) => {
      const own = join(copy.root, prefix, path);
      if (!statOrNull(own)?.size || !statOrNull(file)?.isFile) return false;
      return textOf(own) === textOf(file);
    };
    const prefix =
      prefixes.find((each) => path.includes("/") && USUAL_IMPORT_ROOTS.includes(each)) ??
        prefixes.find(isSame);
    return prefix === undefined ? undefined : join(copy.root, prefix, path);
  };
}

/** The project's modules that a watched session imported from anywhere but the copy. */
export function straysOf(session: Session, copy: ProjectCopy): Stray[] {
  const installedTwin = installedTwins(copy);
  const modules = new Map(usageIn(session).flatMap(({ modules }) => Object.entries(modules)));
  return [...modules].filter(([, file]) => !copy.holds(file)).flatMap(([name, file]) => {
    const path = importPath(name, file);
    const twin = copy.twinOf(file) ?? installedTwin(path, file);
    if (twin === undefined) return [];
    const folder = resolve(twin, path.replace(/[^/]+/g, ".."));
    return [{ name, file, importRoot: join(folder, path) === twin ? folder : undefined }];
  });
}

/** The error for tests that would never meet a change to the copy. */
export function strayError({ name, file }: Stray): ProberError {
  return new ProberError(
    "precondition",
    `The tests import ${quote(name)} from ${quote(file)}, not from the audit's copy of the project`,
    "Remove whatever puts that place first on sys.path, and name the folders to import from, " +
      "relative to the root, in the policy's runner.pythonpath",
  );
}

/** The suite, set to run in the copy with the user's own Python environment. */
function moved(suite: Suite, copy: ProjectCopy, importRoots: ReadonlySet<string>): Suite {
  const inherited = suite.settings?.env?.PYTHONPATH ?? Deno.env.get("PYTHONPATH") ?? "";
  const folders = inherited.split(SEPARATOR).filter(Boolean).map((folder) => {
    const place = resolve(copy.original, folder);
    return copy.twinOf(statOrNull(place) ? Deno.realPathSync(place) : place) ?? place;
  });
  const local = venvPrograms(copy.original);
  const programs = (Deno.env.get("PATH") ?? "").split(SEPARATOR).filter(Boolean);
  const env = {
    PYTHONPATH: [...importRoots, ...folders].join(SEPARATOR),
    ...!suite.pytest && statOrNull(local) ? { PATH: [...programs, local].join(SEPARATOR) } : {},
    // `uv run` would install the copy into that environment, in place of the user's project.
    UV_PROJECT_ENVIRONMENT: null,
  };
  const pytest = suite.pytest ?? preferredPytest(copy.original);
  return { ...suite, root: copy.root, env, pytest };
}

/**
 * Runs everything in the copy, and proves that the tests import the project from there. An editable
 * or installed project is overridden through PYTHONPATH. Throws a `precondition` error if that fails.
 */
export async function establishBaseline(
  copy: ProjectCopy,
  usual: Suite,
): Promise<{ suite: Suite; baseline: Baseline }> {
  const importRoots = new Set<string>();
  // Collecting shows most of what is amiss, for less than a run of everything.
  for (let attempt = 0;; attempt++) {
    const suite = moved(usual, copy, importRoots);
    const run = await runSuite({ ...watched(suite), collectOnly: attempt === 0 }, EVERYTHING);
    const strays = straysOf(run.session, copy);
    if (attempt > 0 && strays.length === 0) {
      const fault = incompleteness(run);
      if (fault) throw fault;
      return { suite, baseline: baselineOf(run, copy.root) };
    }
    const known = importRoots.size;
    for (const folder of usageIn(run.session).flatMap(({ search_path }) => search_path)) {
      const twin = copy.twinOf(folder);
      if (twin !== undefined) importRoots.add(twin);
    }
    for (const { importRoot } of strays) if (importRoot) importRoots.add(importRoot);
    const isStuck = importRoots.size === known || attempt === MOST_ATTEMPTS;
    if (strays[0] && isStuck) throw strayError(strays[0]);
  }
}
