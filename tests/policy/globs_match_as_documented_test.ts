import {
  assert,
  assertEquals,
  assertRejects,
  assertStringIncludes,
  assertThrows,
} from "@std/assert";
import * as fc from "fast-check";
import picomatch from "picomatch";
import { GlobError, parseGlob } from "../../lib/policy/glob.ts";
import { GlobIndex } from "../../lib/policy/glob_index.ts";
import { planOf, SEEDED } from "../plan/support.ts";
import { rule } from "../support/project.ts";

const matches = (glob, path) => new GlobIndex([glob]).match(path).all.has(glob);

const CASES = [
  ["**/*.cfg", ["a.cfg", "x/a.cfg", ".x/.cfg"], ["a.cfgx", "../a.cfg"]],
  ["**", [".coveragerc", "a/b", "line\nbreak"], ["../a"]],
  ["*.py", ["a.py", ".a.py"], ["x/a.py", "a.PY"]],
  ["src/", ["src/a", "src/a/b"], ["src", "srcs/a", "x/src/a"]],
  ["./src//a.py", ["src/a.py"], ["a.py"]],
  ["a/**/b", ["a/b", "a/x/y/b"], ["a/xb"]],
  ["?.py", ["\u00e9.py", "\u{1f600}.py"], [".py", "ab.py"]],
  ["[a-c][!x][]]", ["ay]"], ["dy]", "ax]"]],
  ["{src,lib/{a,b}}/*.py", ["src/x.py", "lib/b/x.py"], ["lib/x.py"]],
  ["{[,}],b}", [",", "}", "b"], ["[,"]],
  ["../shared/", ["../shared/a.py"], ["shared/a.py"]],
  ["../**", ["../a/b"], ["a", "../../a"]],
];

for (const [glob, yes, no] of CASES) {
  Deno.test(`${glob} matches what it says and no more`, () => {
    assertEquals([...yes, ...no].filter((path) => matches(glob, path)), yes);
  });
}

const REFUSED = {
  "!docs/**": '"docs/**" in the rule\'s "exclude"',
  "src/**.py": '"src/**/*.py"',
  "@(a|b).py": '"{a,b}.py"',
  "src/!(a).py": '"src/a.py" in the rule\'s "exclude"',
  "/src/**": '"src/**"',
  "src\\a.py": '"src/a.py"',
  "src/** ": '"src/**"',
  "a/../b": "direct path",
  "{a,b": "Pair them",
  "{1..3}": '"{a,b}"',
  "[a": '"[[]"',
  "[z-a]": '"[a-z]"',
  "[[:digit:]]": '"[0-9]"',
  "": '"**"',
  ["{a,b}".repeat(40)]: "in place of some braces",
};

for (const [glob, remedy] of Object.entries(REFUSED)) {
  Deno.test(`the glob "${glob.slice(0, 20)}" is refused with the right spelling`, () => {
    assertStringIncludes(assertThrows(() => parseGlob(glob), GlobError).remedy, remedy);
  });
}

Deno.test("globs that make a backtracking matcher run for years still finish", () => {
  assert(!matches(`**/${"*a".repeat(40)}*b*`, "a".repeat(255)));
  assert(!matches(`${"**/a/".repeat(60)}b`, `${"a/".repeat(500)}c`));
});

const name = fc.string({ unit: fc.constantFrom("a", "b", "c"), minLength: 1, maxLength: 3 });
const path = fc.array(name, { minLength: 1, maxLength: 4 }).map((names) => names.join("/"));
const segment = fc.array(fc.constantFrom("a", "b", "c", "*", "?", "[ab]", "{a,bc}"), {
  minLength: 1,
  maxLength: 3,
}).map((parts) => parts.join("").replace(/\*+/g, "*"));
const glob = fc.array(fc.oneof(segment, segment, fc.constant("**")), { minLength: 1, maxLength: 3 })
  .map((segments) => segments.join("/"));
const globs = fc.uniqueArray(glob, { minLength: 1, maxLength: 60, size: "max" });

Deno.test("an index of many globs agrees with picomatch on each", async () => {
  await fc.assert(
    fc.property(globs, fc.array(path, { minLength: 5 }), (globs, paths) => {
      const index = new GlobIndex(globs);
      // picomatch lets "a/**" match a file named "a"; git and TEVProber do not.
      const oracles = globs.map((glob) => picomatch(glob.replace(/(\*\*\/)*\*\*$/, "**/*")));
      for (const path of paths) {
        assertEquals(
          [...index.match(path).all].sort(),
          globs.filter((_, at) => oracles[at](path)).sort(),
        );
      }
    }),
    { ...SEEDED, numRuns: 150 },
  );
});

Deno.test("a folder may match what any file in it matches, and surely matches no more", async () => {
  await fc.assert(
    fc.property(globs, path, path, (globs, folder, rest) => {
      const index = new GlobIndex(globs);
      const { some, all } = index.match(`${folder}/`);
      const ofFile = index.match(`${folder}/${rest}`).all;
      assert([...ofFile].every((glob) => some.has(glob)));
      assert(
        [...all].every((glob) =>
          ofFile.has(glob) || parseGlob(glob).some((s) => s.join("/") === folder)
        ),
      );
    }),
    SEEDED,
  );
});

Deno.test("any name is matched by the glob that puts its odd characters in brackets", async () => {
  const odd = fc.string({ unit: fc.constantFrom(..."a*?[]{}()@+, \n^-"), minLength: 1 });
  const escaped = (name) => name.replace(/[*?[{}(\s]/g, "[$&]");
  await fc.assert(fc.property(odd, (name) => matches(escaped(name), name)), SEEDED);
});

Deno.test("any text is a glob that can be matched, or is refused with a remedy", async () => {
  const unit = fc.constantFrom(..."ab./*?[]{},!^-()@|\\: \n\0\u{1f600}", "**", "..", "\ud800");
  await fc.assert(
    fc.property(fc.string({ unit, maxLength: 16 }), fc.string({ unit }), (glob, path) => {
      try {
        const { some, all } = new GlobIndex([glob]).match(path);
        return all.size <= some.size;
      } catch (error) {
        return error instanceof GlobError && error.remedy !== "";
      }
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

const inSets = (n) => String(n).replace(/./g, "[$&]");
const CROWDS = {
  "globs with no plain text": [(n) => rule(`r${n}`, [`${inSets(n)}*`], []), (n) => `f${n}`],
  "rules that exclude every path": [
    (n) => rule(`r${n}`, ["**"], [], { exclude: ["a/", "b/", "src/"] }),
    (n) => `src/${n}`,
  ],
  "folders that every glob could reach": [
    (n) => rule(`r${n}`, [`**/${n}/a/b/c/d`], []),
    (n) => `d${n}/`,
  ],
};

for (const [what, [ruleOf, pathOf]] of Object.entries(CROWDS)) {
  Deno.test(`thousands of ${what} are refused, not tried in every pair`, async () => {
    const many = (make) => Array.from({ length: 5000 }, (_, n) => make(n));
    await assertRejects(
      () => planOf({ rules: many(ruleOf) }, many(pathOf)),
      Error,
      "over the limit",
    );
  });
}
