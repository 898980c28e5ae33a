import * as v from "valibot";
import { didYouMean } from "./suggest.ts";
import { printable, quote } from "./text.ts";

/** The keys and indexes that lead from a document's top to one of its values. */
export type FieldPath = readonly (string | number)[];

/** One thing that is wrong with a document. */
export interface Fault {
  readonly field: FieldPath;
  readonly cause: string;
  readonly remedy: string;
  /** Where it is, for a fault that `field` alone cannot locate. */
  readonly line?: number;
}

/** A validation action that reports each fault that `find` sees; fields are below the value's. */
export function checkFaults<T>(find: (value: T) => Iterable<Fault>): v.RawCheckAction<T> {
  return v.rawCheck(({ dataset, addIssue }) => {
    if (!dataset.typed) return;
    for (const { field, cause, remedy } of find(dataset.value)) {
      const [first, ...rest] = field.map((key): v.UnknownPathItem => (
        { type: "unknown", origin: "value", input: undefined, key, value: undefined }
      ));
      addIssue({ message: `${cause}\n${remedy}`, path: first && [first, ...rest] });
    }
  });
}

/** A field as messages show it, such as `rules[2].include[0]`. */
export function fieldName(field: FieldPath): string {
  return field.map((key, depth) => {
    if (typeof key === "number") return `[${key}]`;
    return /^[\w$]{1,60}$/.test(key) ? `${depth === 0 ? "" : "."}${key}` : `[${excerpt(key)}]`;
  }).join("");
}

/** The start of a text that may be huge, quoted. */
export function excerpt(text: string): string {
  return text.length > 100 ? `${quote(text.slice(0, 100))}...` : quote(text);
}

/** Whether a value is a JSON object. */
export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A JSON value in a few words. */
export function describeValue(value: unknown): string {
  if (typeof value === "string") return excerpt(value);
  if (Array.isArray(value)) return "a list";
  return isObject(value) ? "an object" : String(value);
}

const TYPE_WORDS: Readonly<Record<string, string>> = {
  string: "text in double quotes",
  number: "a number, without quotes",
  boolean: "true or false, without quotes",
  Array: "a list in square brackets",
  Object: "an object in braces",
};

/** Puts valibot's issues into words. A misspelt key is one fault, not also a missing key. */
export function faultsOf(issues: readonly v.BaseIssue<unknown>[], schema: object): Fault[] {
  const explained = new Set<string>();
  const found = issues.map((issue) => {
    const field = (issue.path ?? []).map((item) => item.key as string | number);
    if (issue.expected !== "never") return { field, ...describeIssue(issue) };
    const parent = field.slice(0, -1);
    const known = keysAt(schema, parent);
    const meant = didYouMean(String(field.at(-1)), known);
    if (meant === undefined) {
      return { field, cause: "Unknown key", remedy: `Remove it; the keys are ${known.join(", ")}` };
    }
    explained.add(fieldName([...parent, meant]));
    return { field, cause: "Unknown key", remedy: `Did you mean ${quote(meant)}?` };
  });
  return found.filter(({ field, cause }) => cause !== MISSING || !explained.has(fieldName(field)));
}

const MISSING = "Missing key";

function describeIssue(issue: v.BaseIssue<unknown>): Pick<Fault, "cause" | "remedy"> {
  const last = issue.path?.at(-1);
  if (last?.origin === "key" && issue.input === undefined) {
    return { cause: MISSING, remedy: `Add ${quote(String(last.key))} to this object` };
  }
  if (issue.type === "raw_check") {
    const [cause = "", remedy = "Correct the value"] = issue.message.split("\n");
    return { cause, remedy };
  }
  const found = `Found ${describeValue(issue.input)}`;
  // valibot's own messages all start so; any other was written for this field.
  if (!issue.message.startsWith("Invalid ")) {
    return { cause: found, remedy: printable(issue.message) };
  }
  if (issue.type.endsWith("integer")) return { cause: found, remedy: "Write a whole number" };
  const expected = issue.expected ?? `a valid ${issue.type}`;
  if (issue.kind === "validation") {
    const subject = issue.type.endsWith("value") ? "value" : "length";
    const bounded = /^[<>!]/.test(expected);
    return {
      cause: found,
      remedy: bounded ? `Its ${subject} must be ${expected}` : `Write ${expected}`,
    };
  }
  return { cause: found, remedy: `Write ${TYPE_WORDS[expected] ?? expected}` };
}

interface SchemaNode {
  readonly wrapped?: SchemaNode;
  readonly item?: SchemaNode;
  readonly entries?: Readonly<Record<string, SchemaNode>>;
}

function keysAt(node: SchemaNode | undefined, field: FieldPath): string[] {
  if (node?.wrapped) return keysAt(node.wrapped, field);
  const [key, ...rest] = field;
  if (key === undefined) return Object.keys(node?.entries ?? {});
  return keysAt(node?.item ?? node?.entries?.[key], rest);
}
