import { PERMISSION_FLAGS } from "../../lib/cli/own_command.ts";
import { ProberError } from "../../lib/document/error.ts";
import { quote } from "../../lib/document/text.ts";
import { join, resolve } from "../../lib/io/path.ts";
import { lstatOrNull } from "../../lib/io/read.ts";
import { ENTRY } from "./bundle.ts";
import { inTemporaryFolder, output, REPOSITORY, type TaskArguments } from "./task.ts";

/** The systems that Deno compiles for. */
export const TARGETS: readonly string[] = [
  "x86_64-unknown-linux-gnu",
  "aarch64-unknown-linux-gnu",
  "x86_64-apple-darwin",
  "aarch64-apple-darwin",
  "x86_64-pc-windows-msvc",
];

/** The Deno that scripts/setup installs because it can be its own runtime, with no download. */
export const OFFLINE_COMPILER: string = join(REPOSITORY, ".tools", "compiler", "bin", "deno");

/** The flags that choose a compiler, as a task's usage spells them. */
export const COMPILER_USAGE = "[--offline | --compiler DENO]";

// Deno 1 embeds the entry point's absolute path, and Deno 2 the files' modification times.
const FIXED_FOLDER = "/tmp/tevprober-stage";
const FIXED_TIME = new Date("2000-01-01T00:00:00Z");

/** A Deno that compiles. */
export interface Compiler {
  readonly program: string;
  readonly version: string;
}

/** The compiler that a task's flags ask for, or else the Deno that runs the task. */
export async function chooseCompiler(
  { values, switches }: Omit<TaskArguments, "operands">,
): Promise<Compiler> {
  if (switches.offline && values.compiler) {
    throw new ProberError("usage", "Cannot use both --offline and --compiler", "Give one");
  }
  const named = values.compiler === undefined ? Deno.execPath() : resolve(values.compiler);
  const program = switches.offline ? OFFLINE_COMPILER : named;
  const version = /^deno (\S+)/.exec(await output([program, "--version"]))?.[1];
  if (version) return { program, version };
  throw new ProberError("usage", `${quote(program)} is not Deno`, "Give the path of a deno");
}

/** What an executable is called on a system. */
export function executableName(target: string): string {
  return target.includes("windows") ? "tevprober.exe" : "tevprober";
}

async function inFixedFolder(work: (folder: string) => Promise<void>): Promise<void> {
  using turn = Deno.openSync("/tmp");
  await turn.lock(true);
  // Never reuse what a killed build, or another user, left here.
  if (lstatOrNull(FIXED_FOLDER)) Deno.removeSync(FIXED_FOLDER, { recursive: true });
  Deno.mkdirSync(FIXED_FOLDER, { mode: 0o700 });
  try {
    await work(FIXED_FOLDER);
  } finally {
    Deno.removeSync(FIXED_FOLDER, { recursive: true });
  }
}

/** Compiles the JavaScript in `bundled` into `executable`, with the same bytes each time. */
export async function compile(
  bundled: string,
  executable: string,
  { program, version }: Compiler,
  target: string = Deno.build.target,
): Promise<void> {
  const isOwnRuntime = version.startsWith("1.");
  if (isOwnRuntime && target !== Deno.build.target) {
    const message =
      `Cannot build for ${target} with Deno ${version}, which holds only its own runtime`;
    throw new ProberError("usage", message, "Use the default compiler, which downloads one");
  }
  await (isOwnRuntime ? inFixedFolder : inTemporaryFolder)(async (stage) => {
    for (const { name } of Deno.readDirSync(bundled)) {
      if (!name.endsWith(".js")) continue;
      Deno.copyFileSync(join(bundled, name), join(stage, name));
      Deno.utimeSync(join(stage, name), FIXED_TIME, FIXED_TIME);
    }
    const sealedOff = ["--no-config", "--no-check", "--no-npm", "--no-remote", "--no-prompt"];
    const flags = [...sealedOff, ...PERMISSION_FLAGS, "--target", target, "--output", executable];
    // Deno 1.41 has syncing and locking a file only behind this flag.
    if (isOwnRuntime) flags.push("--unstable-fs");
    await output([program, "compile", ...flags, ENTRY], {
      cwd: stage,
      env: isOwnRuntime ? { DENORT_BIN: program } : {},
      hint: "Current Deno downloads a runtime to compile. Without that network, use --offline",
    });
  });
}
