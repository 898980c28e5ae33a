/** Downloads the projects and installs their environments and the peers. */

import { join } from "@std/path/join";
import { statOrNull } from "../../../lib/io/read.ts";
import { REPOSITORY, tool } from "../measure.ts";
import { PEERS, type Prepared } from "./projects.ts";
import { git, kept, remove, succeed } from "./shell.ts";

const python = () => Deno.realPathSync(tool("lean", "python"));
const PIP = [tool("dev", "python"), "-m", "pip"];
const PINS = [
  ...["-r", join(REPOSITORY, "scripts", "requirements", "lean.txt")],
  ...["-c", join(REPOSITORY, "scripts", "requirements", "constraints.txt")],
  ...["-c", join(REPOSITORY, "scripts", "bench", "selection", "constraints.txt")],
];

/** Hides from git what pytest and the peers write, so that no selector takes it for a change. */
export function ignoreOutputs(repository: string): void {
  const outputs = ["__pycache__/", ".pytest_cache/", ".testmondata*"];
  Deno.mkdirSync(join(repository, ".git", "info"), { recursive: true });
  Deno.writeTextFileSync(join(repository, ".git", "info", "exclude"), `${outputs.join("\n")}\n`);
}

async function unpack({ name, version, folder, source, deselected }: Prepared): Promise<void> {
  const download = join(folder, "download");
  for (const stale of [download, source]) remove(stale);
  const only = ["--no-deps", "--no-binary", name, `${name}==${version}`];
  await succeed({ argv: [...PIP, "download", "--dest", download, ...only] });
  const [archive] = Deno.readDirSync(download);
  Deno.mkdirSync(source);
  const tar = ["tar", "-xzf", join(download, archive!.name), "--no-same-owner"];
  await succeed({ argv: [...tar, "--strip-components=1"], cwd: source });
  remove(download);
  if (deselected) {
    const options = deselected.map((id) => `--deselect ${id}`).join(" ");
    Deno.writeTextFileSync(join(source, "pytest.ini"), `[pytest]\naddopts = ${options}\n`);
  }
  await git(source, "init", "--initial-branch=main");
  ignoreOutputs(source);
  await git(source, "add", "--all", "--force");
  await git(source, "commit", "--message", `${name} ${version}`);
}

async function install({ name, version, folder, source, requirements }: Prepared): Promise<void> {
  const env = join(folder, "env");
  await succeed({ argv: [python(), "-m", "venv", "--clear", "--without-pip", env] });
  const pip = [...PIP, "--python", join(env, "bin", "python")];
  await succeed({ argv: [...pip, "install", ...PINS, ...requirements] });
  // Suites ask for their own version, so the metadata is installed, but never the code.
  const packages = join(env, "lib", "python3.15", "site-packages");
  const metadata = join(packages, `${name.replaceAll("-", "_")}-${version}.dist-info`);
  if (statOrNull(metadata)) return;
  Deno.mkdirSync(metadata);
  Deno.copyFileSync(join(source, "PKG-INFO"), join(metadata, "METADATA"));
}

/** Makes a project's source and environment, unless they are there. */
export async function prepare(project: Prepared): Promise<void> {
  Deno.mkdirSync(project.folder, { recursive: true });
  await kept(join(project.folder, `prepared-${project.version}.json`), async () => {
    console.error(`Preparing ${project.name} ${project.version}`);
    await unpack(project);
    await install(project);
    return true;
  });
}

/** As released, testmon crashes on code whose file name has no dot, such as jinja2's templates. */
async function mendTestmon(target: string): Promise<void> {
  const file = join(target, "testmon", "testmon_core.py");
  const source = Deno.readTextFileSync(file);
  Deno.writeTextFileSync(file, source.replaceAll('.rsplit(".", 1)[1]', '.rsplit(".", 1)[-1]'));
  await succeed({ argv: [python(), "-m", "compileall", file] });
}

/** Installs the peers, unless they are there. */
export async function preparePeers(bench: string): Promise<void> {
  for (const [peer, requirement] of Object.entries(PEERS)) {
    await kept(join(bench, "peers", `${requirement}.json`), async () => {
      const target = join(bench, "peers", peer);
      remove(target);
      const pip = [...PIP, "--python", python(), "install", "--target", target];
      await succeed({ argv: [...pip, ...PINS, requirement] });
      if (peer === "testmon") await mendTestmon(target);
      return true;
    });
  }
}
