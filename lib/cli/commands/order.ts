import { EXIT, ProberError } from "../../document/error.ts";
import { plural, printable } from "../../document/text.ts";
import { join } from "../../io/path.ts";
import { statOrNull } from "../../io/read.ts";
import { paint, say, showProgress } from "../../io/terminal.ts";
import { writeOutput } from "../../io/write.ts";
import { DEFAULT_POLICY_PATH } from "../../policy/schema.ts";
import { admitPlan } from "../../report/run_plan.ts";
import { checkPassthrough } from "../../run/arguments.ts";
import type { SessionRequest } from "../../run/request.ts";
import type { Leak, Trial } from "../../shards/leaks.ts";
import { type OrderFindings, searchOrders } from "../../shards/orders.ts";
import { defineCommand, type FlagValues } from "../command.ts";
import { withInterrupt } from "../interrupt.ts";
import { PLAN_FLAGS } from "../planning.ts";
import { readPolicy } from "../policy_file.ts";
import { pytestCommand } from "../pytest_flag.ts";
import { jobProgress, sayList } from "../run_display.ts";
import { RUN_FLAGS } from "../running.ts";
import { readPlan } from "../sharding.ts";

const DEFAULT_RUNS = 3;
const DEFAULT_LIMIT = 10;

const FLAGS = {
  plan: { value: "FILE", help: "Try this plan's tests, from its seed (default: the whole suite)" },
  policy: PLAN_FLAGS.policy,
  seed: {
    ...PLAN_FLAGS.seed,
    help: "The seed of the first random order (default: the plan's, else 1)",
  },
  runs: {
    value: "N",
    number: { min: 0, whole: true },
    help: `Random orders to try after the fixed one and its reverse (default: ${DEFAULT_RUNS})`,
  },
  "max-leaks": {
    value: "N",
    number: { min: 0, whole: true },
    help: `Trace at most this many tests to their causes (default: ${DEFAULT_LIMIT})`,
  },
  timeout: { ...RUN_FLAGS.timeout, help: "The limit for each run of pytest" },
  pytest: RUN_FLAGS.pytest,
} as const;

async function requestOf(
  root: string,
  flags: FlagValues<typeof FLAGS>,
  ids: readonly string[],
): Promise<SessionRequest> {
  if (flags.plan !== undefined) {
    if (ids.length > 0 || flags.policy !== undefined) {
      const message = "Cannot use --plan with test ids or --policy";
      throw new ProberError("usage", message, "Give the plan alone");
    }
    const options = { root, allowFull: true, outputs: [flags.plan] };
    return (await admitPlan(await readPlan(flags.plan), options)).request;
  }
  const hasPolicy = flags.policy !== undefined || statOrNull(join(root, DEFAULT_POLICY_PATH));
  const settings = hasPolicy ? (await readPolicy(root, flags.policy)).policy.runner : undefined;
  const selection = ids.length > 0 ? { named: ids } : { whole: true };
  return { root, selection, settings: settings ?? {}, seed: 1 };
}

function sayTrial({ name, failed }: Trial): void {
  const count = [...failed.values()].filter(Boolean).length;
  say(`${name}: ${plural(failed.size, "test")}, ${count} failed`);
}

function leakLines({ victim, failsAlone, sequence, trial }: Leak): string[] {
  const [alone, together] = failsAlone ? ["fails", "passes"] : ["passes", "fails"];
  const causes = sequence.filter((id) => id !== victim).join(" and ");
  const when = sequence.at(-1) === victim ? "after" : "when it is collected with";
  return [`${victim} ${alone} alone, but ${together} ${when} ${causes}`, `seen in ${trial}`];
}

async function sayFindings(findings: OrderFindings): Promise<boolean> {
  const { leaks, failing, unsteady, unexamined, uncollected, trials, redactor } = findings;
  const clean = (text: string) => printable(redactor.redact(text));
  for (const leak of leaks) {
    const [what, where] = leakLines(leak).map(clean);
    const command = clean(findings.commandFor(leak.sequence));
    say(`\n${paint("red", "state leak")}: ${what}\n  ${where}; to see it, run in the root:`);
    say(`  ${command}\n`);
    if (!Deno.stdout.isTerminal()) await writeOutput(`${command}\n`);
  }
  const lists = {
    "Depend on order, but were not traced; raise --max-leaks": unexamined,
    "Flaky, or changed by something that outlives a run, such as a file": unsteady,
    "Fail in every order": failing,
    "Failed to collect": uncollected,
  };
  for (const [heading, ids] of Object.entries(lists)) sayList(heading, ids.map(clean));
  const green = leaks.length === 0 && Object.values(lists).every((ids) => ids.length === 0);
  const count = leaks.length + unexamined.length;
  const found = count === 0 ? "No state leak" : plural(count, "state leak");
  const status = paint("bold", green ? paint("green", "PASS") : paint("red", "FAIL"));
  say(`${status}  ${found} in ${plural(trials.length, "order")}`);
  return green;
}

export default defineCommand({
  description: "Run the tests in several orders, and trace each failure that depends on order " +
    "to the test that causes it.",
  flags: FLAGS,
  operands: { name: "TEST", min: 0 },
  passthrough: true,
  examples: [
    { command: "tevprober order", does: "Look for state leaks in the whole suite" },
    { command: "tevprober order tests/api --runs 10", does: "Look harder in one folder" },
    {
      command: "tevprober order --plan probe-plan.json --runs 1",
      does: "Explain a failure in a plan's random order",
    },
  ],
  async run({ root, flags, operands, passthrough }) {
    checkPassthrough(passthrough, false);
    const pytest = pytestCommand(flags.pytest);
    const request = await requestOf(root, flags, operands);
    let onEvent = jobProgress();
    const findings = await withInterrupt((signal) =>
      searchOrders({
        ...request,
        ...flags.seed !== undefined && { seed: flags.seed },
        pytest,
        passthrough,
        signal,
        timeoutSeconds: flags.timeout,
        onEvent: (event) => onEvent(event),
      }, {
        randomRuns: flags.runs ?? DEFAULT_RUNS,
        limit: flags["max-leaks"] ?? DEFAULT_LIMIT,
        onTrial(trial) {
          sayTrial(trial);
          onEvent = jobProgress();
        },
        onExamine(id) {
          onEvent = () => showProgress(`Looking for what decides ${id}`);
        },
      })
    );
    return await sayFindings(findings) ? EXIT.done : EXIT.failed;
  },
});
