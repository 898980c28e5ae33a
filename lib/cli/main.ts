import { EXIT, type ExitCode, ProberError } from "../document/error.ts";
import { didYouMean } from "../document/suggest.ts";
import { quote } from "../document/text.ts";
import { clearProgress, writeStderr } from "../io/terminal.ts";
import { writeOutput } from "../io/write.ts";
import { asksForHelp, parseArguments } from "./arguments.ts";
import { showError } from "./errors.ts";
import { PRECONDITIONS } from "./preconditions.ts";
import { findRoot } from "./root.ts";
import { COMMANDS, type Entry } from "./table.ts";

const ALIASES = new Map([
  ["--help", "help"],
  ["-h", "help"],
  ["--version", "version"],
  ["-V", "version"],
]);

function entryFor(name: string): Entry {
  const entry = COMMANDS.get(name);
  if (entry) return entry;
  const close = didYouMean(name, [...COMMANDS.keys(), "help"]);
  const advice = name.startsWith("-") ? "Flags go after the command. " : "";
  throw new ProberError(
    "usage",
    `Unknown command ${quote(name)}`,
    close ? `Did you mean \`tevprober ${close}\`?` : `${advice}See \`tevprober help\``,
  );
}

async function helpFor(name?: string): Promise<string> {
  const { commandHelp, overview } = await import("./help.ts");
  if (name === undefined || (ALIASES.get(name) ?? name) === "help") return overview();
  return commandHelp(name, (await entryFor(name).load()).default);
}

async function dispatch([first, ...args]: readonly string[]): Promise<ExitCode> {
  if (first === undefined) {
    writeStderr(await helpFor());
    return EXIT.usage;
  }
  const name = ALIASES.get(first) ?? first;
  if (name === "help" || asksForHelp(args)) {
    await writeOutput(await helpFor(name === "help" ? args[0] : name));
    return EXIT.done;
  }
  const entry = entryFor(name);
  const command = (await entry.load()).default;
  const { flags, operands, passthrough } = parseArguments(name, command, args);
  const given = flags.root as string | undefined;
  // Found on first use, so that a command with no project needs no read permission.
  let root = given === undefined ? undefined : findRoot(given);
  const invocation = {
    get root(): string {
      return root ??= findRoot(undefined);
    },
    flags,
    operands,
    passthrough,
  };
  if (entry.usesTree) { for (const check of PRECONDITIONS) await check(invocation.root); }
  return await command.run(invocation as Parameters<typeof command.run>[0]);
}

/** Runs the command line, and returns the code to exit with. It never throws. */
export async function main(args: readonly string[]): Promise<ExitCode> {
  // Deno would print a stack trace and exit with 1, which here means that a test failed.
  addEventListener("unhandledrejection", ({ reason }) => Deno.exit(showError(reason)));
  addEventListener("error", ({ error }) => Deno.exit(showError(error)));
  try {
    return await dispatch(args);
  } catch (error) {
    return showError(error);
  } finally {
    clearProgress();
  }
}
