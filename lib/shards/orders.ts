import { ProberError } from "../document/error.ts";
import { quote, shellWord } from "../document/text.ts";
import { MAX_SEED } from "../plan/plan.ts";
import { checkSession } from "../run/collect.ts";
import { eventOf } from "../run/events.ts";
import type { SessionRequest } from "../run/request.ts";
import { isFailure } from "../run/results.ts";
import type { Redactor } from "../run/secrets.ts";
import { runSession } from "../run/session.ts";
import { judge } from "../run/verdict.ts";
import { type Findings, findLeaks, type Runner, type Trial } from "./leaks.ts";

/** How far to search, and whom to tell. */
export interface OrderOptions {
  /** How many random orders follow the fixed one and its reverse. */
  readonly randomRuns: number;
  /** The most tests to trace to their causes. */
  readonly limit: number;
  readonly onTrial?: (trial: Trial) => void;
  /** Receives a redacted id. */
  readonly onExamine?: (id: string) => void;
}

/** What a search over orders found. Its ids are not yet redacted. */
export interface OrderFindings extends Findings {
  readonly trials: readonly Trial[];
  /** Folders and files that failed to collect, so that their tests were in no order. */
  readonly uncollected: readonly string[];
  /** A shell command that runs these tests in this order. */
  readonly commandFor: (ids: readonly string[]) => string;
  readonly redactor: Redactor;
}

async function attempt(request: SessionRequest) {
  const session = await runSession({ ...request, xdist: false });
  checkSession(session);
  const verdict = judge(request.selection, session);
  // A pass on a rerun was a failure first.
  const bad = new Set(
    verdict.tests.filter(({ outcome }) => isFailure(outcome) || outcome === "flaky")
      .map(({ test_id }) => test_id),
  );
  const started = session.events.flatMap((event) => event.type === "start" ? event.id : []);
  return { session, verdict, bad, failed: new Map(started.map((id) => [id, bad.has(id)])) };
}

function commandOf(request: SessionRequest, plugins: object, ids: readonly string[]): string {
  const { env = {}, pythonpath = [], pytest_args = [] } = request.settings ?? {};
  const variables = { ...env, ...pythonpath.length > 0 && { PYTHONPATH: pythonpath.join(":") } };
  const words = [
    ...request.pytest ?? ["pytest"],
    ...pytest_args,
    ...request.passthrough ?? [],
    ..."pytest-randomly" in plugins ? ["--randomly-dont-reorganize"] : [],
    ..."pytest-xdist" in plugins ? ["-n0"] : [],
    // pytest would read these as an option, or as a file of arguments.
    ...ids.map((id) => /^[-@]/.test(id) ? `./${id}` : id),
  ];
  return [
    ...Object.entries(variables).map(([name, value]) => `${name}=${shellWord(value)}`),
    ...words.map(shellWord),
  ].join(" ");
}

/**
 * Runs a selection in its fixed order, in reverse, and in random orders from the request's seed
 * on, and traces each failure that depends on order to its cause.
 */
export async function searchOrders(
  request: SessionRequest,
  options: OrderOptions,
): Promise<OrderFindings> {
  const trials: Trial[] = [];
  const note = (trial: Trial) => {
    trials.push(trial);
    options.onTrial?.(trial);
  };
  const inOrder = (order: readonly string[]) => ({ ...request, order, randomOrder: false });
  const { session, verdict, bad, failed } = await attempt(inOrder([]));
  const { redactor } = session;
  const ids = eventOf(session.events, "collected")!.ids;
  const absent = verdict.not_run.find(({ reason }) => reason === "not_found");
  if (absent || ids.length + bad.size === 0) {
    const what = absent ? `no test matches ${quote(absent.test_id)}` : "no test was collected";
    const hint = "Check the ids, the root, and the project's testpaths and filters";
    throw new ProberError("stale", `Cannot try orders: ${what}`, hint);
  }
  note({ name: "fixed order", failed });
  note({ name: "reverse order", failed: (await attempt(inOrder(ids.toReversed()))).failed });
  for (let run = 0; run < options.randomRuns; run++) {
    const orderSeed = ((request.seed ?? 0) + run) % (MAX_SEED + 1);
    const shuffled = await attempt({ ...request, randomOrder: true, orderSeed });
    note({ name: `random order with seed ${orderSeed}`, failed: shuffled.failed });
  }
  const runOnly: Runner = async (test_ids) => {
    const own = new Set(test_ids);
    const share = { test_ids, foreign: ids.filter((id) => !own.has(id)) };
    const selection = { ...request.selection, share };
    return (await attempt({ ...inOrder(test_ids), selection })).failed;
  };
  const onExamine = (id: string) => options.onExamine?.(redactor.redact(id));
  const plugins = eventOf(session.events, "configured")?.plugins ?? {};
  return {
    ...await findLeaks(trials, runOnly, options.limit, onExamine),
    trials,
    uncollected: [...bad].filter((id) => !failed.has(id)),
    commandFor: (sequence) => commandOf(request, plugins, sequence),
    redactor,
  };
}
