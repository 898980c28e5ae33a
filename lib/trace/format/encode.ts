import { digest, seal } from "../../document/seal.ts";
import { entryOf } from "../../document/sets.ts";
import { BINDINGS } from "../python/module.ts";
import { BINDING, DORMANT, PLAIN, STATEMENT_KINDS, transform } from "./header.ts";
import { CONTEXT_KINDS, type Members, type Recorded, type TraceContent } from "./model.ts";

/** Each number as its distance from the one before. */
function gaps(numbers: Iterable<number>): number[] {
  let last = 0;
  return Array.from(numbers, (number) => -last + (last = number));
}

/** Gaps, with a run of n further neighbours written as -n. */
function runs(members: Members): string {
  const parts: number[] = [];
  let last = -2;
  for (const member of members) {
    if (member !== last + 1) parts.push(member - Math.max(last, 0));
    else if (parts.at(-1)! < 0) parts[parts.length - 1]!--;
    else parts.push(-1);
    last = member;
  }
  return `[${parts}]`;
}

/** A row without the empty values at its end, and with 0 for those before. */
function row(...values: unknown[]): unknown[] {
  const cells = values.map((value) => Array.isArray(value) && value.length === 0 ? 0 : value || 0);
  while (cells.at(-1) === 0) cells.pop();
  return cells;
}

/** The bytes of a trace file. docs/trace-format.md describes them. */
export async function encodeTrace(content: TraceContent): Promise<Uint8Array<ArrayBuffer>> {
  const { index } = content;
  const sets = new Map<string, number>([["[]", 0]]);
  const known = new Map<Members, number>();
  const set = (members: Members): number =>
    entryOf(known, members, () => entryOf(sets, runs(members), () => sets.size));
  let lastContext = 0;
  const statement = (each: Recorded): unknown[] => {
    const flags = STATEMENT_KINDS.indexOf(each.kind) + (each.dormant ? DORMANT : 0) +
      (each.plain ? PLAIN : 0) + BINDINGS.indexOf(each.binding) * BINDING;
    const context = each.context < 0 ? 0 : -lastContext + (lastContext = each.context + 1);
    return row(
      each.hash,
      set(each.ran),
      flags,
      each.body.map(statement),
      each.clauses.map(statement),
      context,
      each.name,
      each.whole,
      each.notes,
      each.text,
      each.writes,
      each.imports,
    );
  };
  const modules = content.modules.map(({ body, meanings, ...rest }) => {
    lastContext = 0;
    return [rest, body.map(statement), [...meanings]];
  });
  const contexts = content.contexts.map(({ kind, path, line, key, writes, rekeys, reaches }) =>
    row(path, line, writes, set(reaches), CONTEXT_KINDS.indexOf(kind), key, rekeys)
  );
  const facts = Uint32Array.from(content.readers.keys()).sort();
  const readers = Array.from(facts, (fact) => set(content.readers.get(fact)!));
  const libraryNames = gaps(Uint32Array.from(content.libraryNames).sort());
  const lines = [index, gaps(facts), readers, libraryNames, ...modules, ...contexts]
    .map((line) => JSON.stringify(line));
  const encoder = new TextEncoder();
  const text = `${lines.join("\n")}\n${[...sets.keys()].join("\n")}\n`;
  const body = await transform(encoder.encode(text), new CompressionStream("gzip"));
  const header = await seal({
    schema: "TEVPROBER_TRACE_V1",
    test_count: index.tests.length,
    context_count: index.tests.length + contexts.length,
    set_count: sets.size,
    body_hash: await digest(body),
  }, "trace_hash");
  return new Uint8Array(await new Blob([`${JSON.stringify(header)}\n`, body]).arrayBuffer());
}
