import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { BoundedOutput } from "../../lib/run/output.ts";
import { Redactor } from "../../lib/run/secrets.ts";
import { reportOf, testArguments } from "../run/support.ts";
import { Project } from "../support/project.ts";

const TOKEN = "QZ7wXK9vJQ4zKW8xVJ2qZX5kWV3jQK6zXW1vKJ0qVZ";

function assertNoPieceOf(secret: string, text: string, length = 5) {
  for (let at = 0; at + length <= secret.length; at++) {
    assert(!text.includes(secret.slice(at, at + length)), `${secret} at ${at} is in: ${text}`);
  }
}

Deno.test("no document and no message holds a credential, or a piece that pytest cut", async () => {
  using project = new Project({
    "test_a.py": `import os, pytest
TOKEN = os.environ["DEPLOY_TOKEN"]
@pytest.mark.parametrize("value", [TOKEN, os.environ["DB_PASSWORD"]])
def test_id(value): assert value == ""
def test_compares(): assert {"key": TOKEN} == {"key": TOKEN[:-1] + "!"} or len(TOKEN) == 0
def test_prints():
    print(os.environ["DATABASE_URL"], os.environ["LICENCE"], os.environ["SIGNING_KEY"])
    raise ValueError(TOKEN)
def test_skips(): pytest.skip(TOKEN)
`,
  });
  const env = {
    DEPLOY_TOKEN: TOKEN,
    DB_PASSWORD: "Jé\\Qv'Zx9Wk",
    DATABASE_URL: "postgres://app:Vq8Zk2Xw@db.invalid/app",
    SIGNING_KEY: "Kx4Jq9ZvW1\nWz7Qk3XjV5",
    LICENCE: "Zq1Xv6KwJ8",
  };
  const args = testArguments(project, ["test_a.py"], { runner: { secret_variables: ["LICENCE"] } });
  const { report, stdout, stderr } = await reportOf(
    project,
    [...args, "--junit", "j.xml", "--summary", "s.md", "--", `--junit-prefix=${TOKEN}`, "-rs"],
    { env },
  );
  assertEquals([report.status, report.tests.length], ["FAIL", 5]);
  for (const text of [stdout, stderr, project.read("j.xml"), project.read("s.md")]) {
    assertStringIncludes(text, "[redacted]");
    for (
      const secret of [TOKEN, "Zx9Wk", "Vq8Zk2Xw", ...env.SIGNING_KEY.split("\n"), env.LICENCE]
    ) {
      assertNoPieceOf(secret, text);
    }
  }
});

Deno.test("a secret is redacted wherever the output is chunked or cut", () => {
  const redactor = new Redactor({ API_KEY: TOKEN });
  const bytes = new TextEncoder().encode(
    `é ${TOKEN}${TOKEN} = '${TOKEN.slice(0, 12)}...${TOKEN.slice(-12)}' end`,
  );
  for (const size of [1, 7, 1000]) {
    for (let limit = 0; limit <= bytes.length + 1; limit++) {
      let echoed = "";
      const output = new BoundedOutput(limit, redactor, (text) => echoed += text);
      for (let at = 0; at < bytes.length; at += size) output.add(bytes.subarray(at, at + size));
      const { text, truncated } = output.finish();
      assertEquals(truncated, limit < bytes.length);
      assertNoPieceOf(TOKEN, `${text}\n${echoed}`);
      if (!truncated) assertEquals(text, "é [redacted][redacted] = '[redacted]...[redacted]' end");
    }
  }
});

Deno.test("ordinary text survives variables that only look like credentials", () => {
  const redactor = new Redactor({
    DB_PASSWORD: "test",
    PWD: "/work/app",
    SSH_AUTH_SOCK: "/work/app",
    GIT_AUTHOR_NAME: "tests",
    TOKENIZERS_PARALLELISM: "false",
    USE_AUTH: "true",
  });
  const text = "/work/app/tests/test_a.py::test_b[true-false]...";
  assertEquals(redactor.redact(`${text} password=test`), `${text} password=[redacted]`);
});
