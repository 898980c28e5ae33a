import { entryOf } from "../document/sets.ts";
import { join } from "../io/path.ts";
import { statOrNull } from "../io/read.ts";
import { walkRecorded } from "./align.ts";
import type { Trace } from "./format/model.ts";
import { isPython } from "./paths.ts";
import { analyse } from "./python/analyse.ts";
import { type Module, type Statement, type Unparsable, walk } from "./python/module.ts";
import type { Parse } from "./python/syntax.ts";

/** Far above hand-written code. A larger file is compared by its bytes, as if it were unparsable. */
const MAX_SOURCE_BYTES = 16 * 1024 * 1024;
const NONE: readonly Statement[] = [];

/** The project's Python files, each read and analysed when it is first asked for. */
export class Sources {
  readonly #root: string;
  readonly #parse: Parse;
  readonly #trace: Trace | undefined;
  readonly #analysed = new Map<string, Module | Unparsable>();
  readonly #lines = new Map<string, Statement[][]>();

  /** With a trace, definitions whose text it has recorded are parsed only if they are looked into. */
  constructor(root: string, parse: Parse, trace?: Trace) {
    this.#trace = trace;
    this.#root = root;
    this.#parse = parse;
  }

  /** A file as statements, or why it cannot be had as such. */
  readonly analysed = (path: string): Module | Unparsable =>
    entryOf(this.#analysed, path, () => {
      const file = join(this.#root, path);
      const info = isPython(path) ? statOrNull(file) : null;
      if (!info?.isFile) return { path, problem: "it is not a Python file" };
      if (info.size > MAX_SOURCE_BYTES) return { path, problem: "it is over 16 MiB" };
      const known = new Set<number>();
      walkRecorded(this.#trace?.module(path)?.body ?? [], ({ text, kind }) =>
        known.add(text) && kind !== "def");
      return analyse(path, Deno.readFileSync(file), this.#parse, known);
    });

  /** A file as statements, if it can be analysed. */
  readonly module = (path: string): Module | undefined => {
    const found = this.analysed(path);
    return "body" in found ? found : undefined;
  };

  /** The statements whose own text is on a line. */
  at(path: string, line: number): readonly Statement[] {
    return entryOf(this.#lines, path, () => {
      const lines: Statement[][] = [];
      walk(this.module(path)?.body ?? NONE, (statement) => {
        for (let at = statement.line; at <= statement.lastLine; at++) {
          (lines[at] ??= []).push(statement);
        }
      });
      return lines;
    })[line] ?? NONE;
  }
}
