// Bundles the command line, the pytest plugin and the Python parser into a folder of JavaScript.
import { compareText } from "../../lib/document/sets.ts";
import { join, resolve } from "../../lib/io/path.ts";
import type { Receipt } from "../../lib/receipt/schema.ts";
import { output, REPOSITORY, task } from "./task.ts";

/** The bundle's file that Deno is started on. */
export const ENTRY = "entry.js";

/** The file that holds the bundled libraries' licences. */
export const LICENSES = "THIRD_PARTY_LICENSES";

/** A library that the bundle holds. */
export type Library = Receipt["libraries"][number];

const SOURCE = join(REPOSITORY, "scripts", "packaging", "entry.ts");
const DENO_FLAGS = ["--frozen", "--unstable-raw-imports"];

interface Graph {
  readonly modules: readonly { readonly npmPackage?: string }[];
  readonly npmPackages: Readonly<Record<string, { readonly localPath: string }>>;
}

/** The folders of the npm packages that the entry point imports. */
async function packageFolders(): Promise<string[]> {
  const info = [Deno.execPath(), "info", "--json", ...DENO_FLAGS, SOURCE];
  const { modules, npmPackages }: Graph = JSON.parse(await output(info, { cwd: REPOSITORY }));
  const ids = new Set(modules.flatMap(({ npmPackage }) => npmPackage ?? []));
  return [...ids].sort(compareText).map((id) => npmPackages[id]!.localPath);
}

function describe(folder: string): { library: Library; notice: string } {
  const read = (file: string) => Deno.readTextFileSync(join(folder, file));
  const { name, version, license } = JSON.parse(read("package.json"));
  const file = [...Deno.readDirSync(folder)].find((entry) => /^licen[sc]e/i.test(entry.name));
  const text = file ? read(file.name).trim() : "The package has no licence file. See NOTICE.";
  return {
    library: { name, version, license },
    notice: `==== ${name} ${version} (${license})\n\n${text}\n`,
  };
}

/** Writes the bundle and its libraries' licences into `folder`, and lists those libraries. */
export async function bundle(folder: string): Promise<Library[]> {
  // Split, so that a command parses only its own code.
  const flags = [...DENO_FLAGS, "--quiet", "--minify", "--code-splitting", "--outdir", folder];
  await output([Deno.execPath(), "bundle", ...flags, SOURCE], { cwd: REPOSITORY });
  const described = (await packageFolders()).map(describe);
  Deno.writeTextFileSync(join(folder, LICENSES), described.map(({ notice }) => notice).join("\n"));
  return described.map(({ library }) => library);
}

if (import.meta.main) {
  await task("bundle.ts FOLDER", async ({ operands }) => void await bundle(resolve(operands[0]!)));
}
