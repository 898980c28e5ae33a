/**
 * Proves that `deno test` ran each declared test exactly once, with the code that judges pytest.
 * Usage: ran_once.ts JUNIT_FILE [PATH]...
 */

import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { pathToFileURL } from "node:url";
import { join } from "../lib/io/path.ts";
import { reconcile } from "../lib/run/reconcile.ts";
import type { TestResult } from "../lib/run/results.ts";

function testFiles(path: string): string[] {
  if (!Deno.statSync(path).isDirectory) return /[_.]test\.[jt]s$/.test(path) ? [path] : [];
  return [...Deno.readDirSync(path)].flatMap(({ name }) => testFiles(join(path, name)));
}

/** The name of each test that the files declare, found by loading them with a stand-in. */
async function declaredTests(paths: readonly string[]): Promise<string[]> {
  const names: string[] = [];
  const declare = (first: string | { name?: string }, second?: { name?: string }) => {
    names.push(typeof first === "string" ? first : first.name ?? second?.name ?? "");
  };
  Object.assign(Deno, { test: Object.assign(declare, { ignore: declare, only: declare }) });
  for (const file of paths.flatMap(testFiles)) await import(pathToFileURL(file).href);
  return names;
}

function childrenOf(element: XmlElement, name: string): XmlElement[] {
  return element.children.filter((child): child is XmlElement =>
    child instanceof XmlElement && child.name === name
  );
}

/** The results of whole tests: not their steps, nor the examples in doc comments. */
function resultsOf(junit: string, declared: ReadonlySet<string>): TestResult[] {
  const isStep = (name: string) =>
    [...name.matchAll(/ > /g)].some(({ index }) => declared.has(name.slice(0, index)));
  return childrenOf(parseXml(junit).root!, "testsuite")
    .flatMap((suite) => childrenOf(suite, "testcase"))
    .map(({ attributes }) => attributes.name!)
    .filter((name) => declared.has(name) || !isStep(name) && !name.startsWith("file:"))
    // Failures are `deno test`'s own to report, and would hide a mismatch here.
    .map((test_id) => ({ test_id, outcome: "passed", duration_ms: 0 }));
}

const [junit, ...paths] = Deno.args;
const collected = await declaredTests(paths);
const results = resultsOf(Deno.readTextFileSync(junit!), new Set(collected));
const verdict = reconcile({ whole: true }, { collected, results });
for (const { test_id } of verdict.not_run) console.error(`Did not run: ${test_id}`);
for (const id of verdict.repeated_test_ids) console.error(`Ran more than once: ${id}`);
for (const id of verdict.unexpected_test_ids) console.error(`Ran but not declared: ${id}`);
if (verdict.status === "PASS") console.log(`Each of ${collected.length} tests ran exactly once`);
else if (collected.length === 0) console.error("No test is declared");
// A test file may have left a timer or a listener behind when it was loaded.
Deno.exit(verdict.status === "PASS" ? 0 : 1);
