// Tries an executable where a user would have it: away from the checkout, Deno, Node and the network.
import { ProberError } from "../../lib/document/error.ts";
import { basename, join } from "../../lib/io/path.ts";
import { statOrNull } from "../../lib/io/read.ts";
import type { Receipt } from "../../lib/receipt/schema.ts";
import { attempt, inTemporaryFolder, output } from "./task.ts";
import { doMainJob } from "./trial.ts";

const WINDOWS = Deno.build.os === "windows";
const SEPARATOR = WINDOWS ? ";" : ":";
const ABSENT_PROGRAMS = ["deno", "node"];

function findOn(path: string, program: string): string | undefined {
  return path.split(SEPARATOR).map((folder) => join(folder, WINDOWS ? `${program}.exe` : program))
    .find((file) => statOrNull(file)?.isFile);
}

function findProgram(program: string): string | undefined {
  return findOn(Deno.env.get("PATH") ?? "", program);
}

/** Words that start a program in a new network namespace, or none if the system allows none. */
export async function withoutNetwork(): Promise<string[]> {
  const unshare = Deno.build.os === "linux" ? findProgram("unshare") : undefined;
  if (!unshare) return [];
  const namespace = ["readlink", "/proc/self/ns/net"];
  const own = await output(namespace);
  for (const words of [[unshare, "--net"], [unshare, "--map-root-user", "--net"]]) {
    const { code, stdout } = await attempt([...words, ...namespace]);
    if (code === 0 && stdout.startsWith("net:") && stdout !== own) return words;
  }
  return [];
}

/** An environment whose PATH gives git and pytest, and neither Deno nor Node. */
function bareEnvironment(folder: string, pytest: string): Record<string, string> {
  const git = findProgram("git")!;
  const [bin, home] = [join(folder, "bin"), join(folder, "home")];
  for (const made of [bin, home]) Deno.mkdirSync(made);
  // A link takes one program from a folder that may hold Node too. Windows's programs need theirs.
  if (!WINDOWS) {
    for (const file of [git, pytest]) Deno.symlinkSync(file, join(bin, basename(file)));
  }
  const PATH = WINDOWS ? [git, pytest].map((file) => join(file, "..")).join(SEPARATOR) : bin;
  const present = ABSENT_PROGRAMS.find((program) => findOn(PATH, program));
  if (present) {
    const message = `Cannot keep ${present} off PATH: it is beside git or pytest`;
    throw new ProberError("precondition", message, "Name a pytest in an environment of its own");
  }
  const system = WINDOWS
    ? { SYSTEMROOT: Deno.env.get("SYSTEMROOT")!, USERPROFILE: home, TEMP: home }
    : {};
  return { ...system, PATH, HOME: home, LANG: "C.UTF-8", GIT_CONFIG_NOSYSTEM: "1" };
}

/** Installs a copy of an executable, and requires it to pass the vectors and do the main job. */
export function tryOutside(
  executable: string,
  pytest: string,
): Promise<Receipt["outside_checkout"]> {
  return inTemporaryFolder(async (folder) => {
    const env = bareEnvironment(folder, pytest);
    const installed = join(folder, "bin", basename(executable));
    Deno.copyFileSync(executable, installed);
    const isolating = await withoutNetwork();
    const command = [...isolating, installed];
    const { vectors_hash, passed } = JSON.parse(
      await output([...command, "conformance", "--format", "json"], {
        cwd: folder,
        env,
        clearEnv: true,
        hint: "This build does not conform",
      }),
    );
    return {
      status: "PASS",
      network_isolated: isolating.length > 0,
      absent_programs: ABSENT_PROGRAMS,
      vectors_hash,
      vectors_passed: passed,
      ...await doMainJob(command, join(folder, "project"), env),
    };
  });
}
