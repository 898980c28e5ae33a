import type { Command, Flags } from "./command.ts";

/** What is known of a command without loading its code. */
export interface Entry {
  readonly summary: string;
  /** Set where the command plans for, or runs, the files in the tree. See preconditions.ts. */
  readonly usesTree?: true;
  // Each module's flags have a type of their own, and the parser makes values to match it.
  // deno-lint-ignore no-explicit-any
  load(): Promise<{ default: Command<any> }>;
}

/** The commands, in the order that help lists them. */
export const COMMANDS: ReadonlyMap<string, Entry> = new Map(Object.entries<Entry>({
  test: {
    summary: "Plan, then run the tests that the changes need",
    usesTree: true,
    load: () => import("./commands/test.ts"),
  },
  plan: {
    summary: "Make a sealed plan for a change set",
    usesTree: true,
    load: () => import("./commands/plan.ts"),
  },
  run: {
    summary: "Run exactly the tests in a sealed plan",
    usesTree: true,
    load: () => import("./commands/run.ts"),
  },
  record: {
    summary: "Run the tests and record what each depends on",
    usesTree: true,
    load: () => import("./commands/record.ts"),
  },
  explain: {
    summary: "Say why a plan has its mode, and why a test is in or out",
    load: () => import("./commands/explain.ts"),
  },
  init: {
    summary: "Write a working policy",
    load: () => import("./commands/init.ts"),
  },
  check: {
    summary: "Find a policy's faults, stale ids and uncovered files",
    load: () => import("./commands/check.ts"),
  },
  audit: {
    summary: "Measure what selection would miss, and the time it saves",
    usesTree: true,
    load: () => import("./commands/audit.ts"),
  },
  shard: {
    summary: "Collect a plan's tests once, and partition them",
    usesTree: true,
    load: () => import("./commands/shard.ts"),
  },
  merge: {
    summary: "Join shards' reports, and prove that every test ran once",
    load: () => import("./commands/merge.ts"),
  },
  order: {
    summary: "Find tests that leak state into others",
    usesTree: true,
    load: () => import("./commands/order.ts"),
  },
  mutate: {
    summary: "Prove that a guard test can go red",
    load: () => import("./commands/mutate.ts"),
  },
  verify: {
    summary: "Check that documents are intact and belong together",
    load: () => import("./commands/verify.ts"),
  },
  conformance: {
    summary: "Run the published vectors on this or another program",
    load: () => import("./commands/conformance.ts"),
  },
  completions: {
    summary: "Print a completion script for bash, zsh or fish",
    load: () => import("./commands/completions.ts"),
  },
  version: {
    summary: "Print the version and the authorities",
    load: () => import("./commands/version.ts"),
  },
}));

/** A command's own flags, and those that every command takes. */
export function flagsOf(command: Command): Flags {
  return {
    ...command.flags,
    root: {
      value: "FOLDER",
      help: "The project's root (default: the nearest folder upward with .tevprober/, or this one)",
    },
    help: { help: "Show this help" },
  };
}
