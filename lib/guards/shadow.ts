import { leavesRoot } from "../changes/change_set.ts";
import { pathFromRoot } from "../changes/left_out.ts";
import { dirname, join } from "../io/path.ts";
import { statOrNull } from "../io/read.ts";
import type { Target } from "./target.ts";

/** What the plugin saw of the files that bear an edited file's name. Files are real paths. */
export interface Seen {
  readonly executed: readonly string[];
  readonly opened: readonly string[];
  readonly search_path: readonly string[];
  readonly standard_library: string;
  readonly deselected: readonly string[];
  readonly syntax_errors: Readonly<Record<string, string>>;
}

/** Which file a test gets when it asks for the edited one. */
export type Use =
  | { readonly kind: "used" }
  | { readonly kind: "shadowed"; readonly copy: string }
  | { readonly kind: "unseen"; readonly copy: string | undefined };

/** The paths that a file could have below a folder of `sys.path`, shortest first. */
function installedPaths(root: string, path: string): string[] {
  const names = path.split("/");
  const top = names.findIndex((_, at) =>
    at < names.length - 1 && statOrNull(join(root, ...names.slice(0, at + 1), "__init__.py"))
  );
  // A stray __init__.py in src/ does not make it part of the package's name.
  const start = top < 0 ? names.length - 1 : top === 0 && names[0] === "src" ? 1 : top;
  return names.slice(0, start + 1).map((_, at) => join(...names.slice(at) as [string])).reverse();
}

function realFile(path: string): string[] {
  try {
    return Deno.statSync(path).isFile ? [Deno.realPathSync(path)] : [];
  } catch {
    // sys.path may hold anything, such as archives and folders that cannot be read.
    return [];
  }
}

/** Decides whether the test uses an edited file, or a copy such as an installed one. */
export function useOf(root: string, { path, bytes }: Target, seen: Seen): Use {
  const own = join(root, path);
  const installed = installedPaths(root, path);
  const isStandard = (file: string) => {
    const inner = pathFromRoot(seen.standard_library, file);
    return !leavesRoot(inner) && !/^(site|dist)-packages\//.test(inner);
  };
  const importable = installed
    .flatMap((inner) => seen.search_path.flatMap((folder) => realFile(join(folder, inner))))
    .filter((file) => !isStandard(file));
  const [name] = installed as [string];
  const isCopy = (file: string) =>
    importable.includes(file) ||
    file.endsWith(join("/", name)) && !isStandard(file) &&
      (dirname(name) !== "." ||
        realFile(file).length > 0 && statOrNull(file)?.size === bytes.length);
  // Imports come first, because a coverage report opens source files that never ran.
  for (const files of [seen.executed, seen.opened]) {
    if (files.includes(own)) return { kind: "used" };
    const copy = files.find(isCopy);
    if (copy !== undefined) return { kind: "shadowed", copy };
  }
  // A child process may have imported it, and would most likely search the same path.
  const copy = importable.find((file) => file !== own);
  const isPackaged = dirname(name) !== "." || path.endsWith(".py");
  return copy !== undefined && copy === importable[0] && isPackaged
    ? { kind: "shadowed", copy }
    : { kind: "unseen", copy };
}
