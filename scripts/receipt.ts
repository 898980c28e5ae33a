// Builds the committed tree twice, tries one build outside the checkout, and only then vouches for it.
import { openDocument } from "../lib/cli/document_kinds.ts";
import { PERMISSIONS } from "../lib/cli/own_command.ts";
import { ProberError } from "../lib/document/error.ts";
import { NO_AUTHORITY } from "../lib/document/fields.ts";
import { digest, seal } from "../lib/document/seal.ts";
import { quote } from "../lib/document/text.ts";
import { join, resolve } from "../lib/io/path.ts";
import { statOrNull } from "../lib/io/read.ts";
import { say } from "../lib/io/terminal.ts";
import { writeAtomically } from "../lib/io/write.ts";
import { holdsCurrentRuntime } from "../lib/receipt/check.ts";
import type { Receipt } from "../lib/receipt/schema.ts";
import type { Library } from "./packaging/bundle.ts";
import { chooseCompiler, type Compiler, COMPILER_USAGE } from "./packaging/compile.ts";
import { deliverWithSums, PROOFS, type Runtime } from "./packaging/executable.ts";
import { tryOutside } from "./packaging/outside.ts";
import { cleanCommit, type Commit, exportCommit, sourceManifest } from "./packaging/source.ts";
import { inTemporaryFolder, output, REPOSITORY, task } from "./packaging/task.ts";

interface Build {
  readonly source: string;
  readonly folder: string;
  readonly name: string;
  readonly runtime: Runtime;
  readonly libraries: Library[];
  readonly sha256: string;
  readonly size: number;
}

/** Exports a commit into `source`, and builds it with that commit's own script. */
async function buildFrom(commit: Commit, source: string, { program }: Compiler): Promise<Build> {
  await exportCommit(commit, source);
  const folder = `${source}-built`;
  const script = [Deno.execPath(), "run", "--frozen", "--allow-all", "scripts/build.ts"];
  const flags = ["--compiler", program, "--output", folder];
  const built = JSON.parse(await output([...script, ...flags], { cwd: source }));
  const bytes = Deno.readFileSync(join(folder, built.name));
  return { ...built, source, folder, sha256: await digest(bytes), size: bytes.length };
}

function checkTools(pytest: string): void {
  const pins = Deno.readTextFileSync(join(REPOSITORY, "scripts", "requirements", "dev.txt"));
  const pinned = /^deno==(\S+)/m.exec(pins)?.[1];
  if (pinned !== Deno.version.deno) {
    const message = `Cannot make a receipt with Deno ${Deno.version.deno}: ${pinned} is pinned`;
    throw new ProberError("precondition", message, "Run the task with .tools/dev/bin/deno");
  }
  if (statOrNull(pytest)?.isFile) return;
  const hint = "Run `scripts/setup lean`, or name one with --pytest";
  throw new ProberError("precondition", `Cannot find pytest at ${quote(pytest)}`, hint);
}

async function writeDocument(document: object, file: string): Promise<void> {
  const text = `${JSON.stringify(document, null, 2)}\n`;
  await openDocument(text, file);
  await writeAtomically(file, text);
}

await task(
  `deno task receipt ${COMPILER_USAGE} [--pytest FILE] [--output FOLDER]`,
  async (args) => {
    const commit = await cleanCommit();
    const pytest = resolve(
      args.values.pytest ?? join(REPOSITORY, ".tools", "lean", "bin", "pytest"),
    );
    const target = resolve(args.values.output ?? join(REPOSITORY, "dist"));
    checkTools(pytest);
    const compiler = await chooseCompiler(args);
    await inTemporaryFolder(async (scratch) => {
      say(`Building ${commit.commit} twice with Deno ${compiler.version}`);
      const first = await buildFrom(commit, join(scratch, "first"), compiler);
      // At another depth, so that not even a relative path can be in both.
      const second = await buildFrom(commit, join(scratch, "another", "second"), compiler);
      if (first.sha256 !== second.sha256) {
        const message = `Two builds of one commit differ: ${first.sha256} and ${second.sha256}`;
        throw new ProberError("seal", message, "Look for a path, a time or chance in the build");
      }
      say("Trying the build outside the checkout");
      const { name, sha256, size, runtime, libraries, folder } = first;
      const outside = await tryOutside(join(folder, name), pytest);
      const manifest = await sourceManifest(first.source);
      const toolchain = { bundler: Deno.version.deno, runtime: runtime.deno };
      const receipt: Omit<Receipt, "receipt_hash"> = {
        schema: "TEVPROBER_EXTRACTION_RECEIPT_V1",
        version: manifest.version,
        source_commit: commit.commit,
        source_tree: commit.tree,
        source_manifest_hash: manifest.manifest_hash,
        target: runtime.target,
        toolchain,
        distributable: holdsCurrentRuntime(toolchain),
        artifact: { name, sha256, size },
        build_sha256: [first.sha256, second.sha256],
        libraries,
        permissions: [...PERMISSIONS],
        outside_checkout: outside,
        ...NO_AUTHORITY,
      };
      await writeDocument(manifest, join(folder, PROOFS.manifest));
      await writeDocument(await seal(receipt, "receipt_hash"), join(folder, PROOFS.receipt));
      const files = [...Deno.readDirSync(folder)].map((
        file,
      ) => [file.name, join(folder, file.name)]);
      await deliverWithSums(Object.fromEntries(files), target);
      say(`Wrote ${quote(join(target, PROOFS.receipt))} for ${name}, SHA-256 ${sha256}`);
      if (!outside.network_isolated) {
        say("This system gave no network namespace; the receipt says so");
      }
      if (!receipt.distributable) say(`It holds Deno ${runtime.deno}, and is not for distribution`);
    });
  },
);
