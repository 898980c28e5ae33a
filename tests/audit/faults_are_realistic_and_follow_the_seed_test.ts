import { assert, assertEquals, assertNotEquals } from "@std/assert";
import { applyEdit, describeEdit, PLACES } from "../../lib/audit/faults/fault.ts";
import { Planter } from "../../lib/audit/faults/planter.ts";
import { chooseTargets } from "../../lib/audit/faults/targets.ts";
import { loadParser } from "../../lib/trace/python/parser.ts";
import { Project } from "../support/project.ts";

const CODE = `"""Prices in €, 🧾."""
import functools
from math import ceil, floor as down

RATES = {"low": 5, "high": 20.5}  # per cent


class Base:
    unit: str = 'cent'


class Price(Base, metaclass=type):
    __slots__ = ("net", "rate",)

    @functools.cache
    def gross(self, exact=False, *, digits: "int" = 2):
        """Never edited."""
        try:
            total = self.net + max(self.net, 0) * RATES[self.rate]
        except (KeyError, TypeError) as error:
            raise ValueError(f"No rate {self.rate!r}") from error
        if not exact and total >= 1: total -= 1
        return round(total, ndigits=digits) if exact else ceil(total)
`;

const parse = await loadParser();

function faultsOf(code: string, seed: number) {
  const files = new Map([["price.py", code], ["data/rates.csv", "low,5\nhigh,20\n"]]);
  const sizes = new Map([...files].map(([path, text]) => [path, text.length]));
  const usage = { imported: ["price.py"], opened: [...files.keys()], testFiles: [] };
  const planter = new Planter(chooseTargets(sizes, usage), seed, (path) => files.get(path), parse);
  const faults = [];
  for (let fault; (fault = planter.next());) {
    faults.push({ ...fault, edited: applyEdit(files.get(fault.path)!, fault) });
  }
  return faults;
}

Deno.test("a seed fixes the faults, and the places take turns", () => {
  const faults = faultsOf(CODE, 1);
  assertEquals(faults, faultsOf(CODE, 1));
  assertNotEquals(faults, faultsOf(CODE, 2));
  assertEquals(faults.slice(0, 8).map(({ place }) => place), [...PLACES, ...PLACES]);
});

Deno.test("faults are of many kinds, each in the scope where its code runs", () => {
  const kinds = (place: string) =>
    [...new Set(faultsOf(CODE, 1).filter((each) => each.place === place).map(({ kind }) => kind))]
      .sort().join(", ");
  assertEquals(PLACES.map(kinds), [
    "argument, condition, constant, deleted statement, handler, inserted statement, operator, " +
    "returned value, string, table entry",
    "added member, base, constant, decorator, default, deleted statement, renamed member, " +
    "string, table entry",
    "added member, constant, deleted statement, import, renamed member, string, table entry",
    "deleted line, number, repeated line, word",
  ]);
});

Deno.test("Python compiles every fault to other code, also with CRLF and a byte order mark", async () => {
  const sources = [CODE, `\ufeff${CODE.replaceAll("\n", "\r\n")}`];
  const edited = sources.map((code) => faultsOf(code, 1).filter(({ place }) => place !== "data"));
  assertEquals(edited[0]!.length, edited[1]!.length);
  const texts = edited.flat().map((fault) => fault.edited);
  assert(texts.every((text) => text.includes('"""Never edited."""') && text.includes('"int"')));
  using project = new Project();
  const check = `import ast, json, sys
trees = []
for text in json.load(sys.stdin.buffer):
    compile(text.encode(), "price.py", "exec")
    trees.append(ast.dump(ast.parse(text.encode())))
print(trees.count(trees[0]))`;
  const stdin = JSON.stringify([CODE, ...texts]);
  const { stdout, stderr } = await project.exec("python", ["-c", check], { stdin });
  assertEquals(stdout, "1\n", stderr);
});

Deno.test("an edit inside a secret does not show it", () => {
  const edit = { kind: "word", start: 10, end: 10, text: "x" };
  const shown = describeEdit(
    "a\nkey=hunter-two\n",
    edit,
    (text) => text.replace("hunter-two", "***"),
  );
  assertEquals(shown, { line: 2, before: "key=***", after: "(not shown)" });
});
