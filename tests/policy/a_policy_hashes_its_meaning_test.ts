import { assertEquals, assertMatch, assertNotEquals, assertRejects } from "@std/assert";
import { hashDocument, parsePolicy, ProberError } from "../../mod.ts";
import { policyOf } from "../plan/support.ts";
import { policyWith, rule } from "../support/project.ts";

const RULES = [rule("a", ["a/", "b/"], ["t/a.py", "t/b.py"]), rule("b", ["c/"], [])];
const CAMPAIGN = { campaign_id: "c", changed_paths: ["a.py"], test_ids: ["t"], reasons: [] };
const hashOf = async (fields) => (await policyOf(fields)).policy_hash;

Deno.test("a policy already in normal form has the hash of its own RFC 8785 form", async () => {
  assertEquals(await hashOf({ rules: RULES }), await hashDocument(policyWith({ rules: RULES })));
});

Deno.test("layout, order, repeats and $schema do not change the hash", async () => {
  const rules = [
    { ...RULES[1], exclude: undefined, from_trace: false },
    rule("a", ["b/", "a/", "b/"], ["t/b.py", "./t/a.py"]),
  ];
  const reversed = Object.entries(policyWith({ rules, $schema: "x", runner: {} })).reverse();
  const text = `\ufeff// Ours\n${JSON.stringify(Object.fromEntries(reversed), null, "\t")}`
    .replace(/\n}$/, ",\n}").replaceAll("\n", "\r\n");
  assertEquals(await parsePolicy(text), await policyOf({ rules: RULES }));
});

Deno.test("every metadata key is bound into the hash, whatever JavaScript makes of its name", async () => {
  for (const key of ["team", "__proto__", "constructor", "prototype", "toJSON"]) {
    const [one, two] = ["1", "2"].map((value) => JSON.parse(`{"${key}": "${value}"}`));
    assertNotEquals(await hashOf({ metadata: one }), await hashOf({ metadata: two }), key);
  }
});

Deno.test("the order of the runner's sets and variables does not count, but its arguments' does", async () => {
  const textOf = async (runner) => JSON.stringify((await policyOf({ runner })).runner);
  assertEquals(
    await textOf({ env: { B: "1", A: "2" }, secret_variables: ["B", "A"] }),
    await textOf({ secret_variables: ["A", "B"], env: { A: "2", B: "1" } }),
  );
  assertNotEquals(
    await textOf({ pytest_args: ["-a", "-b"] }),
    await textOf({ pytest_args: ["-b", "-a"] }),
  );
});

const withId = (id) => ({ default_test_ids: [id] });
const FAULTS = {
  "a true authority": [
    { authority: { ...policyWith().authority, merge: true } },
    /line \d+, authority.merge: Found true.*must be false/,
  ],
  "a repeated rule id": [
    { rules: [RULES[0], RULES[0]] },
    /line \d+, rules\[1\].rule_id: Repeated id "a"/,
  ],
  "a repeated campaign id": [{ exact_campaigns: [CAMPAIGN, CAMPAIGN] }, /Repeated id "c"/],
  "a campaign with no test": [
    { exact_campaigns: [{ ...CAMPAIGN, test_ids: [] }] },
    /at least one test/,
  ],
  "a glob in a campaign": [
    { exact_campaigns: [{ ...CAMPAIGN, changed_paths: ["*.py"] }] },
    /is a glob/,
  ],
  "a rule that omits its tests": [
    { rules: [{ ...RULES[0], test_ids: undefined }] },
    /test_ids: Missing/,
  ],
  "a rule with no glob": [{ rules: [rule("a", [], [])] }, /at least one glob/],
  "a faulty glob": [
    { rules: [rule("a", ["a", "**.py"], [])] },
    /line 13, rules\[0\].include\[1\].*\*\*\/\*\.py/,
  ],
  "a number in metadata": [{ metadata: { constructor: 1 } }, /metadata.constructor: Found 1/],
  "a list as metadata": [{ metadata: [] }, /metadata: Found a list/],
  "a negative limit": [{ max_changed_paths: -1 }, /must be >=0/],
  "a fractional limit": [{ max_changed_paths: 1.5 }, /whole number/],
  "another schema": [
    { schema: "TEVPROBER_PROBE_PLAN_V1", mode: "FULL" },
    /where "TEVPROBER_REPOSITORY_POLICY_V1" is needed/,
  ],
  "an option as a test id": [withId("-k slow"), /is an option/],
  "a test id above the root": [withId("../t.py::a"), /leaves the root/],
  "an absolute test id": [withId("/t.py"), /leaves the root/],
  "a glob as a test id": [withId("tests/test_*.py"), /is a glob/],
  "an empty test id": [withId(""), /names no file/],
  "braces that multiply without end": [
    { authority_patterns: Array.from({ length: 300 }, (_, at) => "{a,b}".repeat(10) + at) },
    /limit of 200000/,
  ],
};

for (const [name, [fields, expected]] of Object.entries(FAULTS)) {
  Deno.test(`a policy with ${name} is refused`, async () => {
    const error = await assertRejects(() => policyOf(fields), ProberError, "repository.json");
    assertMatch(`${error.message} ${error.hint}`, expected);
  });
}

Deno.test("the parameters of a test id are kept as they are", async () => {
  const id = "t.py::test[../a//b ./*\\n::@]";
  assertEquals((await policyOf(withId(id))).default_test_ids, [id]);
});

Deno.test("the manual's examples make a valid policy", async () => {
  const page = Deno.readTextFileSync(new URL("../../docs/policy.md", import.meta.url));
  const [whole, rules, campaign] = [...page.matchAll(/```jsonc?\n(.*?)```/gs)].map(([, text]) =>
    text
  );
  assertEquals((await parsePolicy(whole)).policy_id, "shop");
  const policy = await policyOf({
    rules: JSON.parse(rules),
    exact_campaigns: [JSON.parse(campaign)],
  });
  assertEquals([policy.rules.length, policy.exact_campaigns.length], [2, 1]);
});
