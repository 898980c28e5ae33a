import { escape } from "@std/html/entities";
import { fileOf, prefixesOf } from "../policy/test_ids.ts";
import { type Detail, isExcused, type TestResult } from "../run/results.ts";
import type { Report } from "./schema.ts";
import { faultLines } from "./wording.ts";

// deno-lint-ignore no-control-regex
const NOT_XML = /[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g;

function text(value: string): string {
  return escape(value).replace(NOT_XML, (found) => `#x${found.charCodeAt(0).toString(16)}`);
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values).map(([name, value]) => {
    const kept = text(String(value)).replace(/[\t\n\r]/g, (space) => `&#${space.charCodeAt(0)};`);
    return ` ${name}="${kept}"`;
  }).join("");
}

/** The class name and name that pytest's own JUnit XML gives a test, so that CI history goes on. */
export function junitNames(id: string): { classname: string; name: string } {
  const file = fileOf(id);
  const bracket = id.indexOf("[", file.length);
  const end = bracket < 0 ? id.length : bracket;
  const names = id.slice(0, end).split("::");
  names[0] = file.replace(/\.py$/, "").replaceAll("/", ".");
  const name = names.pop() + id.slice(end);
  return { classname: names.join("."), name };
}

interface Case {
  readonly id: string;
  readonly ms: number;
  readonly mark?: { readonly tag: string; readonly message: string; readonly body: string };
}

const TAGS: Partial<Record<TestResult["outcome"], string>> = {
  failed: "failure",
  error: "error",
  skipped: "skipped",
  xfailed: "skipped",
};

function casesOf(report: Report): Case[] {
  const details = new Map<string, Detail>(report.details.map((each) => [each.test_id, each]));
  const cases: Case[] = report.tests.map(({ test_id: id, outcome, duration_ms: ms }) => {
    const tag = TAGS[outcome];
    if (!tag) return { id, ms };
    // A test in a file that failed to collect has that file's detail.
    const detail = prefixesOf(id).map((prefix) => details.get(prefix)).findLast(Boolean);
    return { id, ms, mark: { tag, message: detail?.message ?? outcome, body: detail?.text ?? "" } };
  });
  for (const entry of report.not_run) {
    const tag = isExcused(entry) || entry.reason === "not_started" ? "skipped" : "error";
    const message = `Did not run: ${entry.reason}`;
    cases.push({ id: entry.test_id, ms: 0, mark: { tag, message, body: "" } });
  }
  // A CI system that reads only this file must not take the run for green.
  if (report.status !== "PASS" && !cases.some(({ mark }) => mark && mark.tag !== "skipped")) {
    const body = faultLines(report).join("\n");
    cases.push({
      id: "tevprober::run",
      ms: 0,
      mark: { tag: "error", message: report.status, body },
    });
  }
  return cases;
}

function caseElement({ id, ms, mark }: Case): string {
  const start = `<testcase${attributes({ ...junitNames(id), time: (ms / 1000).toFixed(3) })}`;
  if (!mark) return `${start}/>`;
  const { tag, message, body } = mark;
  return `${start}><${tag}${attributes({ message })}>${text(body)}</${tag}></testcase>`;
}

/** A report as JUnit XML. */
export function junitXml(report: Report): string {
  const cases = casesOf(report);
  const count = (tag: string) => cases.filter(({ mark }) => mark?.tag === tag).length;
  const suite = attributes({
    name: "pytest",
    tests: cases.length,
    failures: count("failure"),
    errors: count("error"),
    skipped: count("skipped"),
    time: (report.duration_ms / 1000).toFixed(3),
  });
  const properties = (["status", "mode", "plan_hash", "report_hash"] as const)
    .map((name) => `<property${attributes({ name, value: report[name] })}/>`);
  return [
    '<?xml version="1.0" encoding="utf-8"?>',
    `<testsuites><testsuite${suite}>`,
    `<properties>${properties.join("")}</properties>`,
    ...cases.map(caseElement),
    "</testsuite></testsuites>\n",
  ].join("\n");
}
