import { shellWord } from "../document/text.ts";
import type { Command, Flag } from "./command.ts";
import { COMMANDS, flagsOf } from "./table.ts";

/** What can be typed next: one of some words, a path, a git reference, or nothing to suggest. */
type Values = readonly string[] | "files" | "folders" | "refs" | "none";

interface Completable {
  readonly name: string;
  readonly summary: string;
  /** `values` is `null` for a switch. */
  readonly flags: readonly (Flag & { readonly name: string; readonly values: Values | null })[];
  readonly operands: Values;
}

const LIST_REFS = "git for-each-ref --format='%(refname:short)' 2>/dev/null";

function valuesOf({ value, choices }: Flag): Values | null {
  if (choices) return choices;
  if (value === undefined) return null;
  if (value === "REF") return "refs";
  if (value === "FOLDER") return "folders";
  return /FILE|PATH|COMMAND/.test(value) ? "files" : "none";
}

async function describeCommands(): Promise<Completable[]> {
  const commands = await Promise.all([...COMMANDS].map(async ([name, { summary, load }]) => {
    const command: Command = (await load()).default;
    const flags = Object.entries(flagsOf(command))
      .map(([name, flag]) => ({ ...flag, name, values: valuesOf(flag) }));
    const operands: Values = command.operands ? command.operands.choices ?? "files" : "none";
    return { name, summary, flags, operands };
  }));
  const summary = "Show a command's flags and examples";
  return [...commands, { name: "help", summary, flags: [], operands: [...COMMANDS.keys()] }];
}

function bash(commands: readonly Completable[]): string[] {
  const offer = (values: Values): string => {
    if (values === "none") return "return";
    if (values === "refs") return `offer=(-W "$(${LIST_REFS} | grep -v '[$\`(){}<>]')")`;
    if (typeof values !== "string") return `offer=(-W ${shellWord(values.join(" "))})`;
    return `offer=(${values === "files" ? "-f" : "-d"}); compopt -o filenames 2>/dev/null`;
  };
  return [
    "_tevprober() {",
    '  local word="${COMP_WORDS[COMP_CWORD]}" before="${COMP_WORDS[COMP_CWORD-1]}" offer reply',
    "  COMPREPLY=()",
    "  # Bash splits --flag=value into three words.",
    '  if [[ $word == = ]]; then word=; elif [[ $before == = ]]; then before="${COMP_WORDS[COMP_CWORD-2]}"; fi',
    '  local line="${COMP_WORDS[1]} $before $word"',
    "  if ((COMP_CWORD == 1)); then line=; fi",
    "  case $line in",
    `    "") ${offer(commands.map(({ name }) => name))} ;;`,
    ...commands.flatMap(({ name, flags, operands }) => [
      ...flags.flatMap(({ name: flag, values }) =>
        values ? [`    "${name} --${flag} "*) ${offer(values)} ;;`] : []
      ),
      `    "${name} "*" ${operands === "none" ? "" : "-"}"*) ${
        offer(flags.map((flag) => `--${flag.name}`))
      } ;;`,
      ...operands === "none" ? [] : [`    "${name} "*) ${offer(operands)} ;;`],
    ]),
    "    *) return ;;",
    "  esac",
    '  while IFS= read -r reply; do COMPREPLY+=("$reply"); done < <(compgen "${offer[@]}" -- "$word")',
    "}",
    "complete -F _tevprober tevprober",
  ];
}

function zsh(commands: readonly Completable[]): string[] {
  const actions = { files: "_files", folders: "_files -/", refs: "_tevprober_refs", none: " " };
  const action = (values: Values): string =>
    typeof values === "string" ? actions[values] : `(${values.join(" ")})`;
  const specs = ({ flags, operands }: Completable): string[] => [
    ...flags.map(({ name, help, repeats, value, values }) =>
      `${repeats ? "*" : ""}--${name}${values ? "=" : ""}[${help.replace(/[[\]\\]/g, "\\$&")}]` +
      (values ? `:${value}:${action(values)}` : "")
    ),
    ...operands === "none" ? [] : [`*:argument:${action(operands)}`],
  ];
  const summaries = commands.map(({ name, summary }) => shellWord(`${name}:${summary}`));
  return [
    "#compdef tevprober",
    `_tevprober_refs() { compadd -- \${(f)"$(${LIST_REFS})"} }`,
    "_tevprober() {",
    "  if (( CURRENT == 2 )); then",
    `    local -a names=(${summaries.join(" ")})`,
    "    _describe command names",
    "    return",
    "  fi",
    "  shift words",
    "  (( CURRENT-- ))",
    "  case $words[1] in",
    ...commands.map((command) =>
      `    ${command.name}) _arguments -S ${specs(command).map(shellWord).join(" ")} ;;`
    ),
    "  esac",
    "}",
    'if [[ $funcstack[1] == _tevprober ]]; then _tevprober "$@"; else compdef _tevprober tevprober; fi',
  ];
}

function fish(commands: readonly Completable[]): string[] {
  const word = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;
  const offers = {
    files: "-F",
    folders: "-f -a '(__fish_complete_directories)'",
    refs: `-f -a ${word(`(${LIST_REFS})`)}`,
    none: "-f",
  };
  const offer = (values: Values): string =>
    typeof values === "string" ? offers[values] : `-f -a ${word(values.join(" "))}`;
  return [
    "function __tevprober_command_is",
    "  set -l words (commandline -opc)",
    '  test "$words[2]" = "$argv[1]"',
    "end",
    "complete -c tevprober -f",
    ...commands.flatMap(({ name, summary, flags, operands }) => {
      const within = `complete -c tevprober -n '__tevprober_command_is ${name}'`;
      return [
        `complete -c tevprober -n __tevprober_command_is -a ${name} -d ${word(summary)}`,
        `${within} ${offer(operands)}`,
        ...flags.map(({ name, help, values }) =>
          `${within} -l ${name} -d ${word(help)}${values ? ` -r ${offer(values)}` : ""}`
        ),
      ];
    }),
  ];
}

const WRITERS = { bash, zsh, fish };

/** A shell that has a completion script. */
export type Shell = keyof typeof WRITERS;

/** The shells that have a completion script. */
export const SHELLS = Object.keys(WRITERS) as readonly Shell[];

/** A script that completes every command, flag and choice. */
export async function completionScript(shell: Shell): Promise<string> {
  return `${WRITERS[shell](await describeCommands()).join("\n")}\n`;
}
