import { assert, assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { wholeHash } from "../../lib/trace/align.ts";
import { analyse } from "../../lib/trace/python/analyse.ts";
import { loadParser } from "../../lib/trace/python/parser.ts";
import { lacks, Project } from "../support/project.ts";

const seed = Number(Deno.env.get("CASES_SEED") ?? 1);
const numRuns = 40 * Number(Deno.env.get("CASES_PROGRAMS") ?? 8);

/** `$` is an expression, `¿` a comma that may be left out, and `¶` a place for a line break. */
const EXPRESSIONS = [
  ..."+ - * / // % @ ** << & | ^ < == in is and or".split(" ").map((sign) => `$ ${sign} $`),
  ..."$ not in $;$ is not $;-$;~$;not $;await $;$ if $ else $;lambda: $;lambda p¿: $".split(";"),
  ..."$, $¿;$¿;*$¿;n := $;yield $;$.k;$(¶$¿);$($,¶k=$¿);$(*$);$(**$);$[¶$¿];$[$:$]".split(";"),
  ..."[¶$¿];{$¿};{$:¶$¿};[$ for i in $];[$ for i in $ if $];$($ for i in $)".split(";"),
];
const STATEMENTS = [
  ..."$;x = $;x¿ = $;[x¿] = $;x += $;x: $ = $;return $;assert $;assert $, $;del x¿".split(";"),
  ..."raise $;raise $ from $;if $: pass;while $: pass;for x¿ in $: pass;with $: pass".split(";"),
  ..."with $ as x: pass;with $, $: pass;def g(p=$¿): pass;def g(p: $) -> $: pass".split(";"),
  ..."class C($¿): pass;@$\n def g(): pass;try: pass\n except $: pass".split(";"),
  "match $:\n  case x¿ if $: pass",
];
const ATOMS = ["a", "b", "1", "'s'", "'t'", "b's'", "f'{a}'"];

const { expression } = fc.letrec((tie) => ({
  expression: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(...ATOMS),
    { weight: 3, arbitrary: fc.tuple(fc.constantFrom(...EXPRESSIONS), tie("parts")) },
  ),
  parts: fc.array(tie("expression"), { minLength: 3, maxLength: 3 }),
}));
const parts = fc.array(expression, { minLength: 3, maxLength: 3 });
const coins = fc.array(fc.boolean(), { minLength: 61, maxLength: 61 });
const drawn = fc.tuple(
  fc.tuple(fc.constantFrom(...STATEMENTS), parts),
  fc.array(coins, { minLength: 8, maxLength: 8 }),
);

/** Writes a tree with the parentheses and commas that the coins say, which may change its meaning. */
function write(tree, flips: boolean[], restyled: boolean): string {
  let next = 0;
  const flip = () => flips[next++ % flips.length];
  const fill = ([pattern, parts]) => {
    const left = [...parts];
    return pattern.replace(/[$¿¶]/g, (mark) => {
      if (mark === "¿") return flip() ? "," : "";
      if (mark === "¶") return restyled ? "  # A comment\n\n" : "";
      const part = left.shift();
      if (typeof part === "string") return restyled ? `( ${part.replaceAll("'", '"')} )` : part;
      return flip() ? `(${fill(part)})` : fill(part);
    });
  };
  return `async def f():\n ${fill(tree)}\n`;
}

const DUMPER = `import ast, json, sys
def dump(source):
    try:
        return ast.dump(ast.parse(source))
    except SyntaxError:
        return None
json.dump([dump(source) for source in json.load(sys.stdin)], sys.stdout)`;

Deno.test({
  name:
    "other trees have other fingerprints; layout, comments, quotes and parentheses do not count",
  ignore: lacks("lean"),
}, async () => {
  const sources = (await fc.sample(fc.noBias(drawn), { seed, numRuns })).flatMap(([tree, all]) =>
    all.flatMap((flips) => [write(tree, flips, false), write(tree, flips, true)])
  );
  using project = new Project();
  const stdin = JSON.stringify(sources);
  const dumps = JSON.parse((await project.exec("python", ["-c", DUMPER], { stdin })).stdout);
  const parse = await loadParser();
  const hashes = sources.map((source, at) => {
    const module = dumps[at] && analyse("m.py", new TextEncoder().encode(source), parse);
    // What is not understood gives a FULL plan.
    return module?.body && wholeHash(module.body);
  });
  const first = new Map();
  const [confused, split] = [[], []];
  hashes.forEach((hash, at) => {
    if (!hash) return;
    if (!first.has(hash)) first.set(hash, at);
    const other = first.get(hash);
    if (dumps[other] !== dumps[at]) confused.push([sources[other], sources[at]]);
    const isRestyled = at % 2 === 1 && hashes[at - 1] && dumps[at - 1] === dumps[at];
    if (isRestyled && hashes[at - 1] !== hash) split.push([sources[at - 1], sources[at]]);
  });
  const shortest = (pairs) => pairs.sort((a, b) => a[0].length - b[0].length).slice(0, 12);
  assertEquals({ confused: shortest(confused), split: shortest(split) }, {
    confused: [],
    split: [],
  });
  assert(first.size > numRuns, `Only ${first.size} statements were compared`);
});
