import type { Environment } from "../environment.ts";
import type { Fact } from "../facts.ts";
import type { Binding, StatementKind } from "../python/module.ts";

/** Contexts by their numbers, in ascending order. Tests come first. */
export type Members = readonly number[];

/**
 * The kinds of work, besides a test, that others depend on. `statement` is one that runs at import,
 * `import` is a module's import as a whole, `store` is work whose result was kept, `library`
 * is what a library made from the project's values, and `hints` are a module's annotations.
 */
export const CONTEXT_KINDS = [
  "statement",
  "import",
  "store",
  "fixture",
  "collector",
  "library",
  "session",
  "hints",
] as const;

/** Work that is not a test, and the facts that change if it does. */
export interface Context {
  readonly kind: typeof CONTEXT_KINDS[number];
  readonly path: string;
  readonly line: number;
  /** What tells it from others of its kind and file, where no statement does. */
  readonly key: number;
  readonly writes: readonly Fact[];
  /** Facts that change too if it may now register something under another key. */
  readonly rekeys: readonly Fact[];
  /** Those that ran the functions which it defines. */
  readonly reaches: Members;
}

/** A statement as it was recorded. */
export interface Recorded {
  readonly kind: StatementKind;
  readonly hash: number;
  /** Those that ran it or anything inside it, apart from its own context. */
  readonly ran: Members;
  readonly body: readonly Recorded[];
  readonly clauses: readonly Recorded[];
  /**
   * The state that it changes when a function runs it. For a function at import, the attributes
   * that it changes only on objects that no other test sees.
   */
  readonly writes: readonly Fact[];
  /** Its context, if it belongs to an import; else -1. */
  readonly context: number;
  /** For a definition, its name as an attribute. */
  readonly name: Fact;
  readonly notes: number;
  readonly text: number;
  /** In place of `body`, a hash of it, for a function whose statements all ran together. */
  readonly whole: number;
  /** Whether it belongs to an import and did not run. */
  readonly dormant: boolean;
  /** Whether it is an ordinary function, with no decorator that could look at it or keep it. */
  readonly plain: boolean;
  readonly binding: Binding;
  /** For an import, the project's file that it loads; `!` for a library loaded for its effects. */
  readonly imports: string;
}

/** What a top-level name stands for, as far as code that uses it can change things through it. */
export interface Meaning {
  /** A module of the project, as its path without `.py` or `/__init__.py`. */
  readonly module?: string;
  /** The dotted name of something outside the project. */
  readonly library?: string;
  /** What changes if the object is changed. */
  readonly holds: readonly Fact[];
  /** What calling it may write, by itself and through all that it calls. */
  readonly calls?: readonly Fact[];
  /** What deriving a class from it may write. */
  readonly derives?: readonly Fact[];
  /** What its own statements, or its methods' own, write. */
  readonly writes?: readonly Fact[];
  /** The methods, as attributes, that change their object or some other state. */
  readonly mutators?: readonly Fact[];
  /** Calling it may change its arguments; so may calling these methods, given as attributes. */
  readonly fills?: true;
  readonly fillers?: readonly Fact[];
  /** It is a list, a set or a table that is written out in the source. */
  readonly container?: true;
  /** It is a metaclass. */
  readonly meta?: true;
  /** What calling it hands out. */
  readonly returns?: readonly Fact[];
  /** For a class: code may look through its members. With `registered`, a library keeps it. */
  readonly open?: "inspected" | "registered";
  /** It was made by a library, so any of its methods may change it. */
  readonly foreign?: true;
  /** A fixture that acts under another name, or without being asked for. */
  readonly ambient?: true;
}

/**
 * How a file came to run: pytest alone imports `tests`; `shared` is collected and may be imported
 * too; a `script` ran without being imported; and what is `opaque` could not be analysed.
 */
export type Role = "tests" | "shared" | "module" | "script" | "opaque";

/** A Python file as it was recorded. */
export interface RecordedModule {
  readonly role: Role;
  readonly prologue: number;
  readonly body: readonly Recorded[];
  /** By each name as a fact, those whose meaning is more than "a value of this module". */
  readonly meanings: ReadonlyMap<Fact, Meaning>;
  /** The files that it takes every name from, and those that take every name from it. */
  readonly stars: readonly string[];
  readonly starredBy: readonly string[];
  /** What importing it changes outside itself. */
  readonly effects: readonly Fact[];
  /** Some of the files that import it while pytest collects, or itself if pytest loads it. */
  readonly importedBy: readonly string[];
}

/** Why a test runs whatever changed. */
export const ALWAYS = {
  failed: "it failed when it was recorded",
  skipped: "it was skipped when it was recorded",
  untraced: "it was not followed to its end when it was recorded",
  order: "it failed when the recording ran the tests backwards",
} as const;

/** Why a test runs whatever changed. */
export type Always = keyof typeof ALWAYS;

/** The part of a trace that every plan reads. */
export interface Index {
  readonly environment: Environment;
  /** Whether it holds one shard of the suite, and so serves only for merging. */
  readonly partial: boolean;
  /** Sorted. A test's place here is its number. */
  readonly tests: readonly string[];
  readonly durationsMs: readonly number[];
  readonly always: readonly (readonly [test: number, why: Always])[];
  /** Each file of the recorded tree, with its short id. */
  readonly tree: readonly (readonly [path: string, id: string])[];
  /** Paths that tests used and git does not see, with their short ids; "" if absent. */
  readonly watched: readonly (readonly [path: string, id: string])[];
  /** The Python files that ran, in the order of their records. */
  readonly modules: readonly string[];
  /** The files that pytest collected, and those of them that failed or skipped themselves. */
  readonly collected: readonly string[];
  readonly uncollected: readonly string[];
  /** pytest's configuration file, or "". */
  readonly configuration: string;
  /** The project's folders on Python's path. */
  readonly roots: readonly string[];
  /** The top-level modules that were loaded from outside the project, and the standard ones. */
  readonly loaded: readonly string[];
  readonly standard: readonly string[];
  /** The library classes that were seen to take no notice of being derived from. */
  readonly plainBases: readonly string[];
  /** How long both passes of a recording took, as a multiple of the first. */
  readonly recordingRatio: number;
}

/** What each test depends on. The parts are decoded as they are asked for. */
export interface Trace {
  readonly hash: string;
  readonly index: Index;
  readonly contextCount: number;
  /** A context whose number is not a test's. */
  context(number: number): Context;
  /** Those that depend on a fact. */
  readers(fact: Fact): Members;
  facts(): Iterable<Fact>;
  module(path: string): RecordedModule | undefined;
  /** The shortened attributes that library code mentions. */
  libraryNames(): ReadonlySet<number>;
}

/** A trace that is ready to be written. */
export interface TraceContent {
  readonly index: Index;
  readonly contexts: readonly Context[];
  readonly readers: ReadonlyMap<Fact, Members>;
  readonly modules: readonly RecordedModule[];
  readonly libraryNames: ReadonlySet<number>;
}

/** A file's id from a snapshot, cut down to what tells one version from the next. */
export function shortId(id: string): string {
  return id.replace(/^([0-9a-f]{12})[0-9a-f]+/, "$1");
}
