import { entryOf } from "../../document/sets.ts";
import { folderOf, foldersAbove, foldersOf, inside } from "../paths.ts";
import type { Import } from "../python/scope.ts";

/** Finds the project's modules as Python's import system would. A module is a path without `.py`. */
export class ModuleFinder {
  readonly files: ReadonlySet<string>;
  readonly #roots: readonly string[];
  readonly #tops = new Map<string, string | null>();
  #folders: ReadonlySet<string> | undefined;

  /** `files` are the project's Python files, and `roots` its folders on Python's path. */
  constructor(files: ReadonlySet<string>, roots: readonly string[]) {
    this.files = files;
    this.#roots = roots;
  }

  /** A module's file. A namespace package has none. */
  fileOf(module: string): string | undefined {
    return [inside(module, "__init__.py"), `${module}.py`].find((path) => this.files.has(path));
  }

  /** Whether there is such a module or package. */
  exists(module: string): boolean {
    if (this.fileOf(module) !== undefined) return true;
    return (this.#folders ??= foldersOf(this.files).add("")).has(module);
  }

  #top(name: string, importer: string): string | null {
    // pytest puts the folder of a test file that is in no package first on the path.
    const sibling = inside(folderOf(importer), name);
    const inPackage = this.files.has(inside(folderOf(importer), "__init__.py"));
    if (!inPackage && this.fileOf(sibling) !== undefined) return sibling;
    return entryOf(this.#tops, name, () => {
      const candidates = this.#roots.map((root) => inside(root, name));
      return candidates.find((module) => this.fileOf(module) !== undefined) ?? null;
    });
  }

  /** The module of the project that an import names, or `undefined` for a library. */
  find({ level, module }: Pick<Import, "level" | "module">, importer: string): string | undefined {
    const rest = (parts: readonly string[], base: string) => parts.reduce(inside, base);
    if (level > 0) return rest(module, foldersAbove(importer)[level - 1] ?? "");
    const top = this.#top(module[0]!, importer);
    if (top !== null) return rest(module.slice(1), top);
    return this.#roots.map((root) => rest(module, root))
      .find((found) => module.length > 1 && this.exists(found));
  }

  /** The module of the project that `from module import name` or a plain import loads last. */
  loadedBy(imported: Import, importer: string): string | undefined {
    const { level, module, name } = imported;
    const deeper = name && name !== "*" &&
      this.find({ level, module: [...module, name] }, importer);
    const found = this.find(imported, importer);
    return (deeper ? this.fileOf(deeper) : undefined) ??
      (found === undefined ? undefined : this.fileOf(found));
  }

  /** The files of the packages around a file, which Python imports before it. */
  packagesOf(path: string): string[] {
    const files = foldersAbove(path).map((folder) => inside(folder, "__init__.py"));
    const end = files.findIndex((file) => !this.files.has(file));
    return files.slice(0, end < 0 ? undefined : end).filter((file) => file !== path);
  }

  /** The dotted names under which a file, or a folder above it, could be imported. */
  namesOf(path: string): string[] {
    const module = path.replace(/(\/__init__)?(\.[\w-]+)?\.(py|so|pyd)$/, "");
    return this.#roots.filter((root) => root === "" || module.startsWith(`${root}/`))
      .flatMap((root) => {
        const parts = module.slice(root === "" ? 0 : root.length + 1).split("/");
        return parts.map((_, index) => parts.slice(0, index + 1).join("."));
      });
  }
}
