import { entryOf } from "../document/sets.ts";
import { join } from "../io/path.ts";
import { fileOf, prefixesOf } from "../policy/test_ids.ts";
import { startsDebugger } from "./arguments.ts";
import { eventOf, type OfferedEvent } from "./events.ts";
import { joinSessions } from "./join.ts";
import { partition } from "./partition.ts";
import { isShuffled, outputLimit, type SessionRequest } from "./request.ts";
import { isEmpty } from "./selection.ts";
import { runSession, type Session } from "./session.ts";
import { removeFolder } from "./start.ts";

/** Less work than this does not repay the start of another pytest. */
const WORTH_A_JOB_MS = 250;

function isRecording({ plugins }: SessionRequest): boolean {
  return plugins?.folder !== undefined;
}

/** The selected tests, if they can be told without collecting. A folder may hold any number more. */
function knownTests(request: SessionRequest): readonly string[] | undefined {
  const { selection: { whole, named = [], exact = [] }, durations } = request;
  if (named.length === 0) return whole ? undefined : exact;
  if (whole || !durations || isRecording(request)) return undefined;
  const [files, wanted] = [new Set(named.map(fileOf)), new Set(named)];
  const timed = [...durations.keys()].filter((id) => files.has(fileOf(id)))
    .map((id) => [id, ...prefixesOf(id)]).filter((names) => names.some((each) => wanted.has(each)));
  const found = new Set(timed.flat());
  const timedFiles = new Set(timed.map(([id]) => fileOf(id!)));
  if (!named.every((id) => found.has(id) && timedFiles.has(fileOf(id)))) return undefined;
  return [...new Set([...exact, ...timed.map(([id]) => id!)])];
}

/** How many of the jobs that were asked for have anything to do. */
function usefulJobs(request: SessionRequest): number {
  const { jobs = 1, selection, durations, passthrough = [] } = request;
  if (request.interactive || startsDebugger(passthrough) || isEmpty(selection)) return 1;
  const known = selection.share?.test_ids ?? knownTests(request);
  if (known === undefined) return jobs;
  // A file that is collected again adds few tests, unless the trace knows none of them.
  const files = new Set(known.map(fileOf));
  const unknownFiles = (selection.share ? [] : selection.recollect ?? [])
    .filter(({ path, spared_test_ids }) => spared_test_ids.length === 0 && !files.has(path)).length;
  const totalMs = known.reduce((sum, id) => sum + (durations?.get(id) ?? Infinity), 0);
  // A recording's passes must agree on their parts, whatever the durations have become.
  const worth = isRecording(request) ? jobs : Math.ceil(totalMs / WORTH_A_JOB_MS);
  return Math.max(1, Math.min(jobs, known.length + unknownFiles, worth + unknownFiles));
}

/**
 * What each job is told: batches of tests, and its turns, the batches to run if no other job has.
 * Without durations the parts are a guess, so a job goes on with the last files of the others.
 */
function assignments(request: SessionRequest, offer: OfferedEvent, count: number): object[] {
  const { durations, order } = request;
  const parts = partition(offer.ids, count, durations, offer.groups);
  const timed = offer.ids.filter((id) => durations?.has(id)).length;
  const repeatable = order || isRecording(request) || isShuffled(request) ||
    Object.keys(offer.groups).length > 0;
  if (repeatable || timed > offer.ids.length / 2) {
    return parts.map(({ testIds }) => ({ ids: testIds }));
  }
  const owners = new Map(parts.flatMap(({ testIds }, job) => testIds.map((id) => [id, job])));
  const batches: string[][] = [];
  const own = parts.map(() => new Map<string, number>());
  for (const id of new Set(offer.ids)) {
    batches[entryOf(own[owners.get(id)!]!, fileOf(id), () => batches.push([]) - 1)]!.push(id);
  }
  const queues = own.map((files) => [...files.values()]);
  return queues.map((queue, job) => {
    // Each job keeps its first batch, so that none of them has started for nothing.
    const others = [...queues.slice(job + 1), ...queues.slice(0, job)];
    return { batches, turns: [...queue, ...others.flatMap((other) => other.slice(1).reverse())] };
  });
}

async function runInFolder(request: SessionRequest, count: number, folder: string) {
  const started = performance.now();
  const failure = new AbortController();
  const signal = AbortSignal.any([failure.signal, ...request.signal ? [request.signal] : []]);
  const maxOutputBytes = Math.floor(outputLimit(request) / count);
  const runId = crypto.randomUUID().replaceAll("-", "");
  let assigned = false;
  const assign = (offer: OfferedEvent) => {
    if (assigned) return;
    assigned = true;
    assignments(request, offer, count).forEach((assignment, index) => {
      Deno.writeTextFileSync(join(folder, "draft"), JSON.stringify(assignment));
      Deno.renameSync(join(folder, "draft"), join(folder, `job-${index}.json`));
    });
  };
  // Each session's output is shown in one piece, when it has ended.
  const runPart = async (title: string, changes: Partial<SessionRequest>): Promise<Session> => {
    const base = { ...request, xdist: false, signal, maxOutputBytes, onOutput: () => {} };
    const session = await runSession({ ...base, ...changes });
    const text = session.output.text && `[${title}]\n${session.output.text.trimEnd()}\n\n`;
    request.onOutput?.(text);
    return { ...session, output: { ...session.output, text } };
  };
  const running = Array.from(
    { length: count },
    (_, index) =>
      runPart(`job ${index + 1} of ${count}`, {
        job: { index, count, folder, run_id: runId },
        onEvent: (event) => event.type === "offered" ? assign(event) : request.onEvent?.(event),
      }),
  );
  for (const job of running) job.catch(() => failure.abort());
  await Promise.allSettled(running);
  const parts = await Promise.all(running);
  const measured = parts.every(({ events, ending }) =>
    eventOf(events, "configured")?.coverage && ending.kind !== "timeout"
  );
  const closing = measured
    ? await runPart("coverage of all jobs", {
      selection: {},
      plugins: { modules: {} },
      onEvent: () => {},
      coverageOfJobs: { folder, whole: !!request.selection.whole && !request.selection.share },
    })
    : undefined;
  return { ...joinSessions(parts, closing), durationMs: performance.now() - started };
}

/**
 * Runs a request in up to `request.jobs` pytest processes at once, and gives one session for all.
 * Each collects the selection, and runs the part that it is then given.
 */
export async function runJobs(request: SessionRequest): Promise<Session> {
  const count = usefulJobs(request);
  if (count === 1) return await runSession(request);
  const folder = await Deno.makeTempDir({ prefix: "tevprober-" }).catch(() => undefined);
  // A single session reports what is wrong with the temporary folder.
  if (folder === undefined) return await runSession(request);
  try {
    return await runInFolder(request, count, Deno.realPathSync(folder));
  } finally {
    removeFolder(folder);
  }
}
