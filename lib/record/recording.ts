import { readTree, type Tree } from "../changes/tree.ts";
import { ProberError } from "../document/error.ts";
import { sortedSet } from "../document/sets.ts";
import { quote, shortList } from "../document/text.ts";
import { join } from "../io/path.ts";
import { statOrNull } from "../io/read.ts";
import { fileOf } from "../policy/test_ids.ts";
import type { Run } from "../report/build.ts";
import { copyDiffers, environmentOf, foundIn } from "../run/environment_check.ts";
import { eventOf } from "../run/events.ts";
import type { SessionOptions } from "../run/request.ts";
import { isFailure } from "../run/results.ts";
import type { Always, Trace, TraceContent } from "../trace/format/model.ts";
import { isPython } from "../trace/paths.ts";
import { enclosing, type Statement } from "../trace/python/module.ts";
import { loadParser } from "../trace/python/parser.ts";
import type { Store } from "../trace/python/uses.ts";
import { Sources } from "../trace/sources.ts";
import { analyse, assemble, type Circumstances, modulesOf } from "./assemble.ts";
import { carry, doubtImports } from "./carry.ts";
import { Ledger } from "./ledger.ts";
import { SeenWrites } from "./link.ts";
import { type Pass, readPass } from "./pass.ts";
import { addTest, settlePasses, settlerOf } from "./settle.ts";
import { probeSites, type Sites, StoreFinder } from "./sites.ts";
import { packagesOf, Stage } from "./stage.ts";
import { supersededContexts } from "./superseded.ts";

/** What puts a session under the tracer. */
export type Tracing = Required<Pick<SessionOptions, "plugins" | "env">>;

const YIELD_EVERY_MS = 30;

function refusal(message: string, hint: string): ProberError {
  return new ProberError("precondition", `Cannot record: ${message}`, hint);
}

/**
 * The tests of each process of a pass, last first. Work that is done once shows only if the second
 * pass retraces the first exactly, whatever shuffled the tests or shared them out.
 */
function retraced({ processes }: Pass): string[][] {
  const taken = new Set<string>();
  return processes.map((visits) =>
    visits.filter(({ draft, name }) => draft.kind === "test" && !taken.has(name) && taken.add(name))
      .map(({ name }) => name).reverse()
  ).filter((ids) => ids.length > 0);
}

/** Tells the stores that outlived a test in the first pass. */
function lastingStores(
  ledger: Ledger,
  pass: Pass,
): (statement: Statement, store?: Store) => boolean {
  const shared = new Set<Statement>();
  // A closure's variable lasts if a test ran the inner function and not the outer one.
  for (const { draft } of pass.processes.flat()) {
    const inner: Statement[] = [];
    const entered = new Set<Statement>();
    for (const atom of draft.atoms) {
      const located = ledger.atoms[atom]!;
      if (typeof located === "number") continue;
      const { statement } = located;
      if (statement.kind !== "def") entered.add(enclosing(statement)!);
      if (statement.uses.cells.length + statement.uses.stores.length > 0) inner.push(statement);
    }
    for (const statement of inner) {
      const definition = enclosing(statement);
      if (definition && (definition.atImport || !entered.has(enclosing(definition)!))) {
        shared.add(statement);
      }
    }
  }
  return (statement, store) =>
    ledger.stored.has(statement) || ledger.lingering.has(statement) ||
    store?.target.root === "class" ||
    store?.target.root === "cell" && shared.has(statement);
}

/** One recording: a pass in the usual order, whose verdict counts, and one backwards. */
export class Recording {
  readonly #tree: Tree;
  readonly #stage: Stage;
  readonly #ledger = new Ledger();
  #sources!: Sources;
  #first!: { run: Run; pass: Pass; finder: StoreFinder; seen: SeenWrites };

  constructor(tree: Tree) {
    this.#tree = tree;
    this.#stage = new Stage(tree);
  }

  /** Runs the first pass through `run`, and reads the sources while pytest starts. */
  async firstPass<R extends Run>(run: (tracing: Tracing) => Promise<R>): Promise<R> {
    const running = run(this.#stage.begin());
    const sites = new Map<string, Sites>();
    let over = false;
    running.finally(() => over = true).catch(() => {});
    try {
      this.#sources = new Sources(this.#tree.root, await loadParser());
      let last = 0;
      for (const path of this.#tree.files.keys()) {
        const module = isPython(path) && !path.startsWith("../") && !over &&
          this.#sources.module(path);
        if (module) sites.set(path, probeSites(module));
        if (performance.now() - last < YIELD_EVERY_MS) continue;
        await new Promise((resolve) => setTimeout(resolve));
        last = performance.now();
      }
    } finally {
      this.#stage.publish(sites);
    }
    return await running;
  }

  #checkCopies(): void {
    const { root } = this.#tree;
    const differing = [...this.#ledger.copies].filter(([path, copy]) =>
      this.#ledger.used.has(path) && statOrNull(join(root, path))?.isFile &&
      copyDiffers(join(root, path), copy)
    ).map(([path]) => path);
    if (differing.length === 0) return;
    throw refusal(
      `the tests use an installed copy of the project that differs from it: ${
        shortList(sortedSet(differing), quote, 3).join(", ")
      }`,
      "Install the project again, or install it as editable",
    );
  }

  /** Reads the first pass, and gives what puts the second under the tracer and in its order. */
  beginSecondPass(run: Run): Tracing & { readonly order: readonly string[] } {
    const [ledger, sources] = [this.#ledger, this.#sources];
    const pass = readPass(this.#stage.logs, ledger, sources);
    if (pass.imports.length === 0 || !foundIn(run.session.events)) {
      throw refusal(
        "pytest ended before the tracer had finished",
        "The cause is in pytest's output",
      );
    }
    this.#checkCopies();
    const analysis = analyse(this.#tree, ledger, sources, pass.imports[0]!.standard);
    const modules = modulesOf(ledger, sources);
    const finder = new StoreFinder(analysis.effects, modules);
    const keeps = lastingStores(ledger, pass);
    this.#first = { run, pass, finder, seen: new SeenWrites(ledger, analysis) };
    const shares = retraced(pass);
    const tracing = this.#stage.begin(shares.map((ids) => ids.length));
    this.#stage.publish(
      new Map(modules.map((module) => [module.path, finder.sites(module, keeps)])),
    );
    return { ...tracing, order: shares.flat() };
  }

  #addTests(again: Run | undefined, second: Pass): void {
    const ledger = this.#ledger;
    const { run: { verdict, session }, pass } = this.#first;
    const followed = ({ processes }: Pass) =>
      new Set(processes.flat().filter(({ ended }) => ended).map(({ name }) => name));
    const [forward, backward] = [followed(pass), followed(second)];
    const passedAgain = new Set(
      again?.verdict.tests.filter(({ outcome }) => !isFailure(outcome) && outcome !== "skipped")
        .map(({ test_id }) => test_id),
    );
    const results = new Map(verdict.tests.map((result) => [result.test_id, result]));
    const bad = new Map<string, Always>();
    for (const { test_id, outcome } of verdict.tests) {
      if (outcome === "skipped") bad.set(test_id, outcome);
      else if (isFailure(outcome) || outcome === "flaky") bad.set(test_id, "failed");
    }
    for (const id of eventOf(session.events, "collected")?.ids ?? []) {
      // An id that holds a secret stays out of the trace, so its test is new to every plan.
      if (session.redactor.redact(id) !== id) {
        ledger.uncollected.add(fileOf(id));
        continue;
      }
      addTest(ledger, id, results.get(id)?.duration_ms ?? 0);
      const traced = results.has(id) && forward.has(id) && backward.has(id);
      ledger.tests.get(id)!.always = bad.get(id) ??
        (!traced ? "untraced" : passedAgain.has(id) ? undefined : "order");
    }
    for (const event of session.events) {
      if (event.type !== "collector") continue;
      const path = fileOf(event.id);
      const below = [...this.#tree.files.keys()].filter((each) =>
        isPython(each) && (path === "" || each.startsWith(`${path}/`))
      );
      for (const each of this.#tree.files.has(path) ? [path] : below) ledger.uncollected.add(each);
    }
  }

  async #circumstances(
    again: Run | undefined,
    second: Pass,
    earlier: Trace | undefined,
  ): Promise<Circumstances> {
    const { run, pass } = this.#first;
    const found = foundIn(run.session.events)!;
    const imports = [...pass.imports, ...second.imports];
    const before = earlier?.index;
    const merged = (part: "packages" | "sources") =>
      Object.fromEntries(
        [before?.environment, ...imports].flatMap((each) => Object.entries(each?.[part] ?? {}))
          .sort(),
      );
    const packages = packagesOf(this.#tree.files.keys());
    const copies = Object.entries(packages).filter(([name, folder]) =>
      [...this.#ledger.copies.keys()].some((path) => `${path}/`.startsWith(`${folder}${name}/`))
    );
    const passMs = run.session.durationMs;
    return {
      environment: {
        ...await environmentOf(run.request, found),
        packages: merged("packages"),
        sources: merged("sources"),
        missing: sortedSet(
          [before?.environment, ...imports].flatMap((each) => each?.missing ?? []),
        ),
        copies: { ...before?.environment.copies, ...Object.fromEntries(copies) },
      },
      configuration: found.configuration?.startsWith("..") ? "" : found.configuration ?? "",
      loaded: sortedSet([before, ...imports].flatMap((each) => each?.loaded ?? [])),
      standard: imports[0]!.standard,
      partial: run.request.selection.share !== undefined,
      recordingRatio: before?.recordingRatio ?? 1 + (again?.session.durationMs ?? 0) / passMs,
    };
  }

  /** The tree as it was recorded. A Python file that was edited meanwhile matches no later version. */
  async #recordedFiles(outputs: readonly (string | undefined)[]): Promise<Map<string, string>> {
    const files = new Map(this.#tree.files);
    const after = (await readTree(this.#tree.root, outputs)).files;
    const edited = [...this.#ledger.modules.keys()].filter((path) =>
      files.has(path) && files.get(path) !== after.get(path)
    );
    if (edited.length > 0) {
      throw refusal(
        `${quote(edited[0]!)} changed while its tests ran`,
        "Record again, and edit nothing until that has ended",
      );
    }
    // What the tests themselves write is no change that a later plan must account for.
    for (const path of this.#ledger.written) {
      if (after.has(path)) files.set(path, after.get(path)!);
      else files.delete(path);
    }
    return files;
  }

  /** Makes the trace. `earlier` is the one that chose the tests, if not all of them ran. */
  async finish(
    again: Run | undefined,
    earlier: Trace | undefined,
    outputs: readonly (string | undefined)[],
  ): Promise<TraceContent> {
    const [ledger, sources, tree] = [this.#ledger, this.#sources, this.#tree];
    const { run, pass, finder, seen } = this.#first;
    const second = readPass(this.#stage.logs, ledger, sources, settlerOf(ledger, finder, seen));
    this.#addTests(again, second);
    settlePasses(ledger, pass, second);
    const files = await this.#recordedFiles(outputs);
    if (earlier) {
      const chosen = new Set([...run.plan.trace!.test_ids, ...ledger.tests.keys()]);
      const exists = (path: string) =>
        files.has(path) || statOrNull(join(tree.root, path)) !== null;
      const collected = new Set(eventOf(run.session.events, "collected")?.ids);
      const keeps = (id: string) =>
        !chosen.has(id) && !collected.has(id) && !ledger.uncollected.has(fileOf(id));
      const imported = new Set(ledger.modules.keys());
      carry(ledger, sources, earlier, exists, keeps, supersededContexts(earlier, ledger, keeps));
      const analysis = analyse(tree, ledger, sources, earlier.index.standard);
      doubtImports(ledger, analysis, earlier, imported, keeps);
    }
    // Otherwise the next plan would pass a suite that is misconfigured, as nothing has changed.
    if (ledger.tests.size + ledger.uncollected.size === 0 && !run.request.selection.share) {
      throw refusal(
        "the suite holds no test",
        "Check the root, and the project's testpaths and filters",
      );
    }
    return await assemble(
      tree,
      files,
      ledger,
      sources,
      await this.#circumstances(again, second, earlier),
    );
  }

  /** Removes what the passes left behind. */
  close(): Promise<void> {
    return this.#stage.remove();
  }
}
