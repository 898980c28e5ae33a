import { listFiles } from "../../changes/tree.ts";
import { EXIT } from "../../document/error.ts";
import { plural, printable, quote, shortList } from "../../document/text.ts";
import { paint, say, showProgress } from "../../io/terminal.ts";
import { deadGlobs, policyTestIds, staleIds, uncoveredFiles } from "../../policy/findings.ts";
import { collectTests } from "../../run/collect.ts";
import { defineCommand } from "../command.ts";
import { POLICY_FLAG, readPolicy } from "../policy_file.ts";
import { PYTEST_FLAGS, pytestCommand } from "../pytest_flag.ts";

const LINES_SHOWN = 50;

function show(title: string, lines: readonly string[], hint: string): number {
  if (lines.length === 0) return 0;
  say(`${paint("yellow", title)} (${lines.length})`);
  for (const line of shortList(lines, String, LINES_SHOWN)) say(`  ${line}`);
  say(`${paint("cyan", "hint:")} ${hint}\n`);
  return lines.length;
}

export default defineCommand({
  description: "Find a policy's faults, its globs that match no file, the files that it does not " +
    "cover, and its ids that pytest does not collect. It runs no test, and exits 1 on a finding.",
  flags: { policy: POLICY_FLAG, ...PYTEST_FLAGS },
  examples: [
    { command: "tevprober check", does: "Check the project's policy" },
    { command: "tevprober check --pytest 'uv run pytest'", does: "Collect with uv's environment" },
  ],
  async run({ root, flags }) {
    const pytest = pytestCommand(flags.pytest);
    const { policy, policyPaths } = await readPolicy(root, flags.policy);
    const files = await listFiles(root);
    let findings = show(
      "Globs that match no file",
      deadGlobs(policy, files),
      "Correct or remove them; a glob starts at the root, and case counts",
    ) + show(
      "Files that no rule covers",
      uncoveredFiles(policy, files).filter((file) => !policyPaths.includes(file)).map(quote),
      'A change to one gives FULL. Add a rule, or list them in "authority_patterns"',
    );
    const named = policyTestIds(policy);
    if (named.length > 0) {
      showProgress("Collecting the policy's tests");
      const settings = policy.runner ?? {};
      const { unmatched, errors } = await collectTests({
        root,
        pytest,
        settings,
        selection: { named },
      });
      findings += show(
        "Test ids that match no test",
        staleIds(policy, unmatched),
        "A plan with one gives MISMATCH. `pytest --collect-only -q` lists the ids",
      ) + show(
        "Tests that fail to collect",
        errors.map(({ test_id, message }) => `${quote(test_id)}: ${printable(message)}`),
        "Fix these, since the ids in them cannot be checked",
      );
    }
    const scope = `${plural(files.length, "file")} and ${plural(named.length, "test id")}`;
    say(`Checked ${scope}: ${findings === 0 ? "no findings" : plural(findings, "finding")}`);
    return findings === 0 ? EXIT.done : EXIT.failed;
  },
});
