import { ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";

/** Options, by pytest's own names, with which tests would be dropped, repeated or not run. */
const NEVER_KEPT = {
  lf: false,
  stepwise: false,
  stepwise_skip: false,
  stepwise_reset: false,
  collectonly: false,
  setuponly: false,
  setupplan: false,
  showfixtures: false,
  show_fixtures_per_test: false,
  cacheshow: null,
  markers: false,
  looponfail: false,
  keepduplicates: false,
  // Other selectors, which would narrow the plan again.
  testmon: false,
  testmon_forceselect: false,
  impacted: false,
  picked: null,
  splits: null,
  group: null,
};

/** Options that are reset in `addopts`, but obeyed in the policy and after `--`. */
const KEPT_ON_REQUEST = {
  maxfail: 0,
  usepdb: false,
  trace: false,
  failedfirst: false,
  newfirst: false,
};

/** The values that the plugin gives to pytest's options. `ordered`: the runner sets the order. */
export function optionValues(xdist: boolean, ordered: boolean): Record<string, unknown> {
  return {
    ...NEVER_KEPT,
    ...KEPT_ON_REQUEST,
    continue_on_collection_errors: true,
    ...ordered && { randomly_reorganize: false },
    ...xdist ? {} : { numprocesses: 0, dist: "no", distload: false, tx: [] },
  };
}

/** Of {@link optionValues}, those that an explicit argument overrides. */
export const KEEPABLE_OPTIONS: readonly string[] = Object.keys(KEPT_ON_REQUEST);

/** What the plugin refuses after `--`. Only pytest's parser can tell a path from a flag's value. */
export const REFUSED_OPTIONS: readonly string[] = [
  ...Object.keys(NEVER_KEPT),
  ..."file_or_dir keyword markexpr deselect ignore ignore_glob pyargs".split(" "),
  ..."inifilename rootdir confcutdir noconftest".split(" "),
];

const SELECTING = new RegExp(
  "^(-[xsvql]*[kmc]|--(deselect|ignore|ignore-glob|lf|last-failed|sw|stepwise|co|collect-?only|" +
    "setup-only|setup-plan|pyargs|rootdir|config-file)(=|$)|" +
    "(-o|--override-ini=)?(addopts|testpaths|norecursedirs|python_(files|classes|functions))=)",
);

/** The remedy for arguments that select. */
export const SELECTING_HINT =
  "The plan decides which tests run. Call pytest itself for a selection of your own, " +
  "or commit the filter in addopts or the policy's runner.pytest_args";

/** Whether the arguments start a debugger. */
export function startsDebugger(args: readonly string[]): boolean {
  return args.includes("--pdb") || args.includes("--trace");
}

/** Whether the arguments let tests or a debugger read the keyboard. */
export function readsInput(args: readonly string[]): boolean {
  return startsDebugger(args) ||
    args.some((arg, index) =>
      /^(-[xvql]*s[xsvql]*|--capture=no)$/.test(arg) ||
      arg === "--capture" && args[index + 1] === "no"
    );
}

/** Throws a `usage` error for pass-through arguments that plainly cannot be obeyed. */
export function checkPassthrough(args: readonly string[], interactive: boolean): void {
  const selecting = args.find((arg) => SELECTING.test(arg));
  if (selecting !== undefined) {
    const message = `Cannot pass ${quote(selecting)} to pytest: it changes which tests run`;
    throw new ProberError("usage", message, SELECTING_HINT);
  }
  if (args.includes("--trace") && !interactive) {
    throw new ProberError(
      "usage",
      'Cannot pass "--trace" to pytest without a terminal: it would pass tests that never ran',
      "Run the command in a terminal, or leave out --trace",
    );
  }
}
