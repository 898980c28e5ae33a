import { readTree } from "../../changes/tree.ts";
import { EXIT } from "../../document/error.ts";
import { plural, quote } from "../../document/text.ts";
import { say } from "../../io/terminal.ts";
import { Redactor } from "../../run/secrets.ts";
import { mergeReports, type NamedReport } from "../../shards/merge.ts";
import type { Trace } from "../../trace/format/model.ts";
import { defineCommand } from "../command.ts";
import { checkReportFlags, REPORT_FLAGS, writeReport } from "../reporting.ts";
import { readManifest, readPlan, readReport } from "../sharding.ts";
import {
  checkTraceTarget,
  DEFAULT_TRACE_PATH,
  isTraceFile,
  readTrace,
  traceFile,
  writeTrace,
} from "../trace_file.ts";

export default defineCommand({
  description: "Join the shards' reports into one, and prove that every test ran exactly once. " +
    "Traces among the files are joined too.",
  flags: {
    plan: { value: "FILE", help: "The plan that the shards ran" },
    manifest: { value: "FILE", help: "The manifest from `tevprober shard`" },
    trace: {
      value: "FILE",
      help: `Where to write the shards' traces as one (default: ${DEFAULT_TRACE_PATH})`,
    },
    ...REPORT_FLAGS,
  },
  operands: { name: "FILE", min: 0 },
  examples: [
    {
      command:
        "tevprober merge --plan probe-plan.json --manifest probe-manifest.json probe-shard-*.json",
      does: "Give the verdict of a sharded run",
    },
  ],
  async run(invocation) {
    const { flags, operands } = invocation;
    await checkReportFlags(invocation, [flags.plan, flags.manifest, ...operands]);
    const plan = await readPlan(flags.plan);
    const manifest = await readManifest(flags.manifest, plan);
    const reports: NamedReport[] = [];
    const traces = new Map<string, Trace>();
    for (const name of operands) {
      if (isTraceFile(name)) traces.set(name, await readTrace(name));
      else reports.push({ name, report: await readReport(name) });
    }
    const report = await mergeReports(plan, manifest, reports);
    const redactor = new Redactor(Deno.env.toObject(), plan.runner.secret_variables);
    const code = await writeReport(report, plan, redactor, invocation);
    if (traces.size === 0 || code > EXIT.failed) return code;
    const { root } = invocation;
    const file = traceFile(root, flags.trace);
    checkTraceTarget(file);
    const { mergeTraces } = await import("../../record/merge.ts");
    const tree = await readTree(root, [
      file,
      flags.plan,
      flags.manifest,
      flags.report,
      ...operands,
    ]);
    const tests = manifest.shards.flatMap(({ test_ids }) => test_ids);
    await writeTrace(root, file, await mergeTraces(tree, traces, tests));
    say(`Merged ${plural(traces.size, "trace")} into ${quote(flags.trace ?? DEFAULT_TRACE_PATH)}`);
    return code;
  },
});
