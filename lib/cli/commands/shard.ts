import { EXIT, ProberError } from "../../document/error.ts";
import { plural, printable, quote, shortList } from "../../document/text.ts";
import { paint, say } from "../../io/terminal.ts";
import { writeOutput } from "../../io/write.ts";
import type { Durations } from "../../run/partition.ts";
import type { Manifest } from "../../shards/manifest.ts";
import { shardPlan } from "../../shards/shard_plan.ts";
import { defineCommand } from "../command.ts";
import { DURATION_FLAGS, readDurations } from "../durations.ts";
import { withInterrupt } from "../interrupt.ts";
import { sayWhy } from "../planning.ts";
import { pytestCommand } from "../pytest_flag.ts";
import { sayDetails } from "../run_display.ts";
import { checkOutputs } from "../outputs.ts";
import { RUN_FLAGS } from "../running.ts";
import { readPlan, sayRefusal } from "../sharding.ts";

function sayShards({ shards }: Manifest, durations: Durations): void {
  const ids = shards.flatMap(({ test_ids }) => test_ids);
  const timed = ids.filter((id) => durations.has(id)).length;
  const lines = shards.map(({ test_ids, estimated_ms }, at) => {
    const time = timed > 0 ? `, about ${(estimated_ms / 1000).toFixed(1)}s` : "";
    return `shard ${at + 1}: ${plural(test_ids.length, "test")}${time}`;
  });
  for (const line of shortList(lines, String)) say(`  ${line}`);
  const basis = timed > 0 ? `by time, known for ${timed}` : "by count, since no duration is known";
  say(`${plural(ids.length, "test")} in ${plural(shards.length, "shard")}, balanced ${basis}`);
}

export default defineCommand({
  description: "Collect a plan's tests once, partition them, and write the sealed manifest.",
  flags: {
    plan: { value: "FILE", help: "The plan to partition; - is standard input" },
    shards: { value: "N", number: { min: 1, whole: true }, help: "How many shards to make" },
    output: { value: "FILE", help: "Write the manifest here (default: standard output)" },
    matrix: {
      value: "FILE",
      help: 'Also write a CI job matrix, {"shard":[1,2]}; - is standard output',
    },
    "allow-full": { help: "Partition the whole suite if the plan is FULL, rather than exit 4" },
    ...DURATION_FLAGS,
    timeout: RUN_FLAGS.timeout,
    pytest: RUN_FLAGS.pytest,
  },
  examples: [
    {
      command:
        "tevprober shard --plan probe-plan.json --allow-full --shards 4 --output probe-manifest.json",
      does: "Divide whatever the plan asks for among four machines",
    },
    {
      command: "tevprober shard --plan probe-plan.json --shards 4 --durations probe-report.json",
      does: "Balance by the times of an earlier run",
    },
  ],
  async run({ root, flags }) {
    const { shards, output = "-", matrix, "allow-full": allowFull } = flags;
    if (shards === undefined) {
      throw new ProberError("usage", "Missing --shards N", "Say how many shards to make");
    }
    const inputs = [flags.plan, ...flags.durations];
    await checkOutputs([output, matrix], inputs);
    const plan = await readPlan(flags.plan);
    sayWhy(plan);
    const refused = sayRefusal(plan, allowFull);
    if (refused !== undefined) return refused;
    const durations = await readDurations(root, flags.durations);
    const { collection, manifest } = await withInterrupt((signal) =>
      shardPlan(plan, shards, {
        root,
        allowFull,
        durations,
        signal,
        pytest: pytestCommand(flags.pytest),
        timeoutSeconds: flags.timeout,
        outputs: [output, matrix, ...inputs],
      })
    );
    if (manifest === null) {
      sayDetails(collection.errors);
      const names = shortList(collection.errors, ({ test_id }) => printable(test_id)).join(", ");
      say(`${paint("red", "FAIL")}  No manifest was written, because of errors in: ${names}`);
      return EXIT.failed;
    }
    for (const id of shortList(collection.unmatched, quote)) {
      say(`${paint("yellow", "warning")}: No test matches ${id}, so the merge will not pass`);
    }
    await writeOutput(`${JSON.stringify(manifest, null, 2)}\n`, output);
    const shard = manifest.shards.map((_, at) => at + 1);
    if (matrix !== undefined) await writeOutput(`${JSON.stringify({ shard })}\n`, matrix);
    sayShards(manifest, durations);
    return EXIT.done;
  },
});
