import { assertEquals } from "@std/assert";
import { fitToRow } from "../../lib/io/terminal.ts";
import { Project, REPOSITORY } from "../support/project.ts";

const SCRIPT = `
import { paint, say, showProgress } from "${new URL("../../lib/io/terminal.ts", import.meta.url)}";
showProgress("1 of 2");
say(paint("red", "FAIL"));`;

const ON_TERMINAL = "import pty, sys; pty.spawn(sys.argv[1:])";

Deno.test("colour needs a terminal and no NO_COLOR, and a message replaces progress", async () => {
  using project = new Project({ "show.js": SCRIPT });
  const args = ["run", "--quiet", "--allow-env", "-c", `${REPOSITORY}/deno.json`, "show.js"];
  const onTerminal = async (env: Record<string, string>) =>
    (await project.exec("python", ["-c", ON_TERMINAL, Deno.execPath(), ...args], { env })).stdout;
  const progress = "\r\x1b[K1 of 2\r\x1b[K";
  assertEquals(await onTerminal({}), `${progress}FAIL\r\n`);
  delete project.env.NO_COLOR;
  assertEquals(await onTerminal({}), `${progress}\x1b[31mFAIL\x1b[39m\r\n`);
  assertEquals(await onTerminal({ TERM: "dumb" }), "FAIL\r\n");
  assertEquals((await project.exec(Deno.execPath(), args)).stderr, "FAIL\n");
});

Deno.test("a progress line never wraps, and holds no control character", () => {
  assertEquals(fitToRow("abcdefgh", 5), "abcd");
  assertEquals(fitToRow("日本語の名前", 6), "日本");
  assertEquals(fitToRow("a\nb\x1b", 80), "a\\nb\\u001b");
});
