import { fingerprint, mixNumber } from "./hash.ts";

/**
 * Something that a test, a fixture or an import can depend on, as a fingerprint.
 * Two facts that share one are treated as the same, which can only select more.
 */
export type Fact = number;

/** The value of a module's top-level name. */
export const name = (path: string, text: string): Fact => fingerprint("name", path, text);
/** Which object a top-level name stands for, whatever is in it. */
export const identity = (path: string, text: string): Fact => fingerprint("identity", path, text);
/** Read by whoever takes a module's whole namespace; changed with any of its names. */
export const namespace = (path: string): Fact => name(path, "__dict__");
/** That importing a file, or collecting it, goes as it did. */
export const loads = (path: string): Fact => name(path, "__spec__");
/** Read by every user of a module. */
export const anyName = (path: string): Fact => fingerprint("any", path);
/** The body of a class, which its class statement reads. */
export const members = (path: string, owner: string): Fact => fingerprint("members", path, owner);
/** Which statements run inside a compound statement at import. */
export const branch = (path: string, hash: number): Fact => fingerprint("branch", path, `${hash}`);
/** A variable that a closure shares with the function around it. */
export const cell = (path: string, text: string): Fact => fingerprint("cell", path, text);
/** One key of a table; with `null`, all its keys at once. */
export const entry = (path: string, table: string, key: string | null): Fact =>
  fingerprint("entry", path, table, key === null ? "" : `=${key}`);
/** That a table lacks some key that was looked for. */
export const absentEntry = (path: string, table: string): Fact =>
  fingerprint("absent", path, table);
/** Read by every user of a table. */
export const anyEntry = (path: string, table: string): Fact => fingerprint("table", path, table);
/** An attribute of any object, known by its spelling alone. */
export const attribute = (text: string): Fact => fingerprint("attribute", text);
/** Read by code that only assigns to an attribute, which a property or `__slots__` can still decide. */
export const assigned = (member: Fact): Fact => mixNumber(member, 1) >>> 0;
/** Read by code that was seen to ask for an attribute through `getattr` or its kin. */
export const lookedUp = (member: Fact): Fact => mixNumber(member, 2) >>> 0;
/** An attribute that an object was given while it was made to be shared, by its spelling. */
export const sharedAttribute = (text: string): Fact => fingerprint("shared", text);
/** A function or method that is handled as an object, not just called. */
export const handled = (text: string): Fact => fingerprint("handled", text);
/** A function's parameters, to code that inspects them. */
export const signature = (path: string, text: string): Fact => fingerprint("signature", path, text);
/** That the functions and classes of this name change no more of their arguments than they did. */
export const argumentsOf = (text: string): Fact => fingerprint("arguments", text);
/** That no test changes the value of a shared fixture of this name more than it did. */
export const sharedValue = (text: string): Fact => fingerprint("shared value", text);
/** The line numbers of a file, or with "" of any file that the reader uses. */
export const lineNumbers = (path: string): Fact => fingerprint("line numbers", path);
/** A file's bytes. */
export const content = (path: string): Fact => fingerprint("content", path);
/** Whether a file or folder is there. */
export const existence = (path: string): Fact => fingerprint("exists", path);
/** The names in a folder. */
export const listing = (path: string): Fact => fingerprint("listing", path);
/** Every file below a folder. */
export const below = (path: string): Fact => fingerprint("below", path);
/** That a module cannot be imported. */
export const missing = (module: string): Fact => fingerprint("missing", module);
/** An environment variable. */
export const variable = (text: string): Fact => fingerprint("variable", text);
/** The value of a fixture that outlasts a test. */
export const fixture = (key: string): Fact => fingerprint("fixture", key);
/** Which fixture a name means in a file or below a folder. */
export const fixtureName = (scope: string, text: string): Fact =>
  fingerprint("fixture name", scope, text);
/** Read by every test in a file or below a folder. The root is "". */
export const under = (path: string): Fact => fingerprint("under", path);

/** State that any test may feel. When it changes, everything runs. */
export const PROCESS: Fact = fingerprint("process");
/** State inside installed libraries, such as Django's models and signals. */
export const LIBRARIES: Fact = fingerprint("libraries");
/** Read by code that may look up an attribute without spelling it. */
export const REFLECTS: Fact = fingerprint("reflects");
/** Read by code that was seen to take a name of some module without spelling it. */
export const SEARCHES_MODULES: Fact = fingerprint("searches modules");
/** Read by code that may look at docstrings, signatures or annotations. */
export const INTROSPECTS: Fact = fingerprint("introspects");
/** Read by the statements that show pytest a class, in which it may find more tests. */
export const SHOWS_CLASS: Fact = fingerprint("shows class");
/** That the modules which were never imported stay so. */
export const UNLOADED: Fact = fingerprint("unloaded");
/** Read by code that may look at what annotations stand for. */
export const HINTS: Fact = fingerprint("hints");
/** Read where a TypeError was raised, as it is by a call that does not fit a function's parameters. */
export const MISFITS: Fact = fingerprint("misfits");
/** Read by the session if its Python showed only which functions ran. */
export const COARSE: Fact = fingerprint("coarse");
/** Read by whatever could not be followed to its end. It counts as changed in every plan. */
export const UNFOLLOWED: Fact = fingerprint("unfollowed");

/** What changes when a module's name is bound or its value is changed. */
export function binding(path: string, text: string): Fact[] {
  return text === "*" ? [anyName(path), namespace(path)] : [name(path, text), namespace(path)];
}

/** Which objects all of a module's names are given by its source. */
export const bindings = (path: string): Fact => identity(path, "__dict__");

/** What changes when a module's name is given another object. */
export function rebinding(path: string, text: string): Fact[] {
  return [...binding(path, text), identity(path, text), bindings(path)];
}

/** An {@link attribute}, shortened for the large set of those that library code mentions. */
export const shortened = (fact: Fact): number => fact >>> 13;
/** Read by whoever starts a process, and changed with any variable. */
export const ANY_VARIABLE: Fact = variable("");
