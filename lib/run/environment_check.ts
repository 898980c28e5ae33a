import { hashDocument } from "../document/seal.ts";
import { sortedSet } from "../document/sets.ts";
import { quote } from "../document/text.ts";
import { join } from "../io/path.ts";
import { statOrNull } from "../io/read.ts";
import {
  type Environment,
  environmentDifferences,
  significantArguments,
} from "../trace/environment.ts";
import type { SessionEvent } from "./events.ts";
import tevprober_environment from "./plugin/tevprober_environment.py" with { type: "text" };
import type { SessionRequest } from "./request.ts";
import { Redactor } from "./secrets.ts";
import { isEmpty } from "./selection.ts";
import type { Session } from "./session.ts";
import type { Verdict } from "./verdict.ts";

/** What the plugin finds as pytest's session starts. */
interface Found {
  readonly python: string;
  readonly platform: string;
  readonly plugins: string[];
  readonly configuration: string | null;
  readonly packages: Readonly<Record<string, string | null>>;
  readonly sources: Readonly<Record<string, string | null>>;
  readonly found: readonly string[];
  readonly variables: Readonly<Record<string, string | null>>;
  /** Where the project's packages are installed, and why changed files do not compile. */
  readonly copies: Readonly<Record<string, string>>;
  readonly errors: Readonly<Record<string, string>>;
}

/** They choose which of the project's files configure everything else. */
const BOUND_VARIABLES = ["DJANGO_SETTINGS_MODULE", "DJANGO_CONFIGURATION"];

/** The remedy when a trace does not hold here. */
export const OTHER_ENVIRONMENT_HINT =
  "The trace is from another environment. Record here with `tevprober record`; " +
  "--trace FILE keeps one trace for each";

/** What the plugin found, if pytest got so far. */
export function foundIn(events: readonly SessionEvent[]): Found | undefined {
  const event = events.find((each) => each.type === "plugin" && each.name === "environment");
  return (event as { data: Found } | undefined)?.data;
}

/** A request that also has the environment described, as far as `recorded` asks about it. */
export function describingEnvironment<
  T extends Pick<SessionRequest, "plugins" | "settings" | "changedPaths">,
>(request: T, recorded?: Environment): T {
  const { plugins, settings, changedPaths = [] } = request;
  const environment = {
    packages: Object.keys(recorded?.packages ?? {}),
    sources: Object.keys(recorded?.sources ?? {}),
    missing: recorded?.missing ?? [],
    copies: Object.keys(recorded?.copies ?? {}),
    variables: [
      ...BOUND_VARIABLES,
      ...settings?.trace_variables ?? [],
      ...Object.keys(settings?.env ?? {}),
    ],
    compile: recorded ? changedPaths.filter((path) => path.endsWith(".py")) : [],
  };
  const modules = { tevprober_environment, ...plugins?.modules };
  return {
    ...request,
    plugins: { ...plugins, modules, settings: { ...plugins?.settings, environment } },
  };
}

/** The environment of a session. What was not asked about is left empty. */
export async function environmentOf(
  request: SessionRequest,
  found: Found,
  recorded?: Environment,
): Promise<Environment> {
  const { pytest_args = [], pythonpath = [], hermetic } = request.settings ?? {};
  const redactor = new Redactor(Deno.env.toObject(), request.settings?.secret_variables);
  const known = (table: Found["packages"]) =>
    Object.fromEntries(
      Object.entries(table).filter((entry): entry is [string, string] => entry[1] !== null),
    );
  const variables = await Promise.all(
    Object.entries(known(found.variables)).map(async (
      [name, value],
    ) => [name, (await hashDocument([name, value])).slice(0, 16)]),
  );
  return {
    python: found.python,
    platform: found.platform,
    arguments: [
      ...significantArguments([...pytest_args, ...request.passthrough ?? []])
        .map((argument) => redactor.redact(argument)),
      ...pythonpath.map((folder) => `runner.pythonpath=${folder}`),
      ...hermetic ? ["runner.hermetic"] : [],
    ],
    plugins: found.plugins,
    packages: known(found.packages),
    sources: known(found.sources),
    missing: recorded?.missing.filter((name) => !found.found.includes(name)) ?? [],
    variables: Object.fromEntries(variables),
    copies: recorded?.copies ?? {},
  };
}

/** Whether a file and its installed copy differ. One that is absent from both does not. */
export function copyDiffers(source: string, copy: string): boolean {
  const read = (path: string) => statOrNull(path)?.isFile ? Deno.readFileSync(path) : undefined;
  const [ours, theirs] = [read(source), read(copy)];
  return ours?.length !== theirs?.length ||
    (ours?.some((byte, at) => byte !== theirs![at]) ?? false);
}

function staleCopies(
  { root, changedPaths = [] }: SessionRequest,
  found: Found,
  recorded: Environment,
): string[] {
  return Object.entries(found.copies).flatMap(([name, installed]) => {
    const source = recorded.copies[name]! + name;
    return changedPaths.filter((path) => {
      if (!`${path}/`.startsWith(`${source}/`)) return false;
      const copy = installed + path.slice(source.length);
      // A package's other files need not be installed with it.
      return (path.endsWith(".py") || statOrNull(copy)) && copyDiffers(join(root, path), copy);
    });
  });
}

/** Holds a run of a traced plan to the environment that the trace was recorded in. */
export class EnvironmentCheck {
  /** The request to run in place of the one given. It stops early in another environment. */
  readonly request: SessionRequest;
  readonly #recorded: Environment;
  readonly #show: SessionRequest["onOutput"];
  /** pytest's output so far, until it is known that the session is one to show. */
  #held: string | undefined = "";

  constructor(request: SessionRequest, recorded: Environment) {
    this.#recorded = recorded;
    this.#show = request.onOutput;
    const stop = new AbortController();
    if (request.signal?.aborted) stop.abort();
    request.signal?.addEventListener("abort", () => stop.abort());
    this.request = {
      ...describingEnvironment(request, recorded),
      signal: stop.signal,
      onOutput: (text) => this.#held === undefined ? this.#show?.(text) : this.#held += text,
      onEvent: (event) => {
        request.onEvent?.(event);
        const found = foundIn([event]);
        if (!found) return;
        this.#differences(found).then((all) => {
          if (all.length > 0) stop.abort();
          else if (!isEmpty(request.selection)) this.#release();
        });
      },
    };
  }

  #release(): void {
    if (this.#held) this.#show?.(this.#held);
    this.#held = undefined;
  }

  async #differences(found: Found): Promise<string[]> {
    return environmentDifferences(
      this.#recorded,
      await environmentOf(this.request, found, this.#recorded),
    );
  }

  /** A verdict as it stands once the environment and the changed files have been looked at. */
  async amend(
    verdict: Verdict,
    { events }: Session,
  ): Promise<{ verdict: Verdict; otherEnvironment?: true }> {
    const found = foundIn(events);
    const problems = (messages: readonly string[], hint: string) =>
      sortedSet(messages).map((message) => ({ message, hint }));
    const differences = found
      ? await this.#differences(found)
      : ["pytest did not describe its environment"];
    if (verdict.status !== "PASS" && (!found || differences.length === 0)) this.#release();
    if (!found && verdict.status !== "PASS") return { verdict };
    if (differences.length > 0) {
      return {
        verdict: {
          ...verdict,
          status: "MISMATCH",
          not_run: [],
          problems: problems(differences, OTHER_ENVIRONMENT_HINT),
        },
        otherEnvironment: true,
      };
    }
    const stale = staleCopies(this.request, found!, this.#recorded)
      .map((path) => `The tests import an installed copy of ${quote(path)}, which differs from it`);
    if (stale.length > 0) {
      return {
        verdict: {
          ...verdict,
          status: "ERROR",
          problems: problems(stale, "Install the project again, or install it as editable"),
        },
      };
    }
    const errors = Object.entries(found!.errors).map(([path, error]) =>
      `${quote(path)} does not compile: ${error}`
    );
    if (errors.length === 0) return { verdict };
    return {
      verdict: {
        ...verdict,
        status: "FAIL",
        problems: [...problems(errors, "Correct the file"), ...verdict.problems],
      },
    };
  }
}
