import { dirname } from "@std/path/dirname";
import { fromFileUrl } from "@std/path/from-file-url";
import { join } from "@std/path/join";
import { shellWord } from "../../lib/document/text.ts";

export const REPOSITORY = fromFileUrl(new URL("../..", import.meta.url));

/** The bin folder of a Python environment that scripts/setup installs. */
export function environmentBin(name: string): string {
  return join(REPOSITORY, ".tools", name, "bin");
}

/** Whether a test must be skipped for want of an optional tool. In CI it runs, and so fails. */
export function lacks(environment: string, program = "pytest"): boolean {
  if (Deno.env.get("CI")) return false;
  try {
    return !Deno.statSync(join(environmentBin(environment), program));
  } catch {
    return true;
  }
}

/** Whether an environment's Python is older than 3.`minor`, as where setup fell back on the host's. */
export function isOlderThan(environment: string, minor: number): boolean {
  if (Deno.env.get("CI") || lacks(environment)) return false;
  const settings = Deno.readTextFileSync(join(environmentBin(environment), "..", "pyvenv.cfg"));
  return Number(/^version_info = 3\.(\d+)/m.exec(settings)![1]) < minor;
}

/** A valid policy with no rules, changed by `fields`. */
export function policyWith(fields: Record<string, unknown> = {}) {
  return {
    schema: "TEVPROBER_REPOSITORY_POLICY_V1",
    policy_id: "example",
    version: "1",
    max_changed_paths: 64,
    default_test_ids: [],
    authority_patterns: [],
    rules: [],
    exact_campaigns: [],
    metadata: {},
    authority: {
      formal_proof: false,
      execution_policy: false,
      release: false,
      promotion: false,
      merge: false,
      consumer_refactor: false,
    },
    ...fields,
  };
}

export function rule(rule_id: string, include: string[], test_ids: string[], fields = {}) {
  return { rule_id, include, exclude: [], test_ids, reasons: [rule_id], ...fields };
}

export interface CallOptions {
  readonly cwd?: string;
  readonly env?: Record<string, string>;
  readonly stdin?: string | Uint8Array;
  /** Deno's permission flags for the command line. */
  readonly permissions?: readonly string[];
}

const DENO_DIR = Deno.env.get("DENO_DIR") ?? JSON.parse(
  new TextDecoder().decode(
    new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync().stdout,
  ),
).denoDir;

/** A temporary project with its own HOME and git identity, and none of the caller's variables. */
export class Project {
  readonly folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "tevprober-test-" }));
  readonly root = join(this.folder, "project");
  readonly env: Record<string, string>;

  constructor(files: Record<string, string | Uint8Array> = {}, environment = "lean") {
    const home = join(this.folder, "home");
    Deno.mkdirSync(home);
    Deno.mkdirSync(this.root);
    this.env = {
      PATH: `${environmentBin(environment)}:${Deno.env.get("PATH")}`,
      HOME: home,
      LANG: "C.UTF-8",
      NO_COLOR: "1",
      DENO_DIR,
      DENO_NO_UPDATE_CHECK: "1",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_AUTHOR_NAME: "Test",
      GIT_AUTHOR_EMAIL: "test@example.invalid",
      GIT_COMMITTER_NAME: "Test",
      GIT_COMMITTER_EMAIL: "test@example.invalid",
    };
    this.write(files);
  }

  path(path: string): string {
    return join(this.root, path);
  }

  write(files: Record<string, string | Uint8Array>): void {
    for (const [path, content] of Object.entries(files)) {
      Deno.mkdirSync(dirname(this.path(path)), { recursive: true });
      if (typeof content === "string") Deno.writeTextFileSync(this.path(path), content);
      else Deno.writeFileSync(this.path(path), content);
    }
  }

  writePolicy(fields: Record<string, unknown> = {}): void {
    this.write({ ".tevprober/repository.json": JSON.stringify(policyWith(fields), null, 2) });
  }

  read(path: string): string {
    return Deno.readTextFileSync(this.path(path));
  }

  readJson(path: string) {
    return JSON.parse(this.read(path));
  }

  /** Replaces text that occurs exactly once. */
  edit(path: string, find: string, replace: string): void {
    const parts = this.read(path).split(find);
    if (parts.length !== 2) throw new Error(`${path} has ${parts.length - 1} of: ${find}`);
    this.write({ [path]: parts.join(replace) });
  }

  spawn(program: string, args: readonly string[], options: CallOptions = {}): Deno.ChildProcess {
    return new Deno.Command(program, {
      args: [...args],
      cwd: this.path(options.cwd ?? "."),
      env: { ...this.env, ...options.env },
      clearEnv: true,
      stdin: options.stdin === undefined ? "null" : "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  }

  async exec(program: string, args: readonly string[], options: CallOptions = {}) {
    const child = this.spawn(program, args, options);
    const output = child.output();
    if (options.stdin !== undefined) {
      await new Response(options.stdin as BodyInit).body!.pipeTo(child.stdin);
    }
    const { code, stdout, stderr } = await output;
    const decoder = new TextDecoder();
    return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
  }

  /** Runs the command line. */
  cli(args: readonly string[], options: CallOptions = {}) {
    return this.exec(Deno.execPath(), cliArguments(args, options.permissions), options);
  }

  async git(...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await this.exec("git", args);
    if (code !== 0) throw new Error(`git ${args.join(" ")}: ${stderr}`);
    return stdout.trim();
  }

  /** Commits everything, on main in a new repository if there is none. */
  async commit(message = "Change"): Promise<void> {
    await this.git("init", "-q", "-b", "main");
    await this.git("add", "-A");
    await this.git("commit", "-q", "--allow-empty", "-m", message);
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.folder, { recursive: true });
  }
}

const PERMISSIONS = ["--allow-read", "--allow-write", "--allow-env", "--allow-run"];

/** Deno's arguments for one call of the command line. */
export function cliArguments(
  args: readonly string[],
  permissions = PERMISSIONS as readonly string[],
) {
  return ["run", "--no-prompt", ...permissions, join(REPOSITORY, "cli.ts"), ...args];
}

/**
 * Runs `body` in a process of its own inside the project, with the exports of `modules` (paths from
 * the repository) in scope as `lib`. The process prints what `body` returns, as JSON.
 */
export function callLibrary(
  project: Project,
  modules: readonly string[],
  body: string,
  options: CallOptions = {},
) {
  const imports = modules.map((path) =>
    `...await import(${JSON.stringify(new URL(`../../${path}`, import.meta.url))})`
  );
  const script = join(project.folder, `${crypto.randomUUID()}.js`);
  Deno.writeTextFileSync(
    script,
    `const lib = { ${imports.join(", ")} };
    const root = Deno.cwd();
    const result = await (async () => { ${body} })()
      .catch(({ code, message }) => ({ error: code, message }));
    if (result !== undefined) console.log(JSON.stringify(result));`,
  );
  const config = ["--config", join(REPOSITORY, "deno.json")];
  const permissions = options.permissions ?? PERMISSIONS;
  return project.exec(Deno.execPath(), ["run", ...config, ...permissions, script], options);
}

/** Runs a shell script in the project, in which `tevprober` is the command line. */
export function inShell(project: Project, script: string, shell = "sh") {
  const command = [Deno.execPath(), ...cliArguments([])].map(shellWord).join(" ");
  return project.exec(shell, ["-c", `tevprober() { ${command} "$@"; }\n${script}`]);
}
