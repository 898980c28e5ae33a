import { assertEquals, assertMatch, assertRejects } from "@std/assert";
import * as fc from "fast-check";
import * as v from "valibot";
import { ProberError } from "../../lib/document/error.ts";
import { DOCUMENT_LIMITS, parseHandWritten } from "../../lib/document/parse.ts";
import { didYouMean } from "../../lib/document/suggest.ts";
import { SEEDED } from "../plan/support.ts";

const Schema = v.strictObject({
  items: v.array(v.strictObject({ label: v.string(), size: v.exactOptional(v.number()) })),
});

async function refusal(text) {
  const error = await assertRejects(
    () => parseHandWritten(Schema, text, "a.json"),
    ProberError,
    '"a.json"',
  );
  assertEquals(error.exitCode, 2);
  return `${error.message} | ${error.hint}`;
}

const FAULTS = {
  "a misspelt key": [
    '{"items": [\n{\n"lable": "a"}]}',
    /line 3, items\[0\].lable: Unknown key \| Did you mean "label"/,
  ],
  "an unknown key": ['{"items": [],\n"zzz": 1}', /line 2, zzz: Unknown key \| .*keys are items/],
  "a key named __proto__": ['{"items": [], "__proto__": {}}', /__proto__: Unknown key/],
  "a missing key": ['{"items": [\n\n{}]}', /line 3, items\[0\].label: Missing key \| Add "label"/],
  "a repeated key": [
    '{"items": [],\n"items": []}',
    /line 2, items: Repeated key, first given on line 1/,
  ],
  "a key repeated with an escape": ['{"items": [], "\\u0069tems": []}', /Repeated key/],
  "a wrong type": [
    '{"items": [{"label": "a",\r\n"size": "1"}]}',
    /line 2, items\[0\].size: Found "1" \| Write a number/,
  ],
  "a fault after a long comment": ['/* a\nb\nc */ {"items": 1}', /line 3, items: Found 1/],
  "two faults": [
    '{"items": [{"label": 1},\n{"label": 2}]}',
    /line 1, items\[0\].*\n.*line 2, items\[1\]/,
  ],
  "a missing comma": ['{"items": []\n"a": 1}', /line 2: Invalid JSON.*missing or extra comma/],
  "a comma after nothing": ['{"items": [,]}', /Invalid JSON/],
  "curly quotes": ["{\n\u201citems\u201d: []}", /line 2.*straight double quotes/],
  "a no-break space": ['{\u00a0"items": []}', /invisible character/],
  "Python's False": ['{"items": False}', /true, false and null/],
  "a Markdown fence": ["```json\n{}\n```\n", /line 1.*Remove the Markdown fence/],
  "NaN": ['{"items": NaN}', /finite number/],
  "a merge conflict": ["{\n<<<<<<< HEAD\n}", /line 2.*merge conflict/],
  "a Windows path": ['{"items": [{"label": "src\\pkg"}]}', /Write paths with \//],
  "a line break in a string": ['{\n"items": [{"label": "a\nb"}]}', /line 2.*line break/],
  "a file cut short": ['{\n"items": [\n{"label": "a', /line 3.*ends before/],
  "an unclosed comment": ['{"items": []} /* a', /Invalid JSON/],
  "an empty file": [" // nothing\n", /it is empty/],
  "a list at the top": ["[]", /holds a list, not an object/],
  "UTF-16": [[..."{}"].join("\0"), /UTF-16.*Save it as UTF-8/],
  "half a surrogate pair": ['{"items": [{"label": "\\ud800"}]}', /items\[0\].label.*surrogate/],
  "half a surrogate pair in a key": ['{"\\udc00": 1}', /surrogate/],
  "a number past any double": ['{"items": [{"label": "a", "size": 1e999}]}', /too large/],
  "deep nesting": ["[".repeat(100_000), /limit of 32 levels/],
  "an escape code in a key": ['{"items": [], "\\u001b[2J": 1}', /\["\\u001b\[2J"\]/],
};

for (const [name, [text, expected]] of Object.entries(FAULTS)) {
  Deno.test(`${name} is refused with its cause`, async () =>
    assertMatch(await refusal(text), expected));
}

Deno.test("a document past the size limit is refused unread", async () => {
  assertMatch(await refusal(" ".repeat(DOCUMENT_LIMITS.handWritten + 1)), /limit of 64 MiB/);
});

Deno.test("comments, trailing commas and a byte order mark are layout, except inside a string", async () => {
  const text = '\ufeff// a: "b\r\n{"items": [{"label": "// /* ,] \\\\", /* c: */}, // d\n],}';
  assertEquals(await parseHandWritten(Schema, text, "a"), { items: [{ label: "// /* ,] \\" }] });
});

Deno.test("any JSON object reads as JSON.parse reads it", async () => {
  await fc.assert(
    fc.asyncProperty(fc.jsonValue({ maxDepth: 4 }), async (value) => {
      const text = JSON.stringify({ value });
      assertEquals(await parseHandWritten(v.unknown(), text, "a"), JSON.parse(text));
    }),
    SEEDED,
  );
});

Deno.test("any jumble of JSON's pieces is read or refused, and never crashes", async () => {
  const pieces = [..."{}[],:\"\\/*\n\t -1'", '"items"', '"label"', "//", "/*", "*/", "true", "\\u"];
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom(...pieces)), async (jumble) => {
      assertMatch(await refusal(`{"a":${jumble.join("")}}`), /^Cannot read/);
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

Deno.test("a suggestion is the nearest word, and none is made for a far one", () => {
  const words = ["plan", "run", "changed-path", "changed-paths-from"];
  const typed = ["paln", "PLAN", "changed-paths", "chang", "x", "deploy"];
  assertEquals(
    typed.map((word) => didYouMean(word, words)),
    ["plan", "plan", "changed-path", "changed-path", undefined, undefined],
  );
});
