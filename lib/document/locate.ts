// Positions cost a syntax tree many times the size of the text, so only faults pay for them.
import { parse, type StringNode, type ValueNode } from "@humanwhocodes/momoa";
import { excerpt, type Fault, type FieldPath } from "./faults.ts";

/** A function that gives the line of a field in valid JSON, or of its nearest parent. */
export function lineFinder(json: string): (field: FieldPath) => number {
  const { body } = parse(json);
  return (field) => {
    let node: ValueNode | undefined = body;
    let line = body.loc.start.line;
    for (const key of field) {
      const child: { value: ValueNode; loc: ValueNode["loc"] } | undefined = node?.type === "Object"
        ? node.members.find(({ name }) => (name as StringNode).value === key)
        : node?.type === "Array"
        ? node.elements[Number(key)]
        : undefined;
      line = child?.loc.start.line ?? line;
      node = child?.value;
    }
    return line;
  };
}

/** Every key in valid JSON that its object already has. */
export function repeatedKeys(json: string): Fault[] {
  const faults: Fault[] = [];
  const visit = (node: ValueNode, field: FieldPath): void => {
    if (node.type === "Array") {
      node.elements.forEach((item, at) => visit(item.value, [...field, at]));
    }
    if (node.type !== "Object") return;
    const lines = new Map<string, number>();
    for (const { name, value, loc: { start: { line } } } of node.members) {
      const key = (name as StringNode).value;
      if (lines.has(key)) {
        const cause = `Repeated key, first given on line ${lines.get(key)}`;
        faults.push({ field: [...field, key], line, cause, remedy: "Keep one of the two" });
      } else lines.set(key, line);
      visit(value, [...field, key]);
    }
  };
  visit(parse(json).body, []);
  return faults;
}

const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/^['\u2018\u2019\u201c\u201d]/, 'Put text in straight double quotes: "text"'],
  [/^#/, "Start a comment with //"],
  [/^(<{7}|={7}|>{7})/, "Resolve the merge conflict"],
  [/^(True|False|None)\b/, "JSON spells these true, false and null"],
  [/^[^\S \t\r\n]|^\u200b/, "Replace the invisible character there with a plain space"],
  [/^[a-z_$][\w$]*\s*:/i, "Put the key in double quotes"],
];

/** Where and why `JSON.parse` refused a text. */
export function syntaxFault(json: string): Fault {
  const field: FieldPath = [];
  try {
    parse(json);
  } catch (error) {
    const { offset, line } = error as { offset?: number; line?: number };
    if (offset !== undefined && line !== undefined) {
      const rest = json.slice(offset, offset + 40).split(/[\r\n]/)[0]!;
      if (
        /end of input/.test(String(error)) ||
        offset >= json.trimEnd().length - 1 && !/[\]}]\s*$/.test(json)
      ) {
        const cause = "Invalid JSON: it ends before a bracket, string or comment is closed";
        const remedy = "Close what is open, or restore the file if it was cut short";
        return { field, line: lineAt(json, json.trimEnd().length), cause, remedy };
      }
      const remedy = json[offset - 1] === "\\"
        ? "Write paths with /, and a real backslash as \\\\"
        : SLIPS.find(([slip]) => slip.test(rest))?.[1] ??
          "Look there and just before for a missing or extra comma, quote or bracket";
      return { field, line, cause: `Invalid JSON at ${excerpt(rest)}`, remedy };
    }
  }
  // momoa lets control characters into strings, which JSON does not.
  const broken = [...json.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"/g)].find(([text]) =>
    /\p{Cc}/u.test(text)
  );
  return {
    field,
    line: lineAt(json, broken?.index ?? 0),
    cause: "Invalid JSON: a string holds a line break or another control character",
    remedy: "Close the string on its own line, and write a tab as \\t",
  };
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}
