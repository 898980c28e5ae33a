import { entryOf } from "../document/sets.ts";
import * as facts from "../trace/facts.ts";
import type { Context, Members, Trace } from "../trace/format/model.ts";
import type { Ledger } from "./ledger.ts";

/**
 * The contexts of an earlier trace that a new recording replaces: it has seen them again if anything
 * still uses them, and no test that is kept depends on them. Without this, a fixture or a value would
 * depend for ever on all that it once ran. `ledger` holds the new recording alone.
 */
export function supersededContexts(
  trace: Trace,
  ledger: Ledger,
  keeps: (id: string) => boolean,
): Set<number> {
  const { tests } = trace.index;
  const collected = new Set(trace.index.collected);
  const isRenewed = ({ kind, path }: Context): boolean => {
    if (kind === "fixture" || kind === "store") return true;
    if (kind === "collector") return ledger.collected.has(path);
    if (kind !== "statement" && kind !== "import") return false;
    const isWhole = kind === "statement" || !collected.has(path) || ledger.collected.has(path);
    return isWhole && ledger.modules.get(path) === true;
  };
  const superseded = new Set<number>();
  /** The contexts that each set of members depends on. */
  const suppliers = new Map<Members, number[]>();
  for (let number = tests.length; number < trace.contextCount; number++) {
    const context = trace.context(number);
    const written = [...context.writes, ...context.rekeys];
    if (!isRenewed(context) || written.includes(facts.PROCESS)) continue;
    superseded.add(number);
    for (const members of [context.reaches, ...written.map((fact) => trace.readers(fact))]) {
      entryOf(suppliers, members, () => []).push(number);
    }
  }
  const kept = tests.map(keeps);
  const needed = new Set<Members>();
  const setsWith = new Map<number, Members[]>();
  for (const members of suppliers.keys()) {
    if (members.some((member) => kept[member] ?? !superseded.has(member))) needed.add(members);
    else {
      for (const member of members) {
        if (member >= tests.length) entryOf(setsWith, member, () => []).push(members);
      }
    }
  }
  for (const members of needed) {
    for (const supplier of suppliers.get(members)!) {
      if (!superseded.delete(supplier)) continue;
      for (const each of setsWith.get(supplier) ?? []) needed.add(each);
    }
  }
  return superseded;
}
