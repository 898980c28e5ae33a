import { Redactor } from "../../run/secrets.ts";
import { mergeReports, type NamedReport } from "../../shards/merge.ts";
import { defineCommand } from "../command.ts";
import { checkReportFlags, REPORT_FLAGS, writeReport } from "../running.ts";
import { readManifest, readPlan, readReport } from "../sharding.ts";

export default defineCommand({
  description: "Join the shards' reports into one, and prove that every test ran exactly once.",
  flags: {
    plan: { value: "FILE", help: "The plan that the shards ran" },
    manifest: { value: "FILE", help: "The manifest from `tevprober shard`" },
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
    for (const name of operands) reports.push({ name, report: await readReport(name) });
    const report = await mergeReports(plan, manifest, reports);
    const redactor = new Redactor(Deno.env.toObject(), plan.runner.secret_variables);
    return await writeReport(report, plan, redactor, invocation);
  },
});
