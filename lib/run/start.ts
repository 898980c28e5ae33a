import canonicalize from "canonicalize";
import { basename } from "../io/path.ts";
import { readsInput } from "./arguments.ts";
import { spawnPytest } from "./launch.ts";
import type { SessionRequest, Started } from "./request.ts";
import { launchOf, type LaunchRequest, stagePlugin, stageRequest } from "./staging.ts";

/** Removes a session's folder. One that will not go away must not cost the results. */
export function removeFolder(folder: string): void {
  try {
    Deno.removeSync(folder, { recursive: true });
  } catch {
    // The system clears its temporary folder in time.
  }
}

function usesKeyboard({ interactive, passthrough = [] }: LaunchRequest): boolean {
  return interactive || readsInput(passthrough);
}

/** Without a selection, the plugin waits for its request until standard input is closed. */
function start(request: LaunchRequest | SessionRequest): Started {
  const folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "tevprober-" }));
  try {
    const launch = launchOf(request, folder);
    stagePlugin(launch, folder);
    const isReady = "selection" in request;
    if (isReady) stageRequest(request, folder);
    const stream = request.interactive ? "inherit" : "piped";
    const child = spawnPytest(request.root, request.pytest, {
      args: launch.args,
      env: launch.env,
      stdin: !isReady ? "piped" : usesKeyboard(request) ? "inherit" : "null",
      stdout: stream,
      stderr: stream,
    });
    return { child, folder };
  } catch (error) {
    removeFolder(folder);
    throw error;
  }
}

/** Starts pytest for a request, or takes the one that stands by. The caller removes the folder. */
export function startPytest(request: SessionRequest): Started {
  return request.standby?.take(request) ?? start(request);
}

function identityOf(request: LaunchRequest): string {
  const { root, pytest } = request;
  return canonicalize({ root, pytest, keyboard: usesKeyboard(request), ...launchOf(request, "") })!;
}

/**
 * A pytest that imports itself while the runner is still planning or checking the tree. It stops
 * before any conftest or test is read, and ends by itself if the runner dies.
 */
export class Standby {
  readonly #identity: string;
  #started: Started | undefined;

  constructor(request: LaunchRequest) {
    this.#identity = identityOf(request);
    // A wrapper, such as uv, may do work that must not be cut short.
    const [program = "pytest", ...words] = request.pytest ?? [];
    const isPlain = /^pytest(\.exe)?$/.test(basename(program)) || words.join(" ") === "-m pytest";
    try {
      if (isPlain && !usesKeyboard(request)) this.#started = start(request);
    } catch {
      // The session meets the same fault, and reports it.
    }
  }

  /** The pytest, now running `request`, if it was started just as that request would start one. */
  take(request: SessionRequest): Started | undefined {
    const started = this.#started;
    try {
      if (started && identityOf(request) === this.#identity) {
        stageRequest(request, started.folder);
        started.child.stdin.close().catch(() => {});
        this.#started = undefined;
        return started;
      }
    } catch {
      // It has given up waiting, and taken its folder with it.
    }
    this.dismiss();
  }

  /** Ends the pytest, unless a session has taken it. */
  dismiss(): void {
    if (!this.#started) return;
    const { child, folder } = this.#started;
    this.#started = undefined;
    try {
      child.kill("SIGKILL");
    } catch {
      // It has ended already.
    }
    for (const stream of [child.stdout, child.stderr]) stream.cancel().catch(() => {});
    child.stdin.close().catch(() => {});
    removeFolder(folder);
  }
}
