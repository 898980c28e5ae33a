import { assert, assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { applySplice, diffOf, findSplices, reversed } from "../../lib/guards/splice.ts";
import { Project } from "../support/project.ts";
import { assertSays, guarded, mutate, TAX, TEST } from "./support.ts";

const encode = (text) => new TextEncoder().encode(text);

Deno.test("CRLF, Latin-1, the mode, the time and a link inside the root all survive", async () => {
  const source = `# coding: latin-1\n# caf\xe9\n${TAX}`.replaceAll("\n", "\r\n");
  const bytes = Uint8Array.from(source, (character) => character.charCodeAt(0));
  using project = guarded([["tax.py", "20\n\ndef", "21\n\n\ndef"]], {
    "real/tax.py": bytes,
    "test_tax.py": `import shutil, tax\nshutil.copy("tax.py", f"../seen{tax.RATE}")\n${TEST}`,
  });
  Deno.removeSync(project.path("tax.py"));
  Deno.symlinkSync("real/tax.py", project.path("tax.py"));
  Deno.chmodSync(project.path("real/tax.py"), 0o751);
  Deno.utimeSync(project.path("real/tax.py"), 1e9, 1e9);
  const result = await mutate(project);
  assertSays(result, 0, "real/tax.py:3");
  const { mode, mtime } = Deno.statSync(project.path("real/tax.py"));
  assertEquals([mode & 0o777, mtime.getTime()], [0o751, 1e12]);
  assertEquals(Deno.readFileSync(project.path("real/tax.py")), bytes);
  assert(Deno.lstatSync(project.path("tax.py")).isSymlink);
  assertEquals(
    String.fromCharCode(...Deno.readFileSync(project.path("../seen21"))),
    source.replace("20\r\n", "21\r\n\r\n"),
  );
});

const piece = fc.constantFrom("a", "b", "é", "\ufeff", "\n", "\r\n", "\r");
const text = (minLength) => fc.array(piece, { minLength, maxLength: 6 }).map((all) => all.join(""));

Deno.test("any splice of any bytes is undone exactly", () => {
  const noise = fc.uint8Array({ maxLength: 8 });
  fc.assert(
    fc.property(noise, text(0), text(1), text(0), noise, (head, near, find, replace, tail) => {
      const bytes = Uint8Array.of(...head, ...encode(`${near}<${find}>`), ...tail);
      const splices = findSplices(bytes, { path: "", find, replace }, 99);
      assert(splices.length > 0);
      for (const splice of splices) {
        assertEquals(applySplice(applySplice(bytes, splice), reversed(splice)), bytes);
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});

Deno.test("git applies the diff, and gets the mutant", async () => {
  using project = new Project();
  const lines = fc.array(fc.constantFrom("a", "\n", "b\n")).map((all) => all.join(""));
  const cases = await fc.sample(fc.tuple(lines, lines, lines, lines), { seed: 1, numRuns: 60 });
  const patch = cases.map(([head, middle, replace, tail], at) => {
    const bytes = encode(`${head}X${middle}${tail}`);
    project.write({ [`f${at}`]: bytes });
    return diffOf(`f${at}`, bytes, findSplices(bytes, { find: `X${middle}`, replace }, 1)[0]);
  });
  assertSays(await project.exec("git", ["apply"], { stdin: patch.join("") }), 0);
  for (const [at, [head, , replace, tail]] of cases.entries()) {
    assertEquals(project.read(`f${at}`), head + replace + tail);
  }
});
