import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { parseArguments } from "../../lib/cli/arguments.ts";
import { COMMANDS, flagsOf } from "../../lib/cli/table.ts";
import { inShell, lacks, Project, REPOSITORY } from "../support/project.ts";

Deno.test("help lists every command, and needs no permission", async () => {
  using project = new Project();
  const { code, stdout } = await project.cli(["--help"], { permissions: [] });
  assertEquals(code, 0);
  for (const name of COMMANDS.keys()) assertStringIncludes(stdout, `\n  ${name} `);
  assertEquals(await project.cli([]), { code: 2, stdout: "", stderr: stdout });
});

Deno.test("a command's help lists its flags, even beside a faulty one", async () => {
  using project = new Project();
  const help = await project.cli(["help", "plan"]);
  const command = (await COMMANDS.get("plan")!.load()).default;
  for (const flag of Object.keys(flagsOf(command))) {
    assertStringIncludes(help.stdout, `  --${flag}`);
  }
  assertEquals(await project.cli(["plan", "--none", "-h"]), help);
});

Deno.test("every example in the help is accepted by the parser", async () => {
  using project = new Project();
  for (const [name, { load }] of COMMANDS) {
    const { examples } = (await load()).default;
    assert(examples.length > 0, name);
    for (const { command } of examples) {
      const calls = [...command.matchAll(/\btevprober ([^|>)&]*)/g)];
      assert(calls.length > 0, command);
      for (const [, words] of calls) {
        const { stdout } = await project.exec("sh", ["-fc", `printf '%s\\n' ${words}`]);
        const [called, ...args] = stdout.trimEnd().split("\n");
        parseArguments(called, (await COMMANDS.get(called)!.load()).default, args);
      }
    }
  }
});

Deno.test("version gives the package's version and six false authorities", async () => {
  using project = new Project();
  const { version } = JSON.parse(Deno.readTextFileSync(`${REPOSITORY}/deno.json`));
  const { stdout } = await project.cli(["--version"], { permissions: [] });
  const [first, ...authorities] = stdout.trimEnd().split("\n");
  assertEquals(first, `tevprober ${version}`);
  assertEquals(authorities.filter((line) => line.endsWith("_authority: false")).length, 6);
  const json = JSON.parse((await project.cli(["version", "--format", "json"])).stdout);
  assertEquals([json.version, json.merge_authority], [version, false]);
});

const COMPLETIONS = {
  "pl": "plan",
  "plan --sin": "--since",
  "plan --format ma": "markdown",
  "plan --since to": "topic",
  "plan --output pro": "probe-plan.json",
  "verify pro": "probe-plan.json",
  "completions z": "zsh",
  "help veri": "verify",
};

async function assertCompletes(shell: string, script: (line: string) => string, setup: string) {
  using project = new Project({ "probe-plan.json": "" }, "shells");
  await project.commit();
  await project.git("branch", "topic");
  await inShell(project, `tevprober completions ${shell} >../script`);
  const lines = Object.keys(COMPLETIONS).map(script).join("\n");
  const { stdout, stderr } = await project.exec(shell, ["-c", `${setup}\n${lines}`]);
  assertEquals(stdout.trimEnd().split("\n"), Object.values(COMPLETIONS), stderr);
}

Deno.test("bash completes commands, flags, choices, references and files", () =>
  assertCompletes(
    "bash",
    (line) =>
      `COMP_WORDS=(tevprober ${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); ` +
      '_tevprober; echo "${COMPREPLY[@]}"',
    "source ../script",
  ));

Deno.test({
  name: "fish completes the same",
  ignore: lacks("shells", "fish"),
  fn: () =>
    assertCompletes(
      "fish",
      (line) => `echo (complete -C 'tevprober ${line}' | cut -f1)`,
      "source ../script",
    ),
});

// Zsh completes only in its line editor, so an interactive shell is typed into. Ctrl-A and "echo"
// then turn the completed line into output.
const TYPE_INTO_ZSH = String.raw`
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell 'bindkey -e; autoload compinit; compinit -uD; source ../script; print READY$?'
zpty -r shell output '*READY0*'
complete() {
  zpty -w shell "tevprober $1"$'\t\x05 $?END\x01echo $?START '
  zpty -r shell output '*0START*0END*'
  print -r -- "$output" | sed -n 's/.*0START.* \([^ =][^ =]*\)=* *0END.*/\1/p'
}`;

Deno.test({
  name: "zsh completes the same",
  ignore: lacks("shells", "zsh"),
  fn: () => assertCompletes("zsh", (line) => `complete '${line}'`, TYPE_INTO_ZSH),
});
