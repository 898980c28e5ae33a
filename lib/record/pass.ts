import * as facts from "../trace/facts.ts";
import type { Sources } from "../trace/sources.ts";
import { Glossary } from "./glossary.ts";
import type { Atom, Ledger } from "./ledger.ts";
import { PYTEST, readLogs } from "./log.ts";
import { replay, type Replayed, type Settle, type Stored, type Visit } from "./replay.ts";

/** What the tracer says of the libraries that a process imported. */
export interface Imports {
  readonly packages: Readonly<Record<string, string>>;
  readonly sources: Readonly<Record<string, string>>;
  readonly missing: readonly string[];
  readonly loaded: readonly string[];
  readonly standard: readonly string[];
}

/** One run of the tests under the tracer. */
export interface Pass {
  /** The tests and fixtures of each pytest process that was followed to its end, in order. */
  readonly processes: readonly (readonly Visit[])[];
  readonly stores: readonly Stored[];
  readonly imports: readonly Imports[];
}

/** Everything that a child and its own children did, as far as their logs show. */
function workOf(token: string, byToken: ReadonlyMap<string, Replayed>, ledger: Ledger): Atom[] {
  const child = byToken.get(token);
  // Any child is given all the variables, whether it is seen to read them or not.
  const given = ledger.fact(facts.ANY_VARIABLE);
  if (child?.log.finishedAt === undefined) return [given, ledger.fact(facts.UNFOLLOWED)];
  const inner = [...child.children.keys()].flatMap((each) => workOf(each, byToken, ledger));
  const visits = child.visits.flatMap(({ draft, aside }) => draft.atoms.concat(aside));
  return [...new Set([given, ...child.base.atoms, ...visits, ...inner])];
}

/** Credits each child's work to where it was started, and to every test that ran while it lived. */
function creditChildren(all: readonly Replayed[], ledger: Ledger): void {
  const byToken = new Map(all.map((each) => [each.log.token, each]));
  const byName = new Map(all.map((each) => [each.log.name, each]));
  const outliving = new Set<string>();
  for (const { log } of all) {
    if (log.token === PYTEST || log.token.endsWith(".server")) continue;
    let starter = byName.get(log.token.split(".")[0]!);
    const served = starter?.log.token.endsWith(".server");
    if (served) starter = byName.get(starter!.log.token.split(".")[0]!);
    if (starter?.log.token !== PYTEST || !served && !starter.children.has(log.token)) continue;
    const tests = starter.visits.filter(({ draft }) => draft.kind === "test");
    const first = Math.max(tests.findLastIndex(({ time }) => time <= log.startedAt), 0);
    const work = workOf(log.token, byToken, ledger);
    // One that was killed gives no time for its end, and whoever started it always runs.
    const end = log.finishedAt ?? log.startedAt;
    for (let at = first; at < tests.length && tests[at]!.time <= end; at++) {
      for (const atom of work) tests[at]!.aside.push(atom);
      if (at > first) outliving.add(log.token);
    }
  }
  for (const { children } of all) {
    for (const [token, drafts] of children) {
      const work = workOf(token, byToken, ledger);
      // Which test happens to start a lasting child differs by pass, and is no work done once.
      for (const draft of drafts) {
        if (draft.kind !== "test" || !outliving.has(token)) draft.add(work);
      }
    }
  }
}

/** Reads the logs of one pass. What belongs to no test or fixture goes straight into the ledger. */
export function readPass(
  folder: string,
  ledger: Ledger,
  sources: Sources,
  settle: Settle = () => {},
): Pass {
  const logs = readLogs(folder);
  const glossary = new Glossary(ledger, sources, logs);
  const all = logs.map((log) => replay(log, glossary.reader(log), ledger, sources, settle));
  creditChildren(all, ledger);
  const roots = all.filter(({ log }) => log.token === PYTEST);
  for (const { base } of roots) ledger.context("session").add(base.atoms);
  const importsOf = ({ log }: Replayed): Imports[] =>
    log.definitions.filter(([, kind]) => kind === "imports").map((definition) => definition[2]);
  return {
    processes: roots.filter((each) => importsOf(each).length > 0).map(({ visits }) => visits),
    stores: all.flatMap(({ stores }) => stores),
    imports: all.flatMap(importsOf),
  };
}
