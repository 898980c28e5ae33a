import { assert, assertEquals } from "@std/assert";
import { join } from "@std/path/join";
import * as v from "valibot";
import { parseArguments } from "../../lib/cli/arguments.ts";
import { commandWords } from "../../lib/cli/command_words.ts";
import { COMMANDS } from "../../lib/cli/table.ts";
import { MutationPlanSchema } from "../../lib/guards/schema.ts";
import { parsePolicy } from "../../mod.ts";
import { inShell, policyWith, Project, REPOSITORY, rule } from "../support/project.ts";

function blocksOf(page: string, language: string): string[] {
  const text = Deno.readTextFileSync(join(REPOSITORY, page));
  return [...text.matchAll(/^```(\w+)\n([^]*?)^```/gm)]
    .filter(([, named]) => named === language).map(([, , block]) => block);
}

Deno.test("every command in the manual's examples is accepted by the parser", async () => {
  const pages = [...Deno.readDirSync(join(REPOSITORY, "docs"))].map(({ name }) => `docs/${name}`);
  const lines = ["README.md", ...pages].flatMap((page) => blocksOf(page, "sh"))
    .flatMap((block) => block.match(/^tevprober [^#|>\n]*/gm) ?? []);
  assert(lines.length > 20);
  for (const line of lines) {
    const [, name, ...args] = commandWords(line, "an example", "");
    parseArguments(name, (await COMMANDS.get(name).load()).default, args);
  }
});

Deno.test("the manual's parts of policies, and its mutation plan, are valid", async () => {
  const examples = (page) => blocksOf(page, "json").map((block) => JSON.parse(block));
  const [rules, campaign] = examples("docs/policy.md");
  const runner = Object.assign({}, ...examples("docs/hermetic.md"));
  const fields = { rules, exact_campaigns: [campaign], runner };
  assert((await parsePolicy(JSON.stringify(policyWith(fields)))).runner.hermetic);
  v.parse(MutationPlanSchema, examples("docs/guards.md")[0]);
});

Deno.test("the manual's recipes for CI run as they are written", async (t) => {
  const passing = "def test_it(): pass\n";
  using project = new Project({
    ".gitignore": "junit.xml\naudit.md\n",
    "test_a.py": passing,
    "test_b.py": passing,
  });
  project.writePolicy({ rules: [rule("shop", ["shop.py"], ["test_a.py", "test_b.py"])] });
  await project.commit();
  await project.git("update-ref", "refs/remotes/origin/main", "HEAD");
  project.write({ "shop.py": "" });
  const recipes = {
    "README.md": "PASS  2 tests",
    "docs/plans.md": 'matches the rule "shop"',
    "docs/audit.md": "none could be missed",
    "docs/shards.md": "PASS  2 tests",
  };
  for (const [page, said] of Object.entries(recipes)) {
    await t.step(page, async () => {
      const recipe = blocksOf(page, "sh").find((block) => block.startsWith("tevprober plan"));
      const { code, stderr } = await inShell(project, `set -e\n${recipe}`);
      assertEquals([code, stderr.includes(said)], [0, true], stderr);
    });
  }
});
