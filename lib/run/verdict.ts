import { plural, quote, shortList } from "../document/text.ts";
import { SELECTING_HINT } from "./arguments.ts";
import { eventOf } from "./events.ts";
import { observe } from "./observe.ts";
import { reconcile, type Reconciled } from "./reconcile.ts";
import type { Detail, Problem, Status } from "./results.ts";
import type { Selection } from "./selection.ts";
import type { Session } from "./session.ts";
import { forbidSkips } from "./skips.ts";

/** What a session comes to. Its text is not yet redacted. */
export interface Verdict extends Omit<Reconciled, "status"> {
  readonly status: Status;
  readonly details: readonly Detail[];
  readonly problems: readonly Problem[];
}

/** A status that the session as a whole earns, whatever its tests did. */
export interface Fault extends Problem {
  readonly status: Status;
}

const SEE_OUTPUT = "The cause is in pytest's output";
const MAX_CAUSE_LENGTH = 500;

function error(message: string, hint: string): Fault {
  return { status: "ERROR", message, hint };
}

/** pytest's own words for a conftest or plugin that it could not load, which no event carries. */
function startupError(output: string): string {
  const conftest = /^ImportError while loading conftest .*/m.exec(output)?.[0];
  const errors = output.match(/(?<=^E {3}|^)[\w.]*(Error|Exception)\b(?! while).*/gm);
  return [conftest, errors?.at(-1)].filter(Boolean).join(" ").slice(0, MAX_CAUSE_LENGTH);
}

/** Why a session's results cannot be taken as they stand, if there is a reason. */
export function sessionFault({ ending, events, output }: Session): Fault | undefined {
  if (ending.kind === "unneeded") return undefined;
  if (ending.kind === "unstarted") return { status: "ERROR", ...ending.problem };
  if (ending.kind === "aborted") return error("The run was interrupted", "Run it again to its end");
  if (ending.kind === "timeout") {
    return {
      status: "TIMEOUT",
      message: "The run was stopped at its time limit",
      hint: "If it needs longer, raise --timeout or the policy's runner.timeout_seconds",
    };
  }
  const loaded = eventOf(events, "loaded");
  if (!loaded) {
    if (/: No module named pytest$/m.test(output.text)) {
      return error(
        "The Python that was started has no pytest",
        "Name the project's own, as in --pytest '.venv/bin/python -m pytest', or install pytest",
      );
    }
    const cause = startupError(output.text);
    return error(
      `The command ended without loading TEVProber's pytest plugin${cause ? `: ${cause}` : ""}`,
      "See its output. It must be pytest 7.4 or later on Python 3.10 or later, and honour " +
        "PYTHONPATH, which pipx's launchers and python -E or -I do not: try --pytest 'python -m pytest'",
    );
  }
  if (loaded.optimized) {
    return error("Python ran with its assertions turned off", "Remove -O and PYTHONOPTIMIZE");
  }
  const refused = eventOf(events, "refused");
  if (refused) {
    const options = refused.options.map((name) => name === "file_or_dir" ? "a path" : name);
    return error(`The arguments for pytest change which tests run (${options})`, SELECTING_HINT);
  }
  if (eventOf(events, "damaged")) {
    return error(
      "Some of pytest's results could not be read",
      "Check the free space in the temporary folder, and that no test writes to files it did not open",
    );
  }
  if (!eventOf(events, "collected")) {
    const cause = startupError(output.text);
    return error(
      `pytest ended before it had collected the tests${cause ? `: ${cause}` : ""}`,
      SEE_OUTPUT,
    );
  }
  return undefined;
}

/** pytest's own objection to a run in which no test failed. It is never ignored. */
function exitFault({ ending, events }: Session, reconciled: Reconciled): Fault | undefined {
  const finished = eventOf(events, "finished");
  const code = ending.kind === "exited" ? ending.code : finished?.code;
  if (reconciled.status === "FAIL" || code === undefined) return undefined;
  if (code === 0 || code === 5 && eventOf(events, "collected")?.ids.length === 0) {
    if (finished || reconciled.status === "MISMATCH") return undefined;
    return error("pytest quit before the end of its session", SEE_OUTPUT);
  }
  const message = `pytest exited with code ${code} although no test failed`;
  // 1 is a plugin's own verdict, such as a coverage threshold, and 6 is too many warnings. A crash
  // after the session exits with 1 too.
  const judged = (code === 1 || code === 6) && finished?.code === code;
  return { status: judged ? "FAIL" : "ERROR", message, hint: SEE_OUTPUT };
}

function mismatches(selection: Selection, session: Session, reconciled: Reconciled): Problem[] {
  const problems: Problem[] = [];
  if (
    selection.whole && !selection.share && eventOf(session.events, "collected")?.ids.length === 0
  ) {
    problems.push({
      message: "The full suite holds no test",
      hint: "Check the root, and the project's testpaths and filters",
    });
  }
  const unstarted = reconciled.not_run.filter(({ reason }) => reason === "not_started").length;
  if (unstarted > 0 && reconciled.status === "MISMATCH") {
    problems.push({
      message: `pytest ended with no result for ${plural(unstarted, "test")}`,
      hint: "Look for a plugin or conftest that drops tests or ends the session",
    });
  }
  return problems;
}

/** Judges a session by its tests' events, never by pytest's exit code alone. */
export function judge(selection: Selection, session: Session): Verdict {
  const { kind } = session.ending;
  const observed = forbidSkips(
    observe(session.events, kind === "timeout" || kind === "aborted"),
    session.settings,
  );
  const reconciled = reconcile(
    selection,
    kind === "unneeded" ? { collected: [], results: [] } : observed,
  );
  const fault = sessionFault(session) ?? exitFault(session, reconciled);
  const problems = fault
    ? [{ message: fault.message, hint: fault.hint }]
    : mismatches(selection, session, reconciled);
  if (observed.forbidden.length > 0) {
    problems.push({
      message: `The policy forbids skipping ${shortList(observed.forbidden, quote).join(", ")}`,
      hint: "Install what the tests lack; each skip's reason is in the report's details",
    });
  }
  if (kind === "lingered") {
    problems.push({
      message: "pytest finished, but a thread kept it alive, so it was stopped",
      hint: "Join the threads that tests start, or make them daemons",
    });
  }
  const status = fault?.status ?? reconciled.status;
  return { ...reconciled, status, details: observed.details, problems };
}
