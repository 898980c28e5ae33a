// Bundles the command line, the pytest plugin and the Python parser into a folder of JavaScript.
import { gzipSync } from "fflate";
import { compareText, entryOf } from "../../lib/document/sets.ts";
import { join, resolve } from "../../lib/io/path.ts";
import type { Receipt } from "../../lib/receipt/schema.ts";
import { readWasm } from "../../lib/trace/python/wasm.ts";
import { inTemporaryFolder, output, REPOSITORY, task } from "./task.ts";

/** The bundle's file that Deno is started on. */
export const ENTRY = "entry.js";

/** The file that holds the bundled libraries' licences. */
export const LICENSES = "THIRD_PARTY_LICENSES";

/** A library that the bundle holds. */
export type Library = Receipt["libraries"][number];

const SOURCE = join(REPOSITORY, "scripts", "packaging", "entry.ts");
const CHUNK_NAME = /(?<="\.\/)[\w-]+-[A-Z0-9]{8}\.js(?=")/g;
const DYNAMIC_IMPORT = /\bimport\(("\.\/\d+\.js")\)/g;
const PACKED_MARK = /@packed:(runtime|python)/g;

interface Graph {
  readonly modules: readonly { readonly npmPackage?: string }[];
  readonly npmPackages: Readonly<Record<string, { readonly localPath: string }>>;
}

/** The folders of the npm packages that the entry point imports, and of the packed grammar. */
async function packageFolders(): Promise<string[]> {
  const info = [Deno.execPath(), "info", "--json", "--frozen", SOURCE];
  const { modules, npmPackages }: Graph = JSON.parse(await output(info, { cwd: REPOSITORY }));
  const imported = modules.flatMap(({ npmPackage }) => npmPackage ?? []);
  const grammar = Object.keys(npmPackages).filter((id) => id.startsWith("tree-sitter-python@"));
  const ids = new Set([...imported, ...grammar]);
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

/**
 * Copies the bundler's files with the parser put in. Their names hold hashes of the sources' paths,
 * which differ by machine, so they are numbered instead, in the order in which they are imported.
 */
async function finish(from: string, to: string): Promise<void> {
  const wasm = await readWasm();
  const pack = (bytes: Uint8Array) => gzipSync(bytes, { level: 9, mtime: 0 }).toBase64();
  const names = new Map([[ENTRY, ENTRY]]);
  const rename = (name: string) => entryOf(names, name, () => `${names.size}.js`);
  Deno.mkdirSync(to, { recursive: true });
  for (const [name, renamed] of names) {
    const text = Deno.readTextFileSync(join(from, name))
      .replace(CHUNK_NAME, rename)
      .replace(PACKED_MARK, (_, file: keyof typeof wasm) => pack(wasm[file]));
    Deno.writeTextFileSync(join(to, renamed), text);
  }
}

/** Writes the bundle and its libraries' licences into `folder`, and lists those libraries. */
export async function bundle(folder: string): Promise<Library[]> {
  await inTemporaryFolder(async (raw) => {
    // Split, so that a command parses only its own code.
    const flags = ["--frozen", "--quiet", "--minify", "--code-splitting", "--outdir", raw];
    await output([Deno.execPath(), "bundle", ...flags, SOURCE], { cwd: REPOSITORY });
    await finish(raw, folder);
  });
  const described = (await packageFolders()).map(describe);
  Deno.writeTextFileSync(join(folder, LICENSES), described.map(({ notice }) => notice).join("\n"));
  return described.map(({ library }) => library);
}

/** `deno run` reads every file that it can see an import of. Only the compiler needs to see them. */
function hideDynamicImports(folder: string): void {
  for (const { name } of [...Deno.readDirSync(folder)].filter((each) => each.name !== LICENSES)) {
    const text = Deno.readTextFileSync(join(folder, name));
    Deno.writeTextFileSync(join(folder, name), text.replace(DYNAMIC_IMPORT, "import([$1][0])"));
  }
}

if (import.meta.main) {
  await task("bundle.ts FOLDER", async ({ operands }) => {
    const folder = resolve(operands[0]!);
    await bundle(folder);
    hideDynamicImports(folder);
  });
}
