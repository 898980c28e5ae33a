/** Installs this checkout in each of the ways that users do. */

import { join } from "@std/path/join";
import type { Compiler } from "../packaging/compile.ts";
import { output } from "../packaging/task.ts";
import { REPOSITORY, tool } from "./measure.ts";

/** Builds the executable and installs the wheel in a folder. Gives both, and the wheel's Python. */
export async function install(
  folder: string,
  compiler: Compiler,
): Promise<Record<"executable" | "wheel" | "python", string>> {
  const build = [Deno.execPath(), "run", "--allow-all", join(REPOSITORY, "scripts", "build.ts")];
  await output([...build, "--compiler", compiler.program, "--output", join(folder, "built")]);
  const bin = join(folder, "venv", "bin");
  const python = join(bin, "python");
  await output([tool("packaging", "python"), "-m", "venv", "--without-pip", join(bin, "..")]);
  const wheels = ["--no-index", "--find-links", tool("packaging", "../wheels")];
  const pip = [tool("dev", "python"), "-m", "pip", "--python", python];
  await output([...pip, "install", ...wheels, REPOSITORY]);
  return { executable: join(folder, "built", "tevprober"), wheel: join(bin, "tevprober"), python };
}
