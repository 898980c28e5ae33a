import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import * as v from "valibot";
import { auditMarkdown } from "../../lib/audit/markdown.ts";
import { auditPage } from "../../lib/audit/page/page.ts";
import { AuditSchema } from "../../lib/audit/schema.ts";
import { sealAudit } from "../../lib/audit/totals.ts";
import { Project } from "../support/project.ts";

const TEXT = `</title><img src=x>"'&amp; | [a](b) \``;

function change(fields = {}) {
  return {
    fault: { path: TEXT, line: 1, place: "data", kind: "word", before: TEXT, after: TEXT },
    commit: null,
    changed_paths: [TEXT],
    mode: "CAUSAL",
    widened_by: [{ path: TEXT, reason: TEXT }],
    failed_count: 1,
    missed_test_ids: [TEXT],
    flaky_test_ids: [TEXT],
    test_count: 4,
    selected_count: 1,
    test_ms: 400,
    selected_ms: 100,
    plan_ms: 5,
    ...fields,
  };
}

function auditOf(...changes) {
  const about = { kind: "faults", policy_id: TEXT, policy_hash: "0".repeat(64), seed: 1 } as const;
  const skipped_commits = [{ commit: { id: "1".repeat(40), subject: TEXT }, reason: TEXT }];
  return sealAudit(about, { changes, skipped_commits });
}

const READ_PAGE = `import html.parser, json, sys
class Page(html.parser.HTMLParser):
    tags, texts = [], []
    def handle_starttag(self, tag, attributes): self.tags.append([tag, dict(attributes)])
    def handle_data(self, text): self.texts.append(text)
Page().feed(sys.stdin.read())
json.dump([Page.tags, Page.texts], sys.stdout)`;

Deno.test("the page loads nothing, shows ids as they are, and has a bar as high as each saving", async () => {
  const audit = await auditOf(change(), change({ missed_test_ids: [], selected_ms: 250 }));
  v.parse(AuditSchema, audit);
  using project = new Project();
  const { stdout } = await project.exec("python", ["-c", READ_PAGE], { stdin: auditPage(audit) });
  const [tags, texts] = JSON.parse(stdout);
  assertEquals(tags.filter(([tag, { src, href }]) => tag === "script" || src || href), []);
  assert(texts.includes(TEXT));
  assert(texts.includes("1 of 2 test-breaking changes missed"));
  const [first, second] = tags.filter(([tag]) => tag === "rect").map(([, each]) => each);
  assertEquals([first.class, second.class, first.height / second.height], ["missed", "caught", 2]);
});

Deno.test("Markdown keeps users' text in code or escaped", async () => {
  const outsideCode = auditMarkdown(await auditOf(change())).replace(/(`{2,})[^]*?\1/g, "");
  assertStringIncludes(outsideCode, "\\<img");
  assert(!/(?<!\\)[<[]/.test(outsideCode), outsideCode);
});

Deno.test("an audit in which nothing failed does not claim that nothing is missed", async () => {
  const audit = await auditOf(change({ failed_count: 0, missed_test_ids: [] }));
  assertStringIncludes(auditMarkdown(audit), "No test failed, so none could be missed");
});
