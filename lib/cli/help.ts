import type { Command, Flag } from "./command.ts";
import { COMMANDS, flagsOf } from "./table.ts";

const WIDTH = 80;

function wrap(text: string, width: number): string[] {
  return text.split("\n").flatMap((paragraph) => {
    const lines: string[] = [];
    for (const word of paragraph.split(" ")) {
      const last = lines.at(-1);
      if (last === undefined || last.length + 1 + word.length > width) lines.push(word);
      else lines[lines.length - 1] = `${last} ${word}`;
    }
    return lines;
  });
}

function columns(rows: readonly (readonly [string, string])[]): string[] {
  const indent = Math.max(...rows.map(([term]) => term.length)) + 4;
  return rows.flatMap(([term, text]) =>
    wrap(text, WIDTH - indent).map((line, row) => (row ? "" : `  ${term}`).padEnd(indent) + line)
  );
}

function exampleLines(examples: Command["examples"]): string[] {
  return examples.flatMap(({ command, does }) => [
    "",
    ...wrap(does, WIDTH - 4).map((line) => `  # ${line}`),
    `  ${command}`,
  ]).slice(1);
}

function flagRow([name, flag]: [string, Flag]): [string, string] {
  const notes = [flag.choices?.join(", "), flag.repeats && "may be repeated"].filter(Boolean);
  return [
    flag.value ? `--${name} ${flag.value}` : `--${name}`,
    notes.length > 0 ? `${flag.help} [${notes.join("; ")}]` : flag.help,
  ];
}

function usage(name: string, { operands, passthrough }: Command): string {
  const words = ["tevprober", name, "[FLAGS]"];
  if (operands) {
    const word = operands.max === 1 ? operands.name : `${operands.name}...`;
    words.push(operands.min > 0 ? word : `[${word}]`);
  }
  if (passthrough) words.push("[-- PYTEST_ARGS]");
  return words.join(" ");
}

function page(...sections: readonly (readonly string[])[]): string {
  return `${sections.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

/** The help for the program as a whole. */
export function overview(): string {
  return page(
    ["Choose the pytest tests that a change needs, seal the plan, and run exactly that."],
    ["Usage: tevprober COMMAND [FLAGS]"],
    ["Commands:", ...columns([...COMMANDS].map(([name, { summary }]) => [name, summary]))],
    [
      "Examples:",
      ...exampleLines([
        { does: "Write a policy for this project", command: "tevprober init" },
        { does: "Run the tests that your changes need", command: "tevprober test" },
        {
          does: "In CI, plan and run as separate steps",
          command: "tevprober plan --since origin/main --output probe-plan.json\n" +
            "  tevprober run --plan probe-plan.json --allow-full",
        },
      ]),
    ],
    ["Use `tevprober help COMMAND` for a command's flags and examples."],
  );
}

/** The help for one command. */
export function commandHelp(name: string, command: Command): string {
  return page(
    wrap(command.description, WIDTH),
    [`Usage: ${usage(name, command)}`],
    ["Flags:", ...columns(Object.entries(flagsOf(command)).map(flagRow))],
    ["Examples:", ...exampleLines(command.examples)],
  );
}
