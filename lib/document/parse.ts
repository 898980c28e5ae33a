import * as v from "valibot";
import { ProberError } from "./error.ts";
import { describeValue, type Fault, faultsOf, fieldName, isObject } from "./faults.ts";
import { scanJson } from "./scan.ts";
import { verifySeal } from "./seal.ts";
import { quote } from "./text.ts";

/** The most that a document may hold: characters, and levels of brackets. */
export const DOCUMENT_LIMITS = {
  handWritten: 64 * 2 ** 20,
  sealed: 256 * 2 ** 20,
  depth: 32,
} as const;

const FAULTS_SHOWN = 10;

// Its parser would be a third of the code that `plan` loads, and only a fault needs it.
const locating = () => import("./locate.ts");

/** A document that is valid JSON and not yet known to be anything more. */
export interface Source {
  /** The file's name, unquoted. */
  readonly name: string;
  readonly json: string;
  readonly value: Record<string, unknown>;
}

/**
 * Reads a document that people write: JSON with comments and trailing commas. Throws an `input`
 * error that names the file, and each fault's line, field and remedy. `name` is not yet quoted.
 */
export async function parseHandWritten<S extends v.GenericSchema>(
  schema: S,
  text: string,
  name: string,
): Promise<v.InferOutput<S>> {
  return await validate(schema, await readSource(text, name, DOCUMENT_LIMITS.handWritten));
}

/** Reads a sealed document. Throws an `input` error if it is malformed, else `seal` if edited. */
export async function parseSealed<
  F extends string,
  S extends v.GenericSchema<unknown, Record<F, string>>,
>(
  schema: S,
  hashField: F,
  text: string,
  name: string,
): Promise<v.InferOutput<S>> {
  return await openSealed(schema, hashField, await readSource(text, name));
}

/** The second half of `parseSealed`, for a caller that had to see the document to pick a schema. */
export async function openSealed<
  F extends string,
  S extends v.GenericSchema<unknown, Record<F, string>>,
>(schema: S, hashField: F, source: Source): Promise<v.InferOutput<S>> {
  const document = await validate(schema, source, REMAKE);
  // The seal covers what the file says, not what validation made of it.
  await verifySeal(source.value as Record<F, string>, hashField, quote(source.name));
  return document;
}

const REMAKE = "Sealed documents cannot be edited; make it again with the command that wrote it";

/** Reads one JSON object, refusing whatever two readers could take differently. */
export async function readSource(
  text: string,
  name: string,
  limit: number = DOCUMENT_LIMITS.sealed,
): Promise<Source> {
  const refuse = (cause: string, remedy: string) =>
    new ProberError("input", `Cannot read ${quote(name)}: ${cause}`, remedy);
  const checkName = "Check that this is the file you meant";
  if (text.length > limit) {
    throw refuse(`it is over the limit of ${limit / 2 ** 20} MiB`, checkName);
  }
  if (text.includes("\0")) {
    throw refuse("it holds NUL bytes, as UTF-16 and binary files do", "Save it as UTF-8");
  }
  const { json, keyCount, depth } = scanJson(text.replace(/^\ufeff/, ""));
  if (!/\S/.test(json)) throw refuse("it is empty", `${checkName}, and that it was written`);
  if (depth > DOCUMENT_LIMITS.depth) {
    throw refuse(`it nests deeper than the limit of ${DOCUMENT_LIMITS.depth} levels`, checkName);
  }
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    throw await faultError({ name, json }, [(await locating()).syntaxFault(json)]);
  }
  if (!isObject(value)) throw refuse(`it holds ${describeValue(value)}, not an object`, checkName);
  const faults: Fault[] = [];
  if (inspect(value, [], faults) !== keyCount) {
    throw await faultError({ name, json }, (await locating()).repeatedKeys(json));
  }
  if (faults.length > 0) throw await faultError({ name, json }, faults);
  return { name, json, value };
}

/** Counts the keys in a value, and notes what has no RFC 8785 form and so cannot be hashed. */
function inspect(value: unknown, field: (string | number)[], faults: Fault[]): number {
  if (typeof value === "string" && !value.isWellFormed()) {
    const cause = "The text holds half of a surrogate pair";
    faults.push({ field: [...field], cause, remedy: "Write the whole character" });
  } else if (value === Infinity || value === -Infinity) {
    faults.push({ field: [...field], cause: "The number is too large", remedy: "Reduce it" });
  }
  if (typeof value !== "object" || value === null) return 0;
  const isList = Array.isArray(value);
  let count = 0;
  for (const key of isList ? value.keys() : Object.keys(value)) {
    field.push(key);
    if (!isList) count += 1 + inspect(key, field, faults);
    count += inspect((value as Record<string, unknown>)[key], field, faults);
    field.pop();
  }
  return count;
}

async function validate<S extends v.GenericSchema>(
  schema: S,
  source: Source,
  hint?: string,
): Promise<v.InferOutput<S>> {
  const result = v.safeParse(schema, source.value);
  if (result.success) return result.output;
  // In a document of another kind, every other field is wrong too.
  const kind = result.issues.find(({ path }) => path?.length === 1 && path[0].key === "schema");
  if (kind?.type === "literal") {
    throw await faultError(source, [{
      field: ["schema"],
      cause: `Found ${describeValue(kind.input)} where ${kind.expected} is needed`,
      remedy: "Check that this is the file you meant, and that it is for this version of TEVProber",
    }]);
  }
  throw await faultError(source, faultsOf(result.issues.slice(0, 1000), schema), hint);
}

async function faultError(
  { name, json }: Pick<Source, "name" | "json">,
  faults: readonly Fault[],
  hint?: string,
): Promise<ProberError> {
  const { lineFinder } = await locating();
  let find: ReturnType<typeof lineFinder> | undefined;
  const shown = faults.slice(0, FAULTS_SHOWN)
    .map((fault) => ({ ...fault, line: fault.line ?? (find ??= lineFinder(json))(fault.field) }))
    .sort((a, b) => a.line - b.line);
  const describe = ({ line, field, cause }: Fault) =>
    `line ${line}${field.length > 0 ? `, ${fieldName(field)}` : ""}: ${cause}`;
  const start = `Cannot read ${quote(name)}:`;
  if (faults.length === 1 && hint === undefined) {
    return new ProberError("input", `${start} ${describe(shown[0]!)}`, shown[0]!.remedy);
  }
  const lines = shown.map((fault) => `${describe(fault)}. ${fault.remedy}`);
  if (faults.length > shown.length) lines.push("and more");
  return new ProberError("input", [start, ...lines].join("\n  "), hint ?? "Correct each of these");
}
