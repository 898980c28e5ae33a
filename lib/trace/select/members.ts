import * as facts from "../facts.ts";
import type { Fact } from "../facts.ts";
import type { Members, Trace } from "../format/model.ts";
import { Reach } from "./reach.ts";

/** Tells who can get hold of a class or function, and so could look at its members. */
export class Holders {
  readonly #trace: Trace;
  readonly #reach: Reach;

  /** `contexts` are the statements that define it. */
  constructor(trace: Trace, path: string, contexts: Members) {
    this.#trace = trace;
    this.#reach = new Reach(trace);
    this.#reach.follow(
      { origin: { path, line: 0, step: "class" }, contexts: [contexts], keepsKeys: true },
      (fact, writer) => fact === facts.loads(trace.context(writer).path),
    );
  }

  /** Whether a context can. Anyone can, once it is in the hands of the process. */
  has(context: number): boolean {
    return this.#reach.contexts.has(context) || this.#reach.facts.has(facts.PROCESS);
  }

  /** Those that can, and that read any of some facts. */
  reading(read: readonly Fact[]): Members[] {
    return read.map((fact) => this.#trace.readers(fact).filter((context) => this.has(context)));
  }
}

/** Attributes that C code or pytest looks for on any object, where no trace of a library shows it. */
const NATIVE = new Set(
  ("read readline readinto write flush close closed fileno seek tell keys items values get " +
    "append extend send throw utcoffset dst tzname fromutc persistent_id find_class " +
    "setup_class teardown_class setup_method teardown_method setup teardown pytest_generate_tests")
    .split(" ")
    .map(facts.attribute),
);

/** Whether Python or a library may look up a member, given as an attribute, on any object. */
export function isLookedUpOutside(trace: Trace, member: Fact): boolean {
  return NATIVE.has(member) || trace.libraryNames().has(facts.shortened(member));
}
