import { eventOf, type SessionEvent } from "./events.ts";
import type { Output } from "./output.ts";
import type { Ending, Session } from "./session.ts";

const NO_TESTS_EXIT = 5;
const WORST_FIRST = ["unstarted", "aborted", "timeout"] as const;
const ONCE: ReadonlySet<string> = new Set([
  "loaded",
  "configured",
  "offered",
  "collected",
  "finished",
]);

/** Several outputs as one. */
export function joinOutputs(outputs: readonly Output[]): Output {
  return {
    text: outputs.map(({ text }) => text).join(""),
    total_bytes: outputs.reduce((sum, { total_bytes }) => sum + total_bytes, 0),
    truncated: outputs.some(({ truncated }) => truncated),
  };
}

/** pytest's exit code, where having been given no test is no fault. */
function codeOf({ ending, events }: Session): number {
  const code = ending.kind === "exited" ? ending.code : eventOf(events, "finished")?.code ?? 0;
  return code === NO_TESTS_EXIT && eventOf(events, "collected")?.ids.length === 0 ? 0 : code;
}

function worstEnding(sessions: readonly Session[], code: number): Ending {
  const endings = sessions.map(({ ending }) => ending);
  const first = (wanted: string) => endings.find(({ kind }) => kind === wanted);
  return WORST_FIRST.map(first).find(Boolean) ?? first("lingered") ?? { kind: "exited", code };
}

/** All that any job collected, so that a test which only one of them saw is missed by name. */
function jointCollection(parts: readonly Session[]): SessionEvent[] {
  const offers = parts.flatMap(({ events }) => eventOf(events, "offered") ?? []);
  if (offers.length < parts.length) return [];
  const first = new Set(offers[0]!.ids);
  const others = new Set(offers.slice(1).flatMap(({ ids }) => ids.filter((id) => !first.has(id))));
  const { deselected = [] } = eventOf(parts[0]!.events, "collected") ?? {};
  return [{ type: "collected", ids: [...offers[0]!.ids, ...others], deselected }];
}

/**
 * The jobs' sessions as one, which has reached a stage only if all of them have. `closing` ran no
 * test and adds only its output and its ending.
 */
export function joinSessions(parts: readonly Session[], closing?: Session): Session {
  const all = closing ? [...parts, closing] : parts;
  const code = all.map(codeOf).reduce((a, b) => Math.abs(b) > Math.abs(a) ? b : a);
  const ofAll = (type: SessionEvent["type"]) =>
    all.every(({ events }) => eventOf(events, type)) ? [eventOf(parts[0]!.events, type)!] : [];
  return {
    events: [
      ...ofAll("loaded"),
      ...ofAll("configured"),
      ...jointCollection(parts),
      ...parts.flatMap(({ events }) => events.filter(({ type }) => !ONCE.has(type))),
      ...ofAll("finished").map((event) => ({ ...event, code })),
    ],
    ending: worstEnding(all, code),
    output: joinOutputs(all.map(({ output }) => output)),
    durationMs: Math.max(...parts.map(({ durationMs }) => durationMs)),
    redactor: parts[0]!.redactor,
    settings: parts[0]!.settings,
    parts,
  };
}
