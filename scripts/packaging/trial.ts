// Uses an installed TEVProber as a newcomer would, on a small project of its own.
import { ProberError } from "../../lib/document/error.ts";
import { dirname, join } from "../../lib/io/path.ts";
import type { Receipt } from "../../lib/receipt/schema.ts";
import type { Report } from "../../lib/report/schema.ts";
import { attempt, failure, output } from "./task.ts";

const PROJECT = {
  ".gitignore": "__pycache__/\n",
  "pytest.ini": "[pytest]\npythonpath = .\n",
  "prices.py":
    "def tax(cents):\n    return cents // 5\n\n\ndef half(cents):\n    return cents // 2\n",
  "tests/test_prices.py": "from prices import half, tax\n\n\n" +
    "def test_tax():\n    assert tax(100) == 20\n\n\ndef test_half():\n    assert half(100) == 50\n",
};

/** What a trial showed. */
export type Trial = Pick<Receipt["outside_checkout"], "steps" | "python" | "pytest">;

function outcomes({ status, tests }: Report): string {
  return [status, ...tests.map(({ test_id, outcome }) => `${test_id} ${outcome}`)].join(", ");
}

/**
 * Records a new project in `folder`, breaks one function, and requires that its test alone is
 * planned and fails. `command` starts TEVProber, with `env` as its whole environment.
 */
export async function doMainJob(
  command: readonly string[],
  folder: string,
  env: Record<string, string>,
): Promise<Trial> {
  for (const [path, text] of Object.entries(PROJECT)) {
    Deno.mkdirSync(dirname(join(folder, path)), { recursive: true });
    Deno.writeTextFileSync(join(folder, path), text);
  }
  const options = { cwd: folder, env, clearEnv: true };
  const identity = ["-c", "user.name=Trial", "-c", "user.email=trial@example.invalid"];
  const git = (...args: string[]) => output(["git", ...identity, ...args], options);
  const read = (file: string) => JSON.parse(Deno.readTextFileSync(join(folder, file)));
  const steps: Trial["steps"] = [];
  const step = async (words: string, exit_code: number, expected = "", observe = () => "") => {
    const argv = [...command, ...words.split(" ")];
    const ended = await attempt(argv, options);
    const hint = "This build does not do the main job";
    if (ended.code !== exit_code) throw failure(argv, ended, hint);
    const result = observe();
    if (result !== expected) {
      throw new ProberError("tool", `\`${words}\` gave "${result}", not "${expected}"`, hint);
    }
    steps.push({ command: words, exit_code, result });
  };
  const [half, tax] = ["half", "tax"].map((name) => `tests/test_prices.py::test_${name}`);
  const reported = () => outcomes(read("probe-report.json"));

  await git("init", "--quiet", "--initial-branch=main");
  await step("init", 0);
  await git("add", "--all");
  await git("commit", "--quiet", "--message=Start");
  await step(
    "record --report probe-report.json",
    0,
    `PASS, ${half} passed, ${tax} passed`,
    reported,
  );
  Deno.writeTextFileSync(join(folder, "prices.py"), PROJECT["prices.py"].replace("// 5", "// 50"));
  await step(
    "plan --since HEAD --output probe-plan.json",
    0,
    "CAUSAL",
    () => read("probe-plan.json").mode,
  );
  await step(
    "run --plan probe-plan.json --report probe-report.json",
    1,
    `FAIL, ${tax} failed`,
    reported,
  );
  await step("verify probe-plan.json probe-report.json", 0);
  const { python, pytest } = read("probe-report.json").versions;
  return { steps, python, pytest };
}
