import * as v from "valibot";
import { StringsSchema } from "../document/fields.ts";
import { quote } from "../document/text.ts";

/** What a trace holds for, beyond the project's files. */
export interface Environment {
  /** Such as "cpython 3.13.1". */
  python: string;
  platform: string;
  /** Arguments for pytest that can change a result, from the policy and after `--`. */
  arguments: string[];
  plugins: string[];
  /** The versions of the distributions that were imported. */
  packages: Record<string, string>;
  /** Fingerprints of imported packages that lie outside both the project and site-packages. */
  sources: Record<string, string>;
  /** Top-level modules whose import failed. */
  missing: string[];
  /** A hash of each variable that the policy sets or names; "" for one that is not set. */
  variables: Record<string, string>;
  /** The folder of each package of the project that was imported from an installed copy. */
  copies: Record<string, string>;
}

const TableSchema = v.record(v.string(), v.string());

/** Validates an {@link Environment}. */
export const EnvironmentSchema: v.GenericSchema<Environment> = v.strictObject({
  python: v.string(),
  platform: v.string(),
  arguments: StringsSchema,
  plugins: StringsSchema,
  packages: TableSchema,
  sources: TableSchema,
  missing: StringsSchema,
  variables: TableSchema,
  copies: TableSchema,
});

/** Arguments that change only what pytest shows, when it stops, or how it spreads the tests. */
const NEUTRAL = new RegExp(
  "^(-[xsvql]+|-r\\w*|-n\\w*|--(exitfirst|maxfail|verbose|quiet|capture|showlocals|tb|color|" +
    "full-trace|durations(-min)?|pdb|pdbcls|trace|ff|nf|failed-first|new-first|no-header|" +
    "no-summary|junit-?xml|log-cli-level|(no-)?cov[\\w-]*|create-db|reuse-db|numprocesses|dist|" +
    "basetemp|disable-warnings)(=.*)?)$",
);

/** Those of pytest's arguments that can change a result. A neutral flag takes its value along. */
export function significantArguments(args: readonly string[]): string[] {
  let neutral = false;
  return args.filter((arg) => !(neutral = arg.startsWith("-") ? NEUTRAL.test(arg) : neutral));
}

/** How the present environment differs from a recorded one, a sentence each. */
export function environmentDifferences(recorded: Environment, now: Environment): string[] {
  const found: string[] = [];
  const compare = (what: string, before: string, after: string) => {
    if (before !== after) found.push(`${what} was ${before} when recorded, and is ${after}`);
  };
  const list = (words: readonly string[]) => words.map(quote).join(", ") || "empty";
  compare("Python", recorded.python, now.python);
  compare("The platform", recorded.platform, now.platform);
  compare("The list of pytest's arguments", list(recorded.arguments), list(now.arguments));
  compare("The list of pytest's plugins", list(recorded.plugins), list(now.plugins));
  for (const [name, version] of Object.entries(recorded.packages)) {
    compare(`The package ${quote(name)}`, version, now.packages[name] ?? "not installed");
  }
  for (const [name, hash] of Object.entries(recorded.sources)) {
    if (now.sources[name] !== hash) found.push(`The package ${quote(name)} has changed`);
  }
  for (const name of recorded.missing) {
    if (!now.missing.includes(name)) found.push(`The module ${quote(name)} can now be imported`);
  }
  for (const name of Object.keys({ ...recorded.variables, ...now.variables })) {
    if (recorded.variables[name] === now.variables[name]) continue;
    found.push(`The variable ${quote(name)} has another value than when recorded`);
  }
  return found;
}
