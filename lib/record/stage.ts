import type { Tree } from "../changes/tree.ts";
import { join } from "../io/path.ts";
import type { SessionOptions } from "../run/request.ts";
import type { Sites } from "./sites.ts";
import sitecustomize from "./tracer/sitecustomize.py" with { type: "text" };
import tevprober_calls from "./tracer/tevprober_calls.py" with { type: "text" };
import tevprober_children from "./tracer/tevprober_children.py" with { type: "text" };
import tevprober_django from "./tracer/tevprober_django.py" with { type: "text" };
import tevprober_files from "./tracer/tevprober_files.py" with { type: "text" };
import tevprober_frames from "./tracer/tevprober_frames.py" with { type: "text" };
import tevprober_lines from "./tracer/tevprober_lines.py" with { type: "text" };
import tevprober_log from "./tracer/tevprober_log.py" with { type: "text" };
import tevprober_lookups from "./tracer/tevprober_lookups.py" with { type: "text" };
import tevprober_names from "./tracer/tevprober_names.py" with { type: "text" };
import tevprober_places from "./tracer/tevprober_places.py" with { type: "text" };
import tevprober_recorder from "./tracer/tevprober_recorder.py" with { type: "text" };
import tevprober_state from "./tracer/tevprober_state.py" with { type: "text" };
import tevprober_survivors from "./tracer/tevprober_survivors.py" with { type: "text" };
import tevprober_tables from "./tracer/tevprober_tables.py" with { type: "text" };
import tevprober_tracer from "./tracer/tevprober_tracer.py" with { type: "text" };

const TRACER = {
  sitecustomize,
  tevprober_calls,
  tevprober_children,
  tevprober_django,
  tevprober_files,
  tevprober_frames,
  tevprober_lines,
  tevprober_log,
  tevprober_lookups,
  tevprober_names,
  tevprober_places,
  tevprober_state,
  tevprober_survivors,
  tevprober_tables,
  tevprober_tracer,
};

const PACKAGE = /^((?:[^/]+\/)?(?:src|lib|python)\/|)(\w+(?=\/__init__\.py$)|\w+\.py$)/;
const NEVER_INSTALLED =
  /^(tests?|testing|docs?|examples?|scripts|tools|(setup|conftest|noxfile)\.py)$/;

/** The folder of each top-level package or module that the project could have installed. */
export function packagesOf(files: Iterable<string>): Record<string, string> {
  const found = new Map<string, string>();
  for (const path of files) {
    const [, folder, module = ""] = PACKAGE.exec(path) ?? [];
    if (folder !== undefined && !NEVER_INSTALLED.test(module)) found.set(module, folder);
  }
  return Object.fromEntries(found);
}

/** The tracer, laid out in a folder for the passes of one recording. */
export class Stage {
  readonly #folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "tevprober-trace-" }));
  readonly #tracer = join(this.#folder, "tracer");
  readonly #tree: Tree;
  #passes = 0;

  constructor(tree: Tree) {
    this.#tree = tree;
  }

  #layOut(): void {
    Deno.mkdirSync(this.#tracer);
    for (const [name, source] of Object.entries(TRACER)) {
      Deno.writeTextFileSync(join(this.#tracer, `${name}.py`), source);
    }
  }

  /** Where the present pass leaves its logs. */
  get logs(): string {
    return join(this.#folder, `logs-${this.#passes}`);
  }

  /**
   * Begins a pass, and gives the options that put a session under the tracer. `shares` is how many
   * of the tests, in their order, each xdist worker takes.
   */
  begin(shares: readonly number[] = []): Required<Pick<SessionOptions, "plugins" | "env">> {
    const { root, files, git } = this.#tree;
    const second = ++this.#passes > 1;
    if (!second) this.#layOut();
    Deno.mkdirSync(this.logs);
    const depth = "prefix" in git ? git.prefix.split("/").length - 1 : 0;
    const packages = packagesOf(files.keys());
    const { logs } = this;
    const settings = { root, depth, packages, second, shares, logs, sites: `${logs}.json` };
    Deno.writeTextFileSync(join(this.#tracer, "settings.json"), JSON.stringify(settings));
    return {
      plugins: {
        modules: { tevprober_recorder },
        helpers: { sitecustomize },
        folder: this.#tracer,
      },
      env: {
        TEVPROBER_TRACE: `pytest ${this.#tracer}`,
        ...second && { COVERAGE_FILE: join(this.#folder, "coverage") },
      },
    };
  }

  /** Tells the present pass where to look closely. The tracer waits for this. */
  publish(sites: ReadonlyMap<string, Sites>): void {
    Deno.writeTextFileSync(`${this.logs}.part`, JSON.stringify(Object.fromEntries(sites)));
    Deno.renameSync(`${this.logs}.part`, `${this.logs}.json`);
  }

  /** Removes the folder. One that will not go away must not cost the recording. */
  async remove(): Promise<void> {
    await Deno.remove(this.#folder, { recursive: true }).catch(() => {});
  }
}
