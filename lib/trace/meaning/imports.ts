import { entryOf } from "../../document/sets.ts";
import { walkRecorded } from "../align.ts";
import { keepsRegistries } from "../libraries.ts";
import { type Module, type Statement, walk } from "../python/module.ts";
import type { Effects } from "./effects.ts";
import type { Project } from "./names.ts";

/** In place of a file: a library that is imported for what importing it does. */
export const FOR_EFFECTS = "!";

/** Which of the project's files import which. */
export class ImportGraph {
  readonly #project: Project;
  readonly #effects: Effects;
  readonly #direct = new Map<string, string[]>();

  /** `ran` tells the statements at import that a recording saw run. */
  constructor(
    project: Project,
    effects: Effects,
    private readonly ran: (path: string, unit: Statement) => boolean,
  ) {
    this.#project = project;
    this.#effects = effects;
  }

  /** The project's file that a statement loads, {@link FOR_EFFECTS}, or "". */
  target(module: Module, { imported, atImport, forTypes }: Statement): string {
    if (!imported || forTypes) return "";
    const file = this.#project.finder.loadedBy(imported, module.path);
    if (file !== undefined || !atImport) return file ?? "";
    const { library } = this.#effects.names.imported(module.path, imported);
    const registers = library !== undefined && keepsRegistries(library, this.#project.standard);
    // Nobody imports a class or a constant for its effects.
    if (!registers || /^[A-Z*]/.test(imported.name ?? "")) return "";
    const isUsed = module.source.split(new RegExp(`(?<!\\w)${imported.as}(?!\\w)`), 3).length > 2;
    return isUsed && !(imported.top && imported.module.length > 1) ? "" : FOR_EFFECTS;
  }

  /** The files that importing a file imports at once: as recorded where it was, else by its source. */
  direct(path: string): readonly string[] {
    return entryOf(this.#direct, path, () => {
      const found = this.#project.finder.packagesOf(path);
      const recorded = this.#project.recorded(path);
      const source = recorded ? undefined : this.#project.source(path);
      walkRecorded(recorded?.body ?? [], ({ imports, dormant, kind }) => {
        if (imports && !dormant) found.push(imports);
        return kind !== "def";
      });
      walk(source?.body ?? [], (statement) => {
        if (this.ran(path, statement)) found.push(this.target(source!, statement));
        return statement.kind !== "def";
      });
      return [...new Set(found)].filter((file) => file !== "" && file !== FOR_EFFECTS);
    });
  }

  /** Some files and all that importing them imports, going no further at `except`. */
  closure(paths: Iterable<string>, except = ""): Set<string> {
    const found = new Set(paths);
    for (const path of found) {
      if (path !== except) { for (const next of this.direct(path)) found.add(next); }
    }
    return found;
  }
}
