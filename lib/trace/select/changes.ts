import * as facts from "../facts.ts";
import type { Fact } from "../facts.ts";
import type { Trace } from "../format/model.ts";
import type { Analysis } from "../meaning/analysis.ts";
import { baseOf, folderOf, foldersAbove, foldersOf, isConftest, isPython } from "../paths.ts";
import type { Module, Unparsable } from "../python/module.ts";
import type { Comparison } from "./comparison.ts";
import { Loading } from "./loading.ts";
import { compareModule, wholeModule } from "./python.ts";
import type { Seed } from "./reach.ts";

/** How a file differs from its recording. One that was only `declared` does not. */
export interface FileChange {
  readonly path: string;
  readonly kind: "added" | "removed" | "edited" | "declared";
  /** Whether it is or was a link or a submodule, which stands for other files. */
  readonly indirect: boolean;
  /** Whether a rule accounts for it, should no test have been seen to use it. */
  readonly covered: boolean;
}

/** Why a trace cannot narrow the plan. */
export interface Obstacle {
  readonly kind:
    | "unused_path"
    | "unparsable_path"
    | "configuration_changed"
    | "import_system_changed"
    | "process_state"
    | "unfollowed_session";
  readonly path?: string;
  readonly detail?: string;
}

const CONFIGURATION = /^(\.?pytest\.(ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg)$/;
const START_UP = /^(site|user)customize\.py$|\.pth$/;
const MAY_HOLD_TESTS = /test|spec|check/i;

const extensionOf = (path: string): string => /\.[^./]*$/.exec(path)?.[0] ?? "";

/** Turns changed files into seeds, files to collect again, and obstacles. */
export class ChangeReader {
  readonly seeds: Seed[] = [];
  readonly asleep: Comparison["asleep"] = [];
  readonly obstacles: Obstacle[] = [];
  readonly recollect = new Set<string>();
  /** Those of them that are new and look like tests. */
  readonly newTestFiles = new Set<string>();
  readonly #trace: Trace;
  readonly #analysis: Analysis;
  readonly #analysed: (path: string) => Module | Unparsable;
  readonly #loading: Loading;
  readonly #changed: ReadonlySet<string>;
  readonly #present: ReadonlySet<string>;
  #folders: readonly [ReadonlySet<string>, ReadonlySet<string>] | undefined;

  constructor(
    trace: Trace,
    analysis: Analysis,
    analysed: (path: string) => Module | Unparsable,
    changes: readonly FileChange[],
    present: ReadonlySet<string>,
  ) {
    this.#trace = trace;
    this.#analysis = analysis;
    this.#analysed = analysed;
    this.#loading = new Loading(trace, analysis);
    this.#changed = new Set(changes.map(({ path }) => path));
    this.#present = present;
    for (const change of changes) this.#read(change);
  }

  /** A file that has come or gone, with the folders that came or went with it. */
  #entries(path: string): string[] {
    const [before, after] = this.#folders ??= [
      foldersOf(this.#trace.index.tree.map(([each]) => each)),
      foldersOf(this.#present),
    ];
    return [
      path,
      ...foldersAbove(path).filter((folder) => before.has(folder) !== after.has(folder)),
    ];
  }

  /** Sows the file as data, and says whether any test was seen to use it so. */
  #data({ path, kind }: FileChange): boolean {
    const read: Fact[] = path.endsWith("/")
      ? [facts.listing(path.slice(0, -1))]
      : [facts.content(path)];
    if (kind !== "edited") {
      const entries = kind === "declared" ? [path] : this.#entries(path);
      read.push(
        ...entries.flatMap((entry) => [facts.existence(entry), facts.listing(folderOf(entry))]),
      );
    }
    read.push(...foldersAbove(path).map(facts.below));
    // The entries of a listing tell their sizes with no call that can be watched.
    const listers = this.#trace.readers(facts.listing(folderOf(path)));
    const sizers = new Set(
      listers.length > 0 ? this.#trace.readers(facts.attribute("st_size")) : [],
    );
    const contexts = [listers.filter((context) => sizers.has(context))];
    this.seeds.push({ origin: { path, line: 0, step: "data" }, facts: read, contexts });
    return [...read, facts.existence(path)].some((fact) => this.#trace.readers(fact).length > 0);
  }

  #compare(path: string, role: Comparison["role"]): void {
    const module = this.#analysed(path);
    if ("problem" in module) {
      return void this.obstacles.push({ kind: "unparsable_path", path, detail: module.problem });
    }
    const { seeds, asleep } = this;
    compareModule(
      {
        trace: this.#trace,
        analysis: this.#analysis,
        loading: this.#loading,
        module,
        role,
        seeds,
        asleep,
      },
      (each) => this.#changed.has(each),
    );
  }

  #known({ path, kind }: FileChange): void {
    const { role } = this.#trace.module(path)!;
    if (role === "opaque") {
      this.obstacles.push({
        kind: "unparsable_path",
        path,
        detail: "it could not be read when it was recorded",
      });
    } else if (
      kind === "removed" && baseOf(path) === "__init__.py" && this.#holdsModules(folderOf(path))
    ) {
      this.obstacles.push({ kind: "import_system_changed", path });
    } else if (kind === "edited") this.#compare(path, role);
    else this.seeds.push(wholeModule(this.#trace, path));
  }

  /** Whether a folder still has files that ran, whose names depend on its being a package. */
  #holdsModules(folder: string): boolean {
    return this.#trace.index.modules.some((each) =>
      this.#present.has(each) && baseOf(each) !== "__init__.py" &&
      foldersAbove(each).includes(folder)
    );
  }

  #addedModule(path: string, isUsed: boolean): void {
    const trace = this.#trace;
    const { finder } = this.#analysis.project;
    const names = finder.namesOf(path);
    const base = baseOf(path);
    const ownName = (file: string) =>
      finder.namesOf(file).filter((name, at, all) => !all[at + 1]?.startsWith(`${name}.`));
    const own = ownName(path);
    if (
      own.some((name) => trace.index.loaded.includes(name)) ||
      base === "__init__.py" && this.#holdsModules(folderOf(path))
    ) {
      return void this.obstacles.push({ kind: "import_system_changed", path });
    }
    const wanted = names.map(facts.missing);
    const origin = { path, line: 0, step: "module" } as const;
    this.seeds.push({ origin, facts: isConftest(path) ? [facts.under(folderOf(path))] : wanted });
    const stem = baseOf(path.replace(/(\/__init__)?\.py$/, ""));
    for (const other of trace.index.modules) {
      if (
        isConftest(path) || !other.endsWith(`${stem}.py`) && !other.endsWith(`${stem}/__init__.py`)
      ) continue;
      // pytest refuses two test files that would be imported under one name.
      if (trace.module(other)!.role === "tests") this.recollect.add(other);
      else if (ownName(other).some((name) => own.includes(name))) {
        this.seeds.push({ ...wholeModule(trace, other), origin });
      }
    }
    const isLoaded = isUsed || isConftest(path) || this.newTestFiles.has(path) ||
      wanted.some((fact) => trace.readers(fact).length > 0);
    const module = this.#analysed(path);
    if (isLoaded || "problem" in module) {
      this.#compare(path, this.newTestFiles.has(path) ? "tests" : "module");
    }
  }

  /** Whether a new file is of a kind that pytest collects in that part of the project. */
  #looksCollected(path: string): boolean {
    const top = (each: string) => each.slice(0, each.indexOf("/") + 1);
    return this.#trace.index.collected.some((each) =>
      extensionOf(each) === extensionOf(path) && top(each) === top(path)
    );
  }

  #read(change: FileChange): void {
    const { path, kind, indirect, covered } = change;
    const trace = this.#trace;
    if (path === trace.index.configuration || CONFIGURATION.test(path)) {
      return void this.obstacles.push({ kind: "configuration_changed", path });
    }
    const isUsed = this.#data(change);
    const isReplaced = indirect &&
      (!covered || trace.index.watched.some(([each]) => each.startsWith(`${path}/`)));
    if (isReplaced || kind === "added" && START_UP.test(baseOf(path))) {
      return void this.obstacles.push({ kind: "import_system_changed", path });
    }
    if (trace.module(path)) return this.#known(change);
    if (kind === "added") {
      this.recollect.add(path);
      const holdsTests = isPython(path)
        ? MAY_HOLD_TESTS.test(baseOf(path)) && !isConftest(path)
        : this.#looksCollected(path);
      if (holdsTests) this.newTestFiles.add(path);
      if (isPython(path)) return this.#addedModule(path, isUsed);
      if (holdsTests) return;
    }
    if (!isUsed && !covered) this.obstacles.push({ kind: "unused_path", path });
  }
}
