import { assert, assertEquals, assertMatch, assertStringIncludes, assertThrows } from "@std/assert";
import { parseArguments } from "../../lib/cli/arguments.ts";
import { ProberError } from "../../lib/document/error.ts";
import { callLibrary, Project } from "../support/project.ts";

const COMMAND = {
  flags: {
    path: { value: "PATH", repeats: true },
    output: { value: "FILE" },
    format: { value: "FORMAT", choices: ["json", "ids"] },
    jobs: { value: "N", number: { min: 1, whole: true } },
    timeout: { value: "SECONDS", number: { min: 0 } },
    full: {},
  },
};

const parse = (args: string[], more = {}) => parseArguments("try", { ...COMMAND, ...more }, args);

Deno.test("values stay as they were typed, and numbers become numbers", () => {
  const args = ["--path", "007", "--path=-a=b\n", "--output", "-", "--timeout=.5", "--full"];
  assertEquals(parse(args).flags, {
    path: ["007", "-a=b\n"],
    output: "-",
    format: undefined,
    jobs: undefined,
    timeout: 0.5,
    full: true,
    root: undefined,
    help: false,
  });
});

Deno.test("what follows -- goes to pytest, or is an operand", () => {
  assertEquals(parse(["--", "-x", "--", "--help"], { passthrough: true }).passthrough, [
    "-x",
    "--",
    "--help",
  ]);
  assertEquals(parse(["a", "--", "-b"], { operands: { name: "F", min: 1 } }).operands, ["a", "-b"]);
});

Deno.test("nothing is guessed or ignored", () => {
  for (
    const [args, cause, remedy, more] of [
      [["--outptu", "x"], 'Unknown flag "--outptu"', "Did you mean --output?"],
      [["-full"], 'Unknown flag "-full"', "Did you mean --full?"],
      [["--constructor"], "Unknown flag", "--help"],
      [["-x"], 'Unknown flag "-x"', "go after `--`", { passthrough: true }],
      [["--output"], "--output needs a value", "--output=FILE"],
      [["--output", "--full"], "--output needs a value", "--output=FILE"],
      [["--path", ""], "--path has an empty value", "shell variable"],
      [["--full=false"], "--full takes no value", "alone"],
      [["--output=a", "--output=b"], 'both "a" and "b"', "once"],
      [["--format", "jsno"], '"jsno" for --format', "Did you mean json?"],
      [["--jobs", "1.5"], '"1.5" for --jobs', "whole number"],
      [["--jobs", "0"], '"0" for --jobs', "from 1"],
      [["--jobs", "9".repeat(30)], "for --jobs", "from 1"],
      [["--timeout", "-1"], '"-1" for --timeout', "from 0"],
      [["--timeout", "10s"], '"10s" for --timeout', "no unit"],
      [["stray"], 'Unexpected argument "stray"', "--help"],
      [[], "Missing FILE", "--help", { operands: { name: "FILE", min: 1 } }],
    ]
  ) {
    const error = assertThrows(() => parse(args, more), ProberError, cause);
    assertEquals(error.exitCode, 2);
    assertStringIncludes(error.hint, remedy);
  }
});

Deno.test("the command line shows an error as two paragraphs, with no stack trace", async () => {
  using project = new Project();
  project.writePolicy();
  for (
    const [args, phrase, permissions] of [
      [["plna"], "Did you mean `tevprober plan`?"],
      [["--root", ".", "plan"], "Flags go after the command"],
      [["plan", "--root", "none"], "it is not a folder"],
      [["completions", "csh"], "bash, zsh, fish"],
      [["plan", "--full"], "--allow-read", []],
      [["plan", "--changed-path", "a", "--output", "x"], "Give `deno run` --allow-write", [
        "--allow-read",
      ]],
    ]
  ) {
    const { code, stdout, stderr } = await project.cli(args, { permissions });
    assertEquals([code, stdout], [2, ""]);
    assertMatch(stderr, /^error: .+\n\nhint: .+\n$/);
    assertStringIncludes(stderr, phrase);
  }
});

Deno.test("a stray failure exits with 2, and shows its stack only on request", async () => {
  using project = new Project();
  const body = 'await lib.main(["version"]); Promise.reject(new TypeError("stray"));';
  for (const TEVPROBER_DEBUG of ["", "1"]) {
    const options = { env: { TEVPROBER_DEBUG } };
    const { code, stderr } = await callLibrary(project, ["lib/cli/main.ts"], body, options);
    assertEquals(code, 2);
    assert(stderr.startsWith("error: Unexpected failure: TypeError: stray\n"), stderr);
    assertEquals(stderr.includes("    at "), TEVPROBER_DEBUG === "1");
  }
});

Deno.test("a failed precondition stops plan, run and test, and no other command", async () => {
  using project = new Project();
  const { stdout } = await callLibrary(
    project,
    ["lib/cli/main.ts", "lib/cli/preconditions.ts", "lib/document/error.ts"],
    `lib.PRECONDITIONS.push(() => { throw new lib.ProberError("precondition", "No", "Wait"); });
    const codes = [];
    for (const name of ["plan", "run --plan x", "test", "init"]) {
      codes.push(await lib.main(name.split(" ")));
    }
    return codes;`,
  );
  assertEquals(JSON.parse(stdout), [3, 3, 3, 0]);
});
