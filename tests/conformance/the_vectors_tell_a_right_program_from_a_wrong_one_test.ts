import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { faultIn } from "../../lib/conformance/judge.ts";
import { VECTORS } from "../../lib/conformance/published.ts";
import { runSuite } from "../../lib/conformance/suite.ts";
import { vectorGroups } from "../../scripts/vectors.ts";
import { cliArguments, Project, REPOSITORY } from "../support/project.ts";

Deno.test("the published hashes are those that Python computes", () => {
  const computed = JSON.parse(JSON.stringify(Object.values(vectorGroups()).flat()));
  assertEquals(VECTORS, computed, "Run `deno task vectors`");
  assertEquals(new Set(VECTORS.map(({ name }) => name)).size, VECTORS.length);
});

Deno.test("this program passes every vector", async () => {
  using project = new Project();
  const { code, stdout, stderr } = await project.cli(["conformance", "--format", "json"]);
  assertEquals(code, 0, stderr);
  const { status, passed, failures } = JSON.parse(stdout);
  assertEquals([status, passed, failures], ["PASS", VECTORS.length, []]);
});

Deno.test("programs that accept everything or refuse everything fail in every group", async () => {
  using project = new Project();
  for (const command of ["true", "sh -c 'exit 2'"]) {
    const { code, stdout } = await project.cli([
      "conformance",
      "--command",
      command,
      "--format=json",
    ]);
    const groups = new Set(JSON.parse(stdout).failures.map(({ name }) => name.split(":")[0]));
    assertEquals([code, [...groups]], [1, ["hashes", "globs", "modes", "reports"]]);
  }
});

const SLIPS = [
  [
    "lib/document/seal.ts",
    "digest(canonicalize(document)!)",
    "digest(JSON.stringify(document))",
    "hashes: the order of keys",
  ],
  [
    "lib/document/seal.ts",
    "claimed === await hashDocument(content)",
    "claimed",
    "reports: a FAIL edited",
  ],
  ["lib/policy/policy.ts", "sortedSet(rule.exclude ?? [])", "[]", "globs: exclude wins"],
  [
    "lib/plan/decide.ts",
    "> policy.max_changed_paths",
    ">= policy.max_changed_paths",
    "modes: exactly max",
  ],
];

Deno.test("a copy of this program with one slip fails the vector for it", async () => {
  using project = new Project();
  const parts = ["lib", "fixtures", "types", "cli.ts", "mod.ts", "deno.json", "deno.lock"];
  await project.exec("cp", ["-R", ...parts.map((part) => `${REPOSITORY}/${part}`), "."]);
  const command = [Deno.execPath(), ...cliArguments([]).slice(0, -1), project.path("cli.ts")];
  for (const [file, right, wrong, name] of SLIPS) {
    const vectors = VECTORS.filter((vector) => vector.name.startsWith(name));
    const failures = async () => (await runSuite(vectors, { command, timeoutMs: 120_000 })).length;
    const original = project.read(file);
    assertEquals(await failures(), 0, name);
    project.edit(file, right, wrong);
    assertEquals(await failures(), 1, name);
    project.write({ [file]: original });
  }
});

Deno.test("the right fields under a wrong seal, or in no JSON, do not pass", async () => {
  const vector = VECTORS.find(({ name }) => name.startsWith("modes: --full"));
  const stdout = JSON.stringify({ ...vector.stdout, plan_hash: "0".repeat(64) });
  assertStringIncludes(await faultIn(vector, { exitCode: 0, stdout }), "seal");
  assert(await faultIn(vector, { exitCode: 0, stdout: "FULL" }));
});

Deno.test("a program that hangs, floods or is missing is named as such", async () => {
  using project = new Project();
  for (
    const [flags, code, message] of [
      [
        ["--command", "sh -c 'exec sleep 600'", "--timeout", "0.2"],
        1,
        "gave no answer within 0.2 s",
      ],
      [["--command", "sh -c 'exec yes'"], 1, "printed more than 1 MiB"],
      [["--command", "./missing"], 2, "Cannot start"],
    ]
  ) {
    const result = await project.cli(["conformance", ...flags]);
    assertEquals(result.code, code, result.stderr);
    assertStringIncludes(result.stderr, message);
  }
});
