/** What the packaging tasks share: their checkout, flags, programs and way of failing. */

import { parseArgs } from "@std/cli/parse-args";
import { fromFileUrl } from "@std/path/from-file-url";
import { showError } from "../../lib/cli/errors.ts";
import { EXIT, ProberError } from "../../lib/document/error.ts";
import { quote, shellWord } from "../../lib/document/text.ts";

/** The checkout, or exported tree, that holds these scripts. */
export const REPOSITORY: string = fromFileUrl(new URL("../..", import.meta.url));

/** What a program printed, and how it ended. */
export interface Ended {
  readonly code: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a program to its end. Throws a `tool` error if it cannot be started. */
export async function attempt(
  [program, ...args]: readonly string[],
  options: Deno.CommandOptions = {},
): Promise<Ended> {
  try {
    const env = { NO_COLOR: "1", DENO_NO_UPDATE_CHECK: "1", ...options.env };
    const { code, stdout, stderr } = await new Deno.Command(program!, {
      ...options,
      args,
      env,
      stdin: "null",
    }).output();
    const decoder = new TextDecoder();
    return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
  } catch (cause) {
    const message = `Cannot start ${quote(program!)}: ${(cause as Error).message}`;
    throw new ProberError("tool", message, "Install it, or run scripts/setup", { cause });
  }
}

/** A program's unexpected end, with all that it complained of. */
export function failure(argv: readonly string[], ended: Ended, hint: string): ProberError {
  const message = `${argv.map(shellWord).join(" ")} exited with ${ended.code}\n${ended.stderr}`;
  return new ProberError("tool", message.trimEnd(), hint);
}

/** The output of a program that must succeed. */
export async function output(
  argv: readonly string[],
  { hint = "The cause is above", ...options }: Deno.CommandOptions & { hint?: string } = {},
): Promise<string> {
  const ended = await attempt(argv, options);
  if (ended.code !== 0) throw failure(argv, ended, hint);
  return ended.stdout;
}

/** Runs `work` in a new folder outside the checkout, and removes the folder. */
export async function inTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "tevprober-build-" }));
  try {
    return await work(folder);
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
}

/** A task's arguments. */
export interface TaskArguments {
  readonly values: Readonly<Record<string, string | undefined>>;
  readonly switches: Readonly<Record<string, boolean | undefined>>;
  readonly operands: readonly string[];
}

/** Runs a task whose flags are those in `usage`, where one with a value reads `--name VALUE`. */
export async function task(
  usage: string,
  work: (args: TaskArguments) => Promise<void> | void,
): Promise<void> {
  const named = (pattern: RegExp) => [...usage.matchAll(pattern)].map((match) => match[1]!);
  const misuse = (message: string) => new ProberError("usage", message, `Usage: ${usage}`);
  try {
    const string = named(/--([a-z-]+) [A-Z]/g);
    const { _, ...flags } = parseArgs(Deno.args, {
      string: [...string, "_"],
      boolean: named(/--([a-z-]+)(?=]| \|)/g),
      unknown(word) {
        if (word.startsWith("-")) throw misuse(`Unknown flag ${quote(word)}`);
      },
    });
    const empty = string.find((name) => flags[name] === "");
    if (empty) throw misuse(`--${empty} needs a value`);
    const wanted = usage.replace(/\[.*?]/g, "").match(/\b[A-Z]+\b/g) ?? [];
    if (_.length < wanted.length) throw misuse(`Missing ${wanted[_.length]}`);
    if (_.length > wanted.length) throw misuse(`Unexpected argument ${quote(String(_.at(-1)))}`);
    await work({ values: flags, switches: flags, operands: _ } as TaskArguments);
    Deno.exitCode = EXIT.done;
  } catch (error) {
    Deno.exitCode = showError(error);
  }
}
