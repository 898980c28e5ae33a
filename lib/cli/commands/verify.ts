import { EXIT, ProberError } from "../../document/error.ts";
import { quote } from "../../document/text.ts";
import { paint, say } from "../../io/terminal.ts";
import { defineCommand } from "../command.ts";
import { type OpenDocument, openFile } from "../document_kinds.ts";
import { readPolicy } from "../policy_file.ts";
import { consultTrace } from "../trace_planning.ts";
import { checkAgainstPolicy, checkArtifact, checkMode, checkTogether } from "../verification.ts";

export default defineCommand({
  description: "Check that documents are well formed, that their seals hold, and that they " +
    "belong together. A seal shows change, not authorship.",
  flags: {
    policy: { value: "FILE", help: "Plan again with this policy, and compare" },
    trace: { value: "FILE", help: "The trace for --policy (default: .tevprober/default.trace)" },
    "require-mode": {
      value: "MODE",
      choices: ["CAUSAL", "FOCUSED", "FULL"],
      help: "Require this mode of each plan and report, and PASS of each report",
    },
    artifact: { value: "FILE", help: "Check that this is the executable that a receipt is for" },
  },
  operands: { name: "FILE", min: 1 },
  examples: [
    {
      command: "tevprober verify probe-plan.json probe-report.json",
      does: "Check that a report is intact and is for this plan",
    },
    {
      command: "tevprober verify probe-plan.json --policy .tevprober/repository.json",
      does: "Check that the policy really gives this plan",
    },
    {
      command: "tevprober verify probe-plan.json probe-report.json --require-mode FULL",
      does: "Check before a release that the whole suite passed",
    },
    {
      command: "tevprober verify receipt.json --artifact tevprober",
      does: "Check a download against its receipt, offline",
    },
  ],
  async run(invocation) {
    const { policy, trace, artifact, "require-mode": mode } = invocation.flags;
    const documents: OpenDocument[] = [];
    for (const file of invocation.operands) documents.push(await openFile(file));
    checkTogether(documents);
    if (policy !== undefined) {
      const { root, operands } = invocation;
      const policyFile = await readPolicy(root, policy);
      const traced = policyFile.policy.rules.some((rule) => rule.from_trace);
      const found = traced ? await consultTrace(root, trace, operands) : "";
      await checkAgainstPolicy(
        documents,
        policyFile,
        typeof found === "string" ? undefined : found.advice,
      );
    } else if (trace !== undefined) {
      const hint = "Add --policy, or give the trace as one of the files";
      throw new ProberError("usage", "Cannot use --trace without --policy", hint);
    }
    if (mode !== undefined) checkMode(documents, mode);
    if (artifact !== undefined) await checkArtifact(documents, artifact);
    for (const { file, kind, summary, hash } of documents) {
      say(`${paint("green", "intact")}  ${quote(file)}: ${kind}, ${summary}, ${hash}`);
    }
    if (artifact !== undefined) {
      say(`${paint("green", "intact")}  ${quote(artifact)}: the executable in the receipt`);
    }
    const failed = mode === undefined ? undefined : documents.find(({ failed }) => failed);
    if (failed === undefined) return EXIT.done;
    say(`${paint("red", "failed")}  ${quote(failed.file)} is not a PASS of the whole plan`);
    return EXIT.failed;
  },
});
