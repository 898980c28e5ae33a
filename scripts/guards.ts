/** Runs this project's mutation plans, with `deno test` as the judge. It takes `mutate`'s flags. */

import { fromFileUrl } from "@std/path/from-file-url";
import { parseArguments } from "../lib/cli/arguments.ts";
import type { Command, FlagValues } from "../lib/cli/command.ts";
import { showError } from "../lib/cli/errors.ts";
import { MUTATE_FLAGS, mutateFromFlags } from "../lib/cli/mutating.ts";
import { findRoot } from "../lib/cli/root.ts";
import type { Guard } from "../lib/guards/guard.ts";
import { type Finding, INTERRUPTED, type Judge, notGreen, timedOut } from "../lib/guards/judge.ts";
import { fileOf } from "../lib/policy/test_ids.ts";

/** Runs Deno in the root. Whatever `signal` stops has failed. */
async function deno(root: string, args: string[], signal?: AbortSignal) {
  const { success, stdout } = await new Deno.Command(Deno.execPath(), {
    args,
    cwd: root,
    env: { NO_COLOR: "1" },
    stdin: "null",
    ...signal && { signal },
  }).output();
  return { success, stdout: new TextDecoder().decode(stdout) };
}

/** An id is a test's file, `::` and its whole name. */
const nameOf = (testId: string) => testId.slice(fileOf(testId).length + 2);

/** How the one test that an id names ended. It is `absent` if its file could not be loaded. */
async function outcomeOf(root: string, testId: string, signal: AbortSignal) {
  const name = nameOf(testId).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const flags = ["--allow-all", "--no-check", "--reporter=tap", `--filter=/^${name}$/`];
  const { success, stdout } = await deno(root, ["test", ...flags, fileOf(testId)], signal);
  const [line, ...others] = stdout.match(/^(not )?ok \d+ - .*/gm) ?? [];
  if (!line?.replaceAll("\\#", "#").includes(nameOf(testId)) || others.length > 0) return "absent";
  if (line.startsWith("not ")) return "failed";
  return success && !line.endsWith("# SKIP") ? "passed" : "skipped";
}

// Registers a file's tests without running them, and prints their names.
const LIST_TESTS = `
  const names = [];
  Deno.test = (test) => names.push(test.name ?? test);
  await import(Deno.args[0]);
  console.log(JSON.stringify(names));`;

/** Loads a module of the project, and gives the names of its tests, or `null` if it fails to. */
async function load(root: string, path: string): Promise<string[] | null> {
  const { success, stdout } = await deno(root, ["eval", LIST_TESTS, `./${path}`]);
  return success ? JSON.parse(stdout.trimEnd().split("\n").at(-1)!) : null;
}

function denoJudge(root: string): Judge {
  return {
    async lacking(guards) {
      const lacking: Guard[] = [];
      for (const guard of guards) {
        const names = await load(root, fileOf(guard.testId));
        if (!names?.includes(nameOf(guard.testId))) lacking.push(guard);
      }
      return lacking;
    },
    async baseline(guard, signal) {
      const { testId } = guard;
      const outcome = await outcomeOf(root, testId, signal);
      if (outcome !== "passed") throw notGreen(guard, [`${testId}: ${outcome}`]);
      return {
        testIds: [testId],
        versions: { deno: Deno.version.deno },
        async judge({ target: { path } }, timeoutSeconds, planned): Promise<Finding> {
          await planned;
          const limit = AbortSignal.timeout(timeoutSeconds * 1000);
          const outcome = await outcomeOf(root, testId, AbortSignal.any([signal, limit]));
          if (signal.aborted) return INTERRUPTED;
          if (limit.aborted) return timedOut(timeoutSeconds);
          // A test that starts the command line fails on any edit that keeps it from loading.
          if (outcome === "absent" || path.endsWith(".ts") && !await load(root, path)) {
            return { verdict: "invalid", cause: "The edit breaks the syntax or an import" };
          }
          return outcome === "failed"
            ? { verdict: "killed", cause: "The test failed", failedTestIds: [testId] }
            : { verdict: "survived", cause: `The test ended as ${outcome}` };
        },
      };
    },
  };
}

try {
  const command = { flags: MUTATE_FLAGS, operands: { name: "FILE", min: 0 } };
  const { flags, operands } = parseArguments("mutate", command as unknown as Command, Deno.args);
  const root = findRoot(flags.root as string ?? fromFileUrl(new URL("..", import.meta.url)));
  const invocation = { root, operands, flags: flags as FlagValues<typeof MUTATE_FLAGS> };
  Deno.exit(await mutateFromFlags(invocation, () => denoJudge(root)));
} catch (error) {
  Deno.exit(showError(error));
}
