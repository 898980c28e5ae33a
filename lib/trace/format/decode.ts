import * as v from "valibot";
import { ProberError } from "../../document/error.ts";
import { parseSealed } from "../../document/parse.ts";
import { digest } from "../../document/seal.ts";
import { entryOf } from "../../document/sets.ts";
import {
  type Check,
  isNumber,
  isSwitch,
  isText,
  isTexts,
  listOf,
  shaped,
} from "../../document/shape.ts";
import { quote } from "../../document/text.ts";
import { EnvironmentSchema } from "../environment.ts";
import type { Fact } from "../facts.ts";
import { BINDINGS } from "../python/module.ts";
import {
  BINDING,
  DORMANT,
  PLAIN,
  STATEMENT_KINDS,
  TraceHeaderSchema,
  transform,
} from "./header.ts";
import {
  ALWAYS,
  type Context,
  CONTEXT_KINDS,
  type Index,
  type Members,
  type Recorded,
  type RecordedModule,
  type Trace,
} from "./model.ts";

const RECORD_AGAIN = "Record it again with `tevprober record`";
const NEWLINE = 10;
const FIXED_LINES = 4;
const MAX_HEADER_BYTES = 4096;
const NONE: readonly never[] = [];

// The body is known by its hash to be as it was written, so its rows are taken as they come.
// deno-lint-ignore no-explicit-any
type Row = any[];

const pairsOf = (first: Check, second: Check) =>
  listOf((pair) => Array.isArray(pair) && first(pair[0]) && second(pair[1]));

const isIndex = shaped(
  {
    environment: (value) => v.is(EnvironmentSchema, value),
    partial: isSwitch,
    tests: listOf((id) => isText(id) && id !== ""),
    durationsMs: listOf(isNumber),
    always: pairsOf(Number.isInteger, (why) => Object.hasOwn(ALWAYS, why as string)),
    tree: pairsOf(isText, isText),
    watched: pairsOf(isText, isText),
    modules: isTexts,
    collected: isTexts,
    uncollected: isTexts,
    configuration: isText,
    roots: isTexts,
    loaded: isTexts,
    standard: isTexts,
    plainBases: isTexts,
    recordingRatio: isNumber,
  } satisfies Record<keyof Index, Check>,
);

function sums(gaps: readonly number[]): Uint32Array {
  let last = 0;
  return Uint32Array.from(gaps, (gap) => last += gap);
}

class Decoded implements Trace {
  readonly index: Index;
  readonly #bytes: Uint8Array;
  readonly #starts = [0];
  readonly #decoder = new TextDecoder();
  readonly #sets = new Map<number, Members>();
  readonly #modules = new Map<string, RecordedModule>();
  readonly #places: ReadonlyMap<string, number>;
  #facts: readonly [Uint32Array, readonly number[]] | undefined;
  #libraryNames: ReadonlySet<number> | undefined;

  constructor(readonly hash: string, readonly contextCount: number, bytes: Uint8Array) {
    this.#bytes = bytes;
    for (let at = 0; (at = bytes.indexOf(NEWLINE, at) + 1);) this.#starts.push(at);
    this.index = this.#line(0) as unknown as Index;
    if (!isIndex(this.index)) throw new TypeError("Not an index");
    this.#places = new Map(this.index.modules.map((path, place) => [path, place]));
  }

  get lineCount(): number {
    return this.#starts.length - 1;
  }

  get firstSet(): number {
    return FIXED_LINES + this.#places.size + this.contextCount - this.index.tests.length;
  }

  #line(number: number): Row {
    const bytes = this.#bytes.subarray(this.#starts[number], this.#starts[number + 1]);
    return JSON.parse(this.#decoder.decode(bytes));
  }

  #set(number = 0): Members {
    if (number === 0) return NONE;
    return entryOf(this.#sets, number, () => {
      const members: number[] = [];
      let last = 0;
      for (let part of this.#line(this.firstSet + number)) {
        // A run's length is a count to loop over, so it is checked before it is believed.
        if (!Number.isInteger(part) || last + Math.abs(part) >= this.contextCount) {
          throw new ProberError(
            "input",
            "The trace names a test that it does not hold",
            RECORD_AGAIN,
          );
        }
        if (part >= 0) members.push(last += part);
        else while (part++ < 0) members.push(++last);
      }
      return members;
    });
  }

  context(number: number): Context {
    const [path, line = 0, writes, reaches, kind = 0, key = 0, rekeys] = this.#line(
      this.firstSet - this.contextCount + number,
    );
    const set = () => this.#set(reaches);
    return {
      kind: CONTEXT_KINDS[kind]!,
      path: path || "",
      line,
      key,
      writes: writes || NONE,
      rekeys: rekeys || NONE,
      get reaches(): Members {
        return set();
      },
    };
  }

  facts(): Uint32Array {
    return (this.#facts ??= [sums(this.#line(1)), this.#line(2)])[0];
  }

  readers(fact: Fact): Members {
    const facts = this.facts();
    let low = 0;
    for (let high = facts.length; low < high;) {
      const middle = low + high >>> 1;
      if (facts[middle]! < fact) low = middle + 1;
      else high = middle;
    }
    return facts[low] === fact ? this.#set(this.#facts![1][low]) : NONE;
  }

  libraryNames(): ReadonlySet<number> {
    return this.#libraryNames ??= new Set(sums(this.#line(3)));
  }

  module(path: string): RecordedModule | undefined {
    const place = this.#places.get(path);
    if (place === undefined) return undefined;
    return entryOf(this.#modules, path, () => {
      const [rest, body, meanings] = this.#line(FIXED_LINES + place);
      const set = (number: number) => this.#set(number);
      let lastContext = 0;
      const statement = (row: Row): Recorded => {
        const [hash = 0, ran, flags = 0, body, clauses, context, name = 0, whole = 0] = row;
        const [notes = 0, text = 0, writes, imports] = row.slice(8);
        return {
          kind: STATEMENT_KINDS[flags % DORMANT]!,
          hash,
          get ran(): Members {
            return set(ran);
          },
          context: context ? (lastContext += context) - 1 : -1,
          body: body ? body.map(statement) : NONE,
          clauses: clauses ? clauses.map(statement) : NONE,
          writes: writes || NONE,
          name,
          notes,
          text,
          whole,
          dormant: (flags & DORMANT) > 0,
          plain: (flags & PLAIN) > 0,
          binding: BINDINGS[Math.floor(flags / BINDING)]!,
          imports: imports || "",
        };
      };
      return { ...rest, body: body.map(statement), meanings: new Map(meanings) };
    });
  }
}

/** Opens a trace file's bytes. Throws an `input` or `seal` error, naming it, if it is not whole. */
export async function decodeTrace(bytes: Uint8Array<ArrayBuffer>, name: string): Promise<Trace> {
  const damaged = (why: string, code: "input" | "seal") =>
    new ProberError(code, `${quote(name)} ${why}`, RECORD_AGAIN);
  const end = bytes.subarray(0, MAX_HEADER_BYTES).indexOf(NEWLINE);
  if (end < 0) throw damaged("is not a trace", "input");
  const text = new TextDecoder().decode(bytes.subarray(0, end));
  const body = bytes.subarray(end + 1);
  const [header, hash, lines] = await Promise.all([
    parseSealed(TraceHeaderSchema, "trace_hash", text, name),
    digest(body),
    transform(body, new DecompressionStream("gzip")).catch(() => undefined),
  ]);
  if (hash !== header.body_hash || !lines) throw damaged("is cut short or damaged", "seal");
  try {
    const trace = new Decoded(header.trace_hash, header.context_count, lines);
    const { tests, always } = trace.index;
    const counted = tests.length === header.test_count && always.every(([test]) => test in tests) &&
      trace.lineCount === trace.firstSet + header.set_count;
    if (counted) return trace;
  } catch {
    // Sealed, but not written by this program.
  }
  throw damaged("does not hold what its header says", "input");
}
