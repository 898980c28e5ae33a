import { EXIT, ProberError } from "../../document/error.ts";
import { DOCUMENT_LIMITS } from "../../document/parse.ts";
import { paint, say } from "../../io/terminal.ts";
import { readText } from "../../io/read.ts";
import { parsePlan } from "../../plan/parse.ts";
import { refusalOf } from "../../report/run_plan.ts";
import { defineCommand } from "../command.ts";
import { sayWhy } from "../planning.ts";
import { checkRunFlags, finishRun, RUN_FLAGS, runFromFlags } from "../running.ts";

const PLAN_HINT = "Make one with `tevprober plan --output probe-plan.json`";

export default defineCommand({
  description: "Verify a plan's seal, run exactly its tests, and write the sealed report.",
  flags: {
    plan: { value: "FILE", help: "The plan to run; - is standard input" },
    "allow-full": { help: "Run the whole suite if the plan is FULL, rather than exit 4" },
    ...RUN_FLAGS,
  },
  examples: [
    {
      command: "tevprober run --plan probe-plan.json --allow-full --report probe-report.json",
      does: "Run whatever the plan asks for",
    },
    {
      command: "tevprober plan --since origin/main | tevprober run --plan - --junit junit.xml",
      does: "Run a narrow plan, and give the results to CI",
    },
  ],
  async run(invocation) {
    const { plan: file, "allow-full": allowFull } = invocation.flags;
    if (file === undefined) throw new ProberError("usage", "Missing --plan FILE", PLAN_HINT);
    await checkRunFlags(invocation, [file]);
    const text = await readText(file, {
      what: "the plan",
      maxBytes: DOCUMENT_LIMITS.sealed,
      hint: PLAN_HINT,
    });
    const plan = await parsePlan(text, file === "-" ? "standard input" : file);
    sayWhy(plan);
    const refusal = refusalOf(plan, allowFull);
    if (refusal) {
      say(`${refusal.message}\n${paint("cyan", "hint")}: ${refusal.hint}`);
      return plan.mode === "FULL" ? EXIT.full : EXIT.hold;
    }
    const run = await runFromFlags(plan, invocation, { allowFull, outputs: [file] });
    return await finishRun(run, invocation);
  },
});
