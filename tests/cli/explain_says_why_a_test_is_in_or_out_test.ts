import { assertEquals, assertMatch } from "@std/assert";
import { explainSubject } from "../../mod.ts";
import { planOf, policyOf } from "../plan/support.ts";
import { Project, rule } from "../support/project.ts";

const FIELDS = {
  default_test_ids: ["tests/smoke.py"],
  authority_patterns: ["*.toml"],
  rules: [
    rule("cart", ["cart/"], ["tests/cart/"], { exclude: ["cart/gen/"] }),
    rule("tax", ["tax/"], ["tests/tax.py::test_rate"]),
  ],
};

const SUBJECTS = {
  "tests/cart/a.py::test_a[x/y]": /is in\n.*"cart\/a.py" changed and matches the rule "cart"/,
  "tests/smoke.py::test_a": /is in\n.*always runs/,
  "tests": /is partly in/,
  "tests/cartel.py::test_a": /is out.*\n.*only FULL runs it/,
  "tests/tax.py::test_rate[0]": /is out.*\n.*"tax" names it, but applies to no changed path/,
  "cart/a.py": /changed\n.*the rule "cart", which names "tests\/cart\/"/,
  "cart/gen/a.py": /did not change\n.*"cart" excludes it/,
  "a.toml": /authority pattern "\*.toml"/,
  "elsewhere.py": /No rule covers it/,
};

for (const [subject, expected] of Object.entries(SUBJECTS)) {
  Deno.test(`explain accounts for ${subject}`, async () => {
    const lines = explainSubject(
      await planOf(FIELDS, ["cart/a.py"]),
      subject,
      await policyOf(FIELDS),
    );
    assertMatch(lines.join("\n"), expected);
  });
}

Deno.test("explain takes the working tree's changes, or a saved plan, but not both", async () => {
  using project = new Project();
  project.writePolicy(FIELDS);
  await project.commit();
  project.write({
    "tax/a.py": "",
    "probe-plan.json": JSON.stringify(await planOf(FIELDS, ["a.toml"])),
  });
  assertMatch(
    (await project.cli(["explain", "./tests/tax.py::test_rate"])).stderr,
    /is in\n.*"tax\/a.py"/,
  );
  assertMatch(
    (await project.cli(["explain", "a.py"], { cwd: "tax" })).stderr,
    /^"tax\/a.py" changed/m,
  );
  const saved = ["explain", "--plan", "probe-plan.json"];
  assertMatch(
    (await project.cli(saved)).stderr,
    /^FULL.*\n.*"a.toml" matches the authority pattern/,
  );
  assertEquals((await project.cli([...saved, "--full"])).code, 2);
});
