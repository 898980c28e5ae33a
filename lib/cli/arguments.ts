import { ProberError } from "../document/error.ts";
import { didYouMean } from "../document/suggest.ts";
import { quote } from "../document/text.ts";
import type { Command, Flag, Flags } from "./command.ts";
import { flagsOf } from "./table.ts";

type Value = string | number | boolean | readonly string[] | undefined;

/** A command's arguments, checked against its description. */
export interface Arguments {
  readonly flags: Readonly<Record<string, Value>>;
  readonly operands: readonly string[];
  readonly passthrough: readonly string[];
}

function misuse(message: string, hint: string): ProberError {
  return new ProberError("usage", message, hint);
}

function isFlag(word: string): boolean {
  return /^-[^\d]/.test(word);
}

function unknownFlag(name: string, command: Command, spelled: string): ProberError {
  const close = didYouMean(spelled.replace(/^-+/, ""), Object.keys(flagsOf(command)));
  const hints = [close ? `Did you mean --${close}?` : `See \`tevprober ${name} --help\`.`];
  if (command.passthrough) hints.push("Arguments for pytest go after `--`");
  return misuse(`Unknown flag ${quote(spelled)} for ${name}`, hints.join(" ").replace(/\.$/, ""));
}

function checkChoice(name: string, value: string, choices: readonly string[]): void {
  if (choices.includes(value)) return;
  const close = didYouMean(value, choices);
  throw misuse(
    `Cannot use ${quote(value)} for ${name}`,
    `${close ? `Did you mean ${close}? ` : ""}The choices are ${choices.join(", ")}`,
  );
}

function toNumber(name: string, text: string, { min, whole }: NonNullable<Flag["number"]>): number {
  const value = Number(text);
  const spelling = whole ? /^-?\d+$/ : /^-?(\d+\.?\d*|\.\d+)$/;
  if (spelling.test(text) && value >= min && value <= Number.MAX_SAFE_INTEGER) return value;
  throw misuse(
    `Cannot use ${quote(text)} for --${name}`,
    `Give a ${whole ? "whole " : ""}number from ${min} to ${Number.MAX_SAFE_INTEGER}, with no unit`,
  );
}

function takesValue(flag: Flag): boolean {
  return Boolean(flag.value ?? flag.choices ?? flag.number ?? flag.repeats);
}

function valueOf(name: string, flag: Flag, given: readonly string[]): Value {
  if (!takesValue(flag)) return given.length > 0;
  if (flag.choices) { for (const value of given) checkChoice(`--${name}`, value, flag.choices); }
  if (flag.repeats) return given;
  const [value, other] = new Set(given);
  if (other !== undefined) {
    throw misuse(`--${name} was given both ${quote(value!)} and ${quote(other)}`, "Give it once");
  }
  return flag.number && value !== undefined ? toNumber(name, value, flag.number) : value;
}

function checkOperands(name: string, command: Command, operands: readonly string[]): void {
  const { min, max = Infinity, choices } = command.operands ?? { name: "", min: 0, max: 0 };
  if (choices) { for (const operand of operands) checkChoice(name, operand, choices); }
  const help = `See \`tevprober ${name} --help\``;
  if (operands.length < min) throw misuse(`Missing ${command.operands!.name} for ${name}`, help);
  if (operands.length <= max) return;
  throw misuse(
    `Unexpected argument ${quote(operands[max]!)} for ${name}`,
    "changed-path" in command.flags ? `Put --changed-path before each changed path. ${help}` : help,
  );
}

function splitAtDashes(args: readonly string[]): [readonly string[], readonly string[]] {
  const dashes = args.indexOf("--");
  return dashes < 0 ? [args, []] : [args.slice(0, dashes), args.slice(dashes + 1)];
}

/** Whether the arguments ask for help, which wins over any fault in them. */
export function asksForHelp(args: readonly string[]): boolean {
  return splitAtDashes(args)[0].some((word) => word === "--help" || word === "-h");
}

/** Parses the arguments of the command called `name`. Nothing is abbreviated, guessed or ignored. */
export function parseArguments(name: string, command: Command, args: readonly string[]): Arguments {
  const flags: Flags = flagsOf(command);
  const given = new Map(Object.keys(flags).map((flag) => [flag, [] as string[]]));
  const [words, rest] = splitAtDashes(args);
  let operands: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index]!;
    if (!isFlag(word)) {
      operands.push(word);
      continue;
    }
    const [, spelled = word, attached] = /^([^=]*)=(.*)$/s.exec(word) ?? [];
    const values = spelled.startsWith("--") ? given.get(spelled.slice(2)) : undefined;
    if (!values) throw unknownFlag(name, command, spelled);
    const flag = flags[spelled.slice(2)]!;
    if (!takesValue(flag)) {
      if (attached !== undefined) throw misuse(`${spelled} takes no value`, "Write it alone");
      values.push("");
      continue;
    }
    const value = attached ?? words[++index];
    const usage = `${spelled}=${flag.value ?? "VALUE"}`;
    if (value === undefined || (attached === undefined && isFlag(value))) {
      throw misuse(`${spelled} needs a value`, `Write ${usage}`);
    }
    if (value === "") {
      throw misuse(`${spelled} has an empty value`, `Write ${usage}; is a shell variable unset?`);
    }
    values.push(value);
  }
  if (!command.passthrough) operands = operands.concat(rest);
  checkOperands(name, command, operands);
  return {
    flags: Object.fromEntries(
      Object.entries(flags).map(([key, flag]) => [key, valueOf(key, flag, given.get(key)!)]),
    ),
    operands,
    passthrough: command.passthrough ? rest : [],
  };
}
