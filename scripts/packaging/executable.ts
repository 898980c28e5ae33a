import { ProberError } from "../../lib/document/error.ts";
import { isObject } from "../../lib/document/faults.ts";
import { digest } from "../../lib/document/seal.ts";
import { join } from "../../lib/io/path.ts";
import { lstatOrNull } from "../../lib/io/read.ts";
import { writeAtomically } from "../../lib/io/write.ts";
import { VERSION } from "../../lib/version.ts";
import { attempt } from "./task.ts";

/** The files that vouch for the executable beside them. */
export const PROOFS = {
  receipt: "receipt.json",
  manifest: "source-manifest.json",
  sums: "SHA256SUMS",
} as const;

/** The Deno inside an executable. */
export interface Runtime {
  readonly deno: string;
  readonly target: string;
}

/** Runs a build to learn its runtime. A wrong DENORT_BIN compiles cleanly into another program. */
export async function runtimeOf(executable: string): Promise<Runtime> {
  const { stdout } = await attempt([executable, "version", "--format", "json"]);
  try {
    const said: unknown = JSON.parse(stdout);
    if (isObject(said) && said.version === VERSION) return said.runtime as Runtime;
  } catch { /* It printed something else, or nothing. */ }
  throw new ProberError(
    "tool",
    "The build compiled, but it is not TEVProber when it runs",
    "Unset DENORT_BIN, or point it at a denort of the compiler's version",
  );
}

/** Copies files into a folder, after removing the proofs of any executable that was there. */
export async function deliver(
  files: Readonly<Record<string, string>>,
  folder: string,
): Promise<void> {
  for (const name of Object.values(PROOFS)) {
    if (lstatOrNull(join(folder, name))) Deno.removeSync(join(folder, name));
  }
  for (const [name, source] of Object.entries(files)) {
    await writeAtomically(join(folder, name), Deno.readFileSync(source));
    // A compiler may leave its output writable by all, and a CI artifact loses its mode.
    const mode = /^tevprober(-[\w-]+)?$/.test(name) ? 0o755 : 0o644;
    if (Deno.build.os !== "windows") Deno.chmodSync(join(folder, name), mode);
  }
}

/** Copies files into a folder, and then lists their hashes as `sha256sum --check` reads them. */
export async function deliverWithSums(
  files: Readonly<Record<string, string>>,
  folder: string,
): Promise<void> {
  await deliver(files, folder);
  let sums = "";
  for (const name of Object.keys(files).sort()) {
    sums += `${await digest(Deno.readFileSync(files[name]!))}  ${name}\n`;
  }
  await writeAtomically(join(folder, PROOFS.sums), sums);
}
