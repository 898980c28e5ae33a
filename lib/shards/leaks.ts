/** Finds the tests behind a failure that depends on order. It runs them through a `Runner`. */

/** One run of the suite: its tests in the order they ran, and whether each failed. */
export interface Trial {
  /** Such as "reverse order". */
  readonly name: string;
  readonly failed: ReadonlyMap<string, boolean>;
}

/** Runs just these tests, in this order, and says whether each that ended failed. */
export type Runner = (ids: readonly string[]) => Promise<ReadonlyMap<string, boolean>>;

/** A test whose result other tests decide. */
export interface Leak {
  readonly victim: string;
  /** With `false` it passes alone and the causes break it; with `true` it needs them. */
  readonly failsAlone: boolean;
  /** The fewest tests that show the leak, with the victim, in order. */
  readonly sequence: readonly string[];
  /** The name of the trial that showed it. */
  readonly trial: string;
}

/** What became of each test that failed in some trial. */
export interface Findings {
  readonly leaks: Leak[];
  /** They fail in any order, and without the rest of the suite. */
  readonly failing: string[];
  /** The same tests in the same order gave both results. */
  readonly unsteady: string[];
  /** Their results differ by order, but the limit was reached before their turn. */
  readonly unexamined: string[];
}

type Shows = (others: readonly string[]) => Promise<boolean>;

/** The fewest of `suspects` that show the effect beside `kept`, given that all of them do. */
async function narrow(suspects: string[], kept: string[], shows: Shows): Promise<string[]> {
  if (suspects.length <= 1) return suspects;
  const early = suspects.slice(0, suspects.length >> 1);
  const late = suspects.slice(early.length);
  for (const half of [late, early]) {
    if (await shows([...kept, ...half])) return await narrow(half, kept, shows);
  }
  // It takes tests from both halves.
  const fromEarly = await narrow(early, [...kept, ...late], shows);
  return [...fromEarly, ...await narrow(late, [...kept, ...fromEarly], shows)];
}

/** The leak behind one test's results, or what else explains them. `known` causes go first. */
async function examine(
  victim: string,
  trials: readonly Trial[],
  known: ReadonlySet<string>,
  run: Runner,
): Promise<Leak | "failing" | "unsteady"> {
  const failsAlone = (await run([victim])).get(victim) ?? true;
  const [found] = trials.filter(({ failed }) => failed.get(victim) === !failsAlone)
    .map(({ name, failed }) => ({ name, order: [...failed.keys()] }))
    .sort((a, b) => a.order.indexOf(victim) - b.order.indexOf(victim));
  if (!found) return "failing";
  const { name, order } = found;
  const sequenceOf = (others: readonly string[]) => {
    const wanted = new Set([...others, victim]);
    return order.filter((id) => wanted.has(id));
  };
  const shows: Shows = async (others) =>
    (await run(sequenceOf(others))).get(victim) === !failsAlone;
  const before = order.slice(0, order.indexOf(victim));
  // A later test can be the cause too, since its file is imported before any test runs.
  const others = order.filter((id) => id !== victim);
  for (const suspects of [before.filter((id) => known.has(id)), before, others]) {
    if (suspects.length === 0 || !await shows(suspects)) continue;
    const causes = await narrow(suspects, [], shows);
    // Chance can lead a search anywhere, so both results must come again, twice.
    for (let round = 0; round < 2; round++) {
      if (!await shows(causes) || await shows([])) return "unsteady";
    }
    return { victim, failsAlone, sequence: sequenceOf(causes), trial: name };
  }
  return "unsteady";
}

/** Explains every failure in the trials, examining at most `limit` tests one by one. */
export async function findLeaks(
  trials: readonly Trial[],
  run: Runner,
  limit: number,
  onExamine: (id: string) => void = () => {},
): Promise<Findings> {
  const failures = new Set(
    trials.flatMap(({ failed }) => [...failed.keys()].filter((id) => failed.get(id))),
  );
  const varies = (id: string) => trials.some(({ failed }) => failed.get(id) === false);
  const constant = [...failures].filter((id) => !varies(id));
  // One run clears a suite's ordinary failures, however many there are.
  const apart = constant.length > 0 ? await run(constant) : new Map<string, boolean>();
  const failing = constant.filter((id) => apart.get(id) !== false);
  for (const id of failing) failures.delete(id);
  const suspects = [...failures];
  const findings: Findings = {
    leaks: [],
    failing,
    unsteady: [],
    unexamined: suspects.slice(limit),
  };
  const known = new Set<string>();
  for (const victim of suspects.slice(0, limit)) {
    onExamine(victim);
    const result = await examine(victim, trials, known, run);
    if (typeof result === "string") {
      findings[result].push(victim);
    } else {
      findings.leaks.push(result);
      for (const id of result.sequence) if (id !== victim) known.add(id);
    }
  }
  return findings;
}
