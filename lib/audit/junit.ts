import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { ProberError } from "../document/error.ts";
import { entryOf, sortedSet } from "../document/sets.ts";
import { printable, quote } from "../document/text.ts";
import { junitNames } from "../report/junit.ts";
import type { Durations, Failures } from "./score.ts";

/** A file of JUnit XML. */
export interface JunitFile {
  readonly name: string;
  readonly text: string;
}

const FULL_RUN_HINT = "Give the file that `pytest --junitxml FILE` wrote for the whole suite";

function refusal({ name }: JunitFile, reason: string, hint = FULL_RUN_HINT): ProberError {
  return new ProberError("input", `Cannot score ${quote(name)}: ${reason}`, hint);
}

function elementsOf(file: JunitFile): XmlElement[] {
  let elements: XmlElement[];
  try {
    elements = [parseXml(file.text).root!];
  } catch (error) {
    const cause = error instanceof RangeError
      ? "it is nested too deeply"
      : (error as Error).message;
    throw refusal(file, `it is not XML: ${printable(cause.split("\n")[0]!)}`);
  }
  for (const element of elements) {
    for (const each of element.children) if (each instanceof XmlElement) elements.push(each);
  }
  return elements;
}

/** Turns the dotted names of JUnit XML back into test ids, given the project's files. */
function idReader(paths: readonly string[]): (classname: string, name: string) => string[] {
  const byDotted = new Map<string, string[]>();
  const folders = paths.map((path) => path.slice(0, Math.max(0, path.lastIndexOf("/"))));
  for (const path of new Set([...paths, ...folders.filter(Boolean)])) {
    entryOf(byDotted, junitNames(path).name, () => []).push(path);
  }
  const isFile = new Set(paths);
  return (classname, name) => {
    // What fails to collect has no class, or only the name that --junit-prefix gives every case.
    const whole = byDotted.get(name);
    if (classname === "" && whole) return whole;
    const parts = classname.split(".");
    // xdist adds its group to a test's name.
    const test = name.replace(/@[^\]]*$/, "");
    for (let start = 0; start < parts.length; start++) {
      for (let end = parts.length; end > start; end--) {
        const files = byDotted.get(parts.slice(start, end).join("."))?.filter((path) =>
          isFile.has(path)
        );
        if (files?.length) return files.map((path) => [path, ...parts.slice(end), test].join("::"));
      }
    }
    return whole ?? [];
  };
}

function checkIsFullRun(file: JunitFile, elements: readonly XmlElement[]): void {
  const mode = elements.find(({ name, attributes, parent }) =>
    name === "property" && attributes.name === "mode" &&
    ["CAUSAL", "FOCUSED"].includes(attributes.value!) &&
    parent!.children.some((each) =>
      each instanceof XmlElement && each.attributes.name === "plan_hash"
    )
  );
  if (mode) {
    throw refusal(file, `it is the run of a ${mode.attributes.value} plan, not of every test`);
  }
  if (!elements.some(({ name }) => name === "testcase")) throw refusal(file, "it holds no test");
}

/** What failed and how long each test took, in a full run that one or more files describe. */
export function readJunit(
  files: readonly JunitFile[],
  paths: readonly string[],
): { failures: Failures; durations: Durations } {
  const idsOf = idReader(paths);
  const durations = new Map<string, number>();
  const [tests, collectors]: [string[], string[]] = [[], []];
  for (const file of files) {
    const elements = elementsOf(file);
    checkIsFullRun(file, elements);
    for (const { attributes, children } of elements.filter(({ name }) => name === "testcase")) {
      const { classname = "", name = "", time } = attributes;
      if (["pytest.internal", "tevprober.run"].includes(`${classname}.${name}`)) {
        throw refusal(file, "the run broke off before its end");
      }
      const ids = idsOf(classname, name);
      // Of files with one dotted name, such as a/b.py and a.b.py, Python imports the former.
      const id = ids.find((each) => /\.py(::|$)/.test(each)) ?? ids[0];
      if (id === undefined) {
        const test = quote([classname, name].filter(Boolean).join("."));
        const hint =
          "Score it in a checkout of the commit that was tested, with pytest's rootdir " +
          "as --root";
        throw refusal(file, `its test ${test} is in no file of this project`, hint);
      }
      const mark = children.find((each): each is XmlElement =>
        each instanceof XmlElement && ["failure", "error"].includes(each.name)
      );
      const isCollector = !id.includes("::") || mark?.attributes.message === "collection failure";
      if (mark) (isCollector ? collectors : tests).push(id);
      const ms = Number(time) * 1000;
      if (!isCollector) {
        durations.set(id, (durations.get(id) ?? 0) + (ms > 0 && ms < Infinity ? ms : 0));
      }
    }
  }
  return {
    failures: { tests: sortedSet(tests), collectors: sortedSet(collectors), session: false },
    durations: Object.fromEntries(durations),
  };
}
