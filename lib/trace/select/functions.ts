import { align, type Pair, walkRecorded, wholeHash } from "../align.ts";
import * as facts from "../facts.ts";
import type { Fact } from "../facts.ts";
import type { Members, Recorded } from "../format/model.ts";
import { sharedAttributesOf, storesOf } from "../meaning/stores.ts";
import { isCollected } from "../meaning/units.ts";
import { isConftest } from "../paths.ts";
import { enclosing, type Statement, walk } from "../python/module.ts";
import type { Comparison } from "./comparison.ts";

/** Neighbouring statements that were taken out, and those that were put in their place. */
export interface Gap {
  readonly removed: Recorded[];
  readonly inserted: Statement[];
  /** The place in the block's pairs where it begins, and where it ends. */
  readonly start: number;
  end: number;
}

interface FunctionComparison extends Comparison {
  /** The attributes that the function was seen to change only on objects that did not last. */
  readonly passing: readonly Fact[];
}

/** The stretches of a block that differ. */
export function gapsIn(pairs: readonly Pair[]): Gap[] {
  const gaps: Gap[] = [];
  pairs.forEach(([before, after], place) => {
    if (before && after) return;
    if (gaps.at(-1)?.end !== place) {
      gaps.push({ removed: [], inserted: [], start: place, end: place });
    }
    const gap = gaps.at(-1)!;
    if (before) gap.removed.push(before);
    else gap.inserted.push(after!);
    gap.end++;
  });
  return gaps;
}

/** The line in the present file at which a gap is shown. */
export function lineOf(gap: Gap, pairs: readonly Pair[], parent: Statement | undefined): number {
  return (gap.inserted[0] ?? pairs[gap.end]?.[1] ?? pairs[gap.start - 1]?.[1] ?? parent)?.line ?? 1;
}

/** Those that came to the place of a gap. */
function visitors(
  gap: Gap,
  pairs: readonly Pair[],
  parent: Recorded,
  areClauses: boolean,
): Members[] {
  const speaks = (before: Recorded | undefined) => before !== undefined && before.kind !== "silent";
  const ran = gap.removed.map((each) => each.ran);
  if (gap.inserted.length === 0 || gap.removed.some(speaks)) return ran;
  const next = pairs.slice(gap.end).find(([before]) => speaks(before));
  // A clause is reached when those before it were not taken, which only a later one shows.
  const last = areClauses
    ? undefined
    : pairs.slice(0, gap.start).findLast(([before]) => speaks(before));
  return [...ran, ((next ?? last)?.[0] ?? parent).ran];
}

/** The state that some new statements of a function write, if those who come to them run them. */
export function stateWrittenBy(
  comparison: Comparison,
  inserted: readonly Statement[],
  atImport: boolean,
): Fact[] {
  const { module, role, analysis: { effects, imports } } = comparison;
  const written: Fact[] = [];
  walk(inserted, (statement) => {
    written.push(...effects.writesInFunction(module.path, statement));
    written.push(...comparison.loading.added(imports.target(module, statement), false));
    if (isCollected(role) || isConftest(module.path)) {
      const given = storesOf(statement).filter(({ target }) => target.given);
      written.push(...given.map(({ target }) => facts.sharedValue(target.names[0]!)));
    }
    if (!atImport) return;
    written.push(...effects.writesAtImport(module.path, statement));
    written.push(...effects.writesBeneath(module.path, statement));
    written.push(...effects.writesOfOwnCalls(module.path, statement));
  });
  return written;
}

function sow(
  comparison: FunctionComparison,
  line: number,
  step: "statement" | "function",
  who: Members[],
  gap: Pick<Gap, "removed" | "inserted">,
): void {
  const { trace, module: { path }, analysis: { effects } } = comparison;
  comparison.seeds.push({ origin: { path, line, step }, contexts: who });
  if (who.every((members) => members.length === 0)) return;
  const atImport = who.some((members) =>
    members.some((member) =>
      member >= trace.index.tests.length && trace.context(member).kind === "statement"
    )
  );
  const written = stateWrittenBy(comparison, gap.inserted, atImport);
  walkRecorded(gap.removed, ({ writes }) => written.push(...writes));
  const origin = { path, line, step: "state" } as const;
  if (written.length > 0) comparison.seeds.push({ origin, facts: written });
  const shared: Fact[] = [];
  walk(gap.inserted, (statement) => {
    shared.push(...sharedAttributesOf(statement), ...effects.exposedBy(path, statement));
    if (!effects.fillsArgument(path, statement)) return;
    for (let outer = enclosing(statement); outer; outer = enclosing(outer)) {
      shared.push(facts.argumentsOf(outer.name));
      if (outer.kind === "def" && outer.atImport && outer.name !== "__init__") break;
    }
  });
  const mayLast = shared.filter((fact) => !comparison.passing.includes(fact));
  if (mayLast.length > 0) comparison.seeds.push({ origin, facts: mayLast, afterImport: true });
}

function compareBlock(
  comparison: FunctionComparison,
  before: Recorded,
  after: Statement,
  part: "body" | "clauses",
): void {
  if (before[part].length + after[part].length === 0) return;
  const pairs = align(before[part], after[part]);
  for (const gap of gapsIn(pairs)) {
    const who = visitors(gap, pairs, before, part === "clauses");
    sow(comparison, lineOf(gap, pairs, after), "statement", who, gap);
  }
  for (const [old, now] of pairs) {
    if (!old || !now) continue;
    if (old.hash !== now.hash || old.notes !== now.notes) {
      sow(comparison, now.line, "function", [old.ran], { removed: [], inserted: [now] });
    }
    compareInside(comparison, old, now);
  }
}

function compareInside(comparison: FunctionComparison, before: Recorded, after: Statement): void {
  if (before.whole === 0) {
    compareBlock(comparison, before, after, "body");
    compareBlock(comparison, before, after, "clauses");
  } else if (before.whole !== wholeHash(after.body)) {
    const inserted = [...after.body];
    sow(comparison, after.line, "function", [before.ran], { removed: [], inserted });
  }
}

/** Compares what is inside a function that is defined at import. */
export function compareFunction(comparison: Comparison, before: Recorded, after: Statement): void {
  compareInside({ ...comparison, passing: before.writes }, before, after);
}
