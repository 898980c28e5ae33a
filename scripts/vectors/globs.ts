import type { Vector } from "../../lib/conformance/vector.ts";
import { planning, policy, refusing, rule } from "./documents.ts";

/** A glob, paths that it matches, and paths that it does not. */
const ACCEPTED: readonly (readonly [string, string[], string[]])[] = [
  ["*.py", ["a.py", ".a.py", ".py"], ["src/a.py", "a.pyc", "a.PY", "axpy"]],
  ["**/*.cfg", ["a.cfg", "x/a.cfg", ".x/y/.a.cfg"], ["a.cfg.bak", "x/cfg"]],
  ["src/**", ["src/a.py", "src/x/y/.a"], ["lib/src/a.py", "src2/a.py", "Src/a.py"]],
  ["src/", ["src/a.py", "src/x/a.py"], ["src.py"]],
  ["src", ["src"], ["src/a.py", "x/src"]],
  ["a/**/z.py", ["a/z.py", "a/b/c/z.py"], ["az.py", "a/bz.py"]],
  ["a/*/z.py", ["a/b/z.py"], ["a/z.py", "a/b/c/z.py"]],
  ["v?.py", ["v1.py", "vé.py", "v\u{1d54f}.py"], ["v.py", "v12.py", "v/.py"]],
  ["v[0-9].py", ["v0.py", "v9.py"], ["va.py", "v-.py"]],
  ["v[!0].py", ["v1.py"], ["v0.py", "v/.py"]],
  ["{src,lib}/*.{py,pyi}", ["src/a.py", "lib/a.pyi"], ["bin/a.py", "src/a.pyx"]],
  ["{a,b{1,2}}.py", ["a.py", "b2.py"], ["b.py", "a1.py"]],
  ["[*].txt", ["*.txt"], ["a.txt"]],
  ["**/*a*a*a*a*a*a*a*a*b", [`${"a".repeat(200)}b`], ["a".repeat(200)]],
];

const REFUSED = ["!src/**", "**.py", "@(a|b).py", "/src/**", "src\\a.py", "{a,b", "v[0-9.py"];

/** The paths that a rule does not cover show in a FULL plan's reasons, and no others do. */
function matching(name: string, only: object, matches: string[], misses: string[]): Vector {
  const reasons = misses.map((path) => `uncovered_path:${path}`).sort();
  const stdout = { mode: "FULL", changed_paths: [...matches, ...misses].sort(), reasons };
  return planning(name, policy({ rules: [only] }), [...matches, ...misses], { stdout });
}

/** Which paths a glob matches, and which globs are errors. */
export function globs(): Vector[] {
  const only = (glob: string, exclude?: string[]) => rule("only", [glob], ["tests"], exclude);
  return [
    ...ACCEPTED.map(([glob, ...paths]) =>
      matching(`${glob} matches what it should`, only(glob), ...paths)
    ),
    matching("exclude wins over include", only("src/", ["**/*.md"]), ["src/a.py"], ["src/a.md"]),
    ...REFUSED.map((glob) => refusing(`${glob} is refused`, policy({ rules: [only(glob)] }))),
  ];
}
