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
  [/^\\/, "Write paths with /, and a real backslash as \\\\"],
  [/^[\t\r\n]/, "Close the string before the line break, and write a tab as \\t"],
  [/^```/, "Remove the Markdown fence around the JSON"],
  [/^-?(NaN|Infinity)\b/, "Write a finite number"],
  [/^#/, "Start a comment with //"],
  [/^(<{7}|={7}|>{7})/, "Resolve the merge conflict"],
  [/^(True|False|None)\b/, "JSON spells these true, false and null"],
  [/^[^\S \t\r\n]|^\u200b/, "Replace the invisible character there with a plain space"],
  [/^[a-z_$][\w$]*\s*:/i, "Put the key in double quotes"],
];

/** Where and why `JSON.parse` refused a text. */
export function syntaxFault(json: string): Fault {
  const end = json.trimEnd().length;
  let offset = 0;
  try {
    parse(json);
  } catch (error) {
    offset = /end of input/.test(String(error)) ? end : (error as { offset?: number }).offset ?? 0;
  }
  const fault = (cause: string, remedy: string): Fault => {
    const line = json.slice(0, Math.min(offset, end)).split(/\r\n?|\n/).length;
    return { field: [], line, cause: `Invalid JSON${cause}`, remedy };
  };
  if (offset >= end - 1 && !"]}".includes(json[end - 1]!) || offset >= end) {
    return fault(
      ": it ends before a bracket, string or comment is closed",
      "Close what is open, or restore the file if it was cut short",
    );
  }
  const rest = json.slice(offset, offset + 40);
  return fault(
    ` at ${excerpt(rest.split(/(?<=.)[\r\n]/s)[0]!)}`,
    SLIPS.find(([slip]) => slip.test(rest))?.[1] ??
      "Look there and just before for a missing or extra comma, quote or bracket",
  );
}
