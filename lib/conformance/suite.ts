import { ProberError } from "../document/error.ts";
import { printable, quote } from "../document/text.ts";
import { join } from "../io/path.ts";
import { writeAtomically } from "../io/write.ts";
import { faultIn } from "./judge.ts";
import type { Answer, Vector } from "./vector.ts";

const MAX_OUTPUT_BYTES = 2 ** 20;
const MAX_JOBS = 8;

/** How to try a program. */
export interface SuiteOptions {
  /** The program and its first arguments. */
  readonly command: readonly string[];
  readonly timeoutMs: number;
  /** Stops the suite. What has not passed by then has failed. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (done: number) => void;
}

/** A vector that a program did not pass. */
export interface Failure {
  readonly name: string;
  readonly fault: string;
}

function start([program, ...args]: readonly string[]): Deno.ChildProcess {
  try {
    return new Deno.Command(program!, { args, stdin: "null", stdout: "piped", stderr: "null" })
      .spawn();
  } catch (cause) {
    throw new ProberError(
      "tool",
      `Cannot start ${quote(program!)}: ${printable((cause as Error).message)}`,
      "Check that it is installed and executable, and that --allow-run covers it",
      { cause },
    );
  }
}

/** What a program answers, or why it was stopped. */
async function ask(argv: readonly string[], timeoutMs: number): Promise<Answer | string> {
  const child = start(argv);
  const reader = child.stdout.getReader();
  let stopped: string | undefined;
  const stop = (reason: string): void => {
    stopped ??= reason;
    // A process that the program started may outlive it and hold the pipe.
    reader.cancel();
    try {
      child.kill("SIGKILL");
    } catch { /* It has ended already. */ }
  };
  const timer = setTimeout(stop, timeoutMs, `gave no answer within ${timeoutMs / 1000} s`);
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  for (let size = 0, read; !(read = await reader.read()).done;) {
    chunks.push(read.value);
    if ((size += read.value.length) > MAX_OUTPUT_BYTES) stop("printed more than 1 MiB");
  }
  const { code } = await child.status;
  clearTimeout(timer);
  return stopped ?? { exitCode: code, stdout: await new Blob(chunks).text() };
}

async function setUp({ files, args }: Vector, root: string): Promise<string[]> {
  Deno.mkdirSync(root);
  for (const [path, content] of Object.entries(files)) {
    const text = typeof content === "string" ? content : JSON.stringify(content);
    await writeAtomically(join(root, path), text);
  }
  return args.map((word) => word.replaceAll("{root}", () => root));
}

/** Tries a program on each vector, in a temporary project of its own, and lists the failures. */
export async function runSuite(
  vectors: readonly Vector[],
  { command, timeoutMs, signal, onProgress }: SuiteOptions,
): Promise<Failure[]> {
  const folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "tevprober-conformance-" }));
  const faults: (string | undefined)[] = vectors.map(() => "was not tried");
  const waiting = vectors.entries();
  let done = 0;
  // A program that hangs once would hang on every vector.
  let stuck = false;
  const work = async (): Promise<void> => {
    for (const [at, vector] of waiting) {
      if (stuck || signal?.aborted) return;
      const args = await setUp(vector, join(folder, String(at)));
      const answer = await ask([...command, ...args], timeoutMs);
      stuck ||= typeof answer === "string";
      faults[at] = typeof answer === "string" ? answer : await faultIn(vector, answer);
      onProgress?.(++done);
    }
  };
  const jobs = Math.min(navigator.hardwareConcurrency, MAX_JOBS);
  const ended = await Promise.allSettled(Array.from({ length: jobs }, work));
  Deno.removeSync(folder, { recursive: true });
  for (const result of ended) if (result.status === "rejected") throw result.reason;
  return vectors.flatMap(({ name }, at) => faults[at] ? [{ name, fault: faults[at] }] : []);
}
