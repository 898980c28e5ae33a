import { ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";
import { isNotPermitted } from "../io/failure.ts";
import { dirname, join } from "../io/path.ts";
import { leadsToFolder, statOrNull } from "../io/read.ts";

function currentFolder(): string {
  try {
    return Deno.realPathSync(".");
  } catch (cause) {
    if (isNotPermitted(cause)) throw cause;
    const hint = "Change to a folder that exists, or pass --root";
    throw new ProberError("input", "Cannot read the current folder", hint, { cause });
  }
}

/** The real path of `given`, or of the nearest folder upward with `.tevprober/`, or of this one. */
export function findRoot(given: string | undefined): string {
  if (given !== undefined) {
    if (statOrNull(given)?.isDirectory) return Deno.realPathSync(given);
    throw new ProberError(
      "usage",
      `Cannot use ${quote(given)} as the root: it is not a folder`,
      "Give --root the folder that holds .tevprober/",
    );
  }
  const start = currentFolder();
  for (let folder = start;; folder = dirname(folder)) {
    if (leadsToFolder(join(folder, ".tevprober"))) return folder;
    if (dirname(folder) === folder) return start;
  }
}
