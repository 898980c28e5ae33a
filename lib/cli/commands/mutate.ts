import { pytestJudge } from "../../guards/pytest_judge.ts";
import { defineCommand } from "../command.ts";
import { MUTATE_FLAGS, mutateFromFlags } from "../mutating.ts";
import { PYTEST_FLAGS, pytestCommand } from "../pytest_flag.ts";

export default defineCommand({
  description: "Prove that a guard test can go red: make each edit of a mutation plan in turn, " +
    "run the test, and restore the file. By default, for every plan in .tevprober/guards/.",
  flags: { ...MUTATE_FLAGS, ...PYTEST_FLAGS },
  operands: { name: "FILE", min: 0 },
  examples: [
    { command: "tevprober mutate", does: "Run all of the project's mutation plans" },
    {
      command: "tevprober mutate .tevprober/guards/tax.json --report probe-mutation-report.json",
      does: "Run one plan, and keep the sealed report",
    },
    { command: "tevprober mutate --check", does: "Check in CI that no plan has gone stale" },
    { command: "tevprober mutate --restore", does: "Recover after a run was killed" },
  ],
  run({ root, flags, operands }) {
    const options = { root, pytest: pytestCommand(flags.pytest), timeoutSeconds: flags.timeout };
    return mutateFromFlags(
      { root, flags, operands },
      (policy) => pytestJudge({ ...options, settings: policy?.runner ?? {} }),
    );
  },
});
