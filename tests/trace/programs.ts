import { fingerprint } from "../../lib/trace/hash.ts";

/** Picks one of some options. The same key always gives the same one, until an edit turns it. */
type Choose = <T>(key: string, options: readonly T[]) => T;

/** What a kind of definition is written with. `e` and `n` give an expression and a number. */
interface Tools {
  name: string;
  pick: Choose;
  e(key: string): string;
  n(key: string): number;
  maybe(key: string, text: string): string;
  /** An earlier definition of a kind, as this module spells it. */
  earlier(key: string, kind: string): string | undefined;
}

/** Each kind of definition: its source, and the integer expressions that use it. */
const KINDS: Record<string, { source(tools: Tools): string; uses: string[] }> = {
  constant: { source: ({ name, e }) => `${name} = ${e("a")} + ${e("b")}`, uses: ["@"] },
  flag: {
    source: ({ name, e }) =>
      `if ${e("if")} % 2:\n    ${name} = ${e("a")}\nelse:\n    ${name} = ${e("b")}`,
    uses: ["@"],
  },
  table: {
    source: ({ name, e, maybe }) =>
      `${name} = {"a": ${e("a")}${maybe("has", `, "b": ${e("b")}`)}}` +
      maybe("more", `\n${name}["c"] = ${e("c")}`),
    uses: ['@["a"]', '@.get("b", 0)', "len(@)", "sum(@.values())"],
  },
  list: {
    source: ({ name, e, n, maybe }) =>
      `${name} = []\nfor i in range(${n("n")}):\n    ${name}.append(i + ${e("a")})` +
      maybe("more", `\n${name}.append(${e("b")})`),
    uses: ["sum(@)", "len(@)", "@[-1]"],
  },
  function: {
    source: ({ name, e, n, maybe, pick }) =>
      `def ${name}(x, ${maybe("star", "*, ")}y=${e("y")}):
    if x > ${n("limit")}:${maybe("step", `\n        x += ${e("step")}`)}
        return x + ${e("a")}${maybe("elif", `\n    elif x == 1:\n        y += ${e("c")}`)}
    for i in range(x):
        y += ${e("b")}${pick("leave", ["", "\n        break", "\n    y += 1"])}
    return y`,
    uses: ["@(0)", "@(1)", "@(9)", "@(2, y=1)"],
  },
  cached: {
    source: ({ name, e, maybe }) =>
      `${maybe("on", "@functools.cache\n")}def ${name}(x):
    return ${e("a")} if x else ${e("b")}`,
    uses: ["@(0)", "@(1)"],
  },
  memo: {
    source: ({ name, e }) =>
      `${name}_seen = {}
def ${name}(x):
    if x not in ${name}_seen:
        ${name}_seen[x] = x + ${e("a")}
    return ${name}_seen[x]`,
    uses: ["@(0)", "@(1)"],
  },
  lazy: {
    source: ({ name, e }) =>
      `${name}_value = None
def ${name}():
    global ${name}_value
    if ${name}_value is None:
        ${name}_value = ${e("a")}
    return ${name}_value`,
    uses: ["@()"],
  },
  generator: {
    source: ({ name, e, maybe }) =>
      `def ${name}():\n    yield ${e("a")}\n    yield ${e("b")}${maybe("c", "\n    yield 1")}`,
    uses: ["next(@())", "sum(@())"],
  },
  decorator: {
    source: ({ name, e }) =>
      `def ${name}(function):
    extra = ${e("a")}
    @functools.wraps(function)
    def wrapper(*given):
        return function(*given) + extra + ${e("b")}
    return wrapper`,
    uses: ["@(abs)(1)"],
  },
  decorated: {
    source: ({ name, e, maybe, earlier }) =>
      maybe("on", `@${earlier("by", "decorator") ?? "functools.cache"}\n`) +
      `def ${name}(x):\n    return x + ${e("a")}`,
    uses: ["@(1)"],
  },
  registry: {
    source: ({ name, e, pick, maybe }) =>
      `${name} = {}
def ${name}_add(key):
    def add(function):
        ${name}[key] = function
        return function
    return add
@${name}_add("a")
def ${name}_first():
    return ${e("a")}
${maybe("on", `@${name}_add("${pick("key", ["a", "b"])}")\n`)}def ${name}_second():
    return ${e("b")}`,
    uses: ['@["a"]()', "len(@)", '@.get("b", int)()'],
  },
  class: {
    source({ name, e, maybe, pick, earlier }) {
      const base = earlier("base", "class");
      const own = (key: string, text: string) => base ? maybe(key, text) : text;
      const cache = pick("cache", ["property", "functools.cached_property"]);
      return `class ${name}${base ? `(${base})` : ""}:\n    kind = "${name}"` +
        own("has size", `\n    size = ${e("size")}`) +
        own("has init", `\n    def __init__(self):\n        self.v = ${e("v")}`) +
        own("has get", `\n    def get(self, k=${e("k")}):\n        return self.size + k`) +
        own("has p", `\n    @${cache}\n    def p(self):\n        return self.get() + ${e("p")}`) +
        own("has make", `\n    @classmethod\n    def make(cls):\n        return cls().v + 1`) +
        maybe("has bool", `\n    def __bool__(self):\n        return self.v % 2 == 0`) +
        maybe("has extra", `\n    def extra(self):\n        return ${e("extra")}`);
    },
    uses: ["@.size", "@().get()", "@().p", "@.make()", "bool(@())", 'getattr(@(), "extra", int)()'],
  },
  instance: {
    source: ({ name, e, earlier, maybe }) =>
      `${name} = ${earlier("of", "class") ?? "types.SimpleNamespace"}(${
        earlier("of", "class") ? "" : "v=1, p=2, get=int"
      })` + maybe("set", `\n${name}.v = ${e("v")}`),
    uses: ["@.v", "@.p", "@.get()"],
  },
  record: {
    source: ({ name, e, maybe, pick }) =>
      `@dataclasses.dataclass\nclass ${name}:${maybe("first", "\n    z: int = 0")}
    a${pick("hint", [": int", ": typing.ClassVar[int]", ""])} = ${e("a")}
    b: int = dataclasses.field(default_factory=lambda: ${e("b")})` +
      maybe("post", "\n    def __post_init__(self):\n        self.b += 1"),
    uses: ["@(5).a", "@().b", "len(dataclasses.fields(@))"],
  },
  enum: {
    source: ({ name, e, maybe }) =>
      `class ${name}(enum.IntEnum):\n    A = ${e("a")} + 0${maybe("more", "\n    C = enum.auto()")}
    B = enum.auto()`,
    uses: ["@.B.value", "len(@)", "int(max(@))"],
  },
};

const HEADER = "import dataclasses, enum, functools, types, typing\n";
const [MODULES, PER_MODULE, TEST_FILES, PER_FILE] = [3, 5, 2, 10];
/** Classes come oftener, so that they have others to inherit from. */
const DRAWN = [...Object.keys(KINDS), "class", "class", "class", "instance", "constant"];

/**
 * Writes the program of a seed. Each `assert` holds the place of its expected value with `?`.
 * Naming one of its `keys` as `turned` gives the same program with that one choice made otherwise.
 */
export function programOf(seed: number, turned = "") {
  const keys = new Set<string>();
  const fixed: Choose = (key, options) =>
    options[((fingerprint(key, `${seed}`, key) >>> 8) + Number(key === turned)) % options.length];
  const choose: Choose = (key, options) => (keys.add(key), fixed(key, options));
  const all = Array.from({ length: MODULES * PER_MODULE }, (_, at) => ({
    name: `d${at}`,
    kind: fixed(`kind ${at}`, DRAWN),
    module: `m${Math.floor(at / PER_MODULE)}`,
  }));
  const imports = new Map<string, Set<string>>();
  const spell = (file: string, { name, module }: typeof all[number]) => {
    if (file === module) return name;
    const [line, spelling] = fixed(`import ${file} ${name}`, [
      [`from shop.${module} import ${name}`, name],
      [`from shop.${module} import ${name} as my_${name}`, `my_${name}`],
      [`from shop.${module} import *`, name],
      [`from shop import ${module}`, `${module}.${name}`],
      [`import shop.${module}`, `shop.${module}.${name}`],
    ]);
    imports.set(file, (imports.get(file) ?? new Set()).add(`${line}\n`));
    return spelling;
  };
  const use = (file: string, key: string, known: typeof all, pick: Choose) => {
    const used = pick(`${key} of`, [...known, undefined, undefined]);
    if (!used) return `${pick(`${key} number`, [1, 2, 3, 4])}`;
    return pick(`${key} use`, KINDS[used.kind].uses).replace("@", spell(file, used));
  };
  const text = (file: string, parts: string[]) =>
    `${HEADER}${[...imports.get(file) ?? []].sort().join("")}${parts.join("\n")}\n`;
  const sources = all.map(({ name, kind, module }, at) => {
    const pick: Choose = (key, options) => choose(`${name} ${key}`, options);
    const known = all.slice(0, at);
    return KINDS[kind].source({
      name,
      pick,
      // Half are plain numbers, or every definition would come to depend on every other.
      e: (key) => use(module, key, fixed(`${name} ${key} plain`, [[], known]), pick),
      n: (key) => pick(key, [1, 2, 3]),
      maybe: (key, text) => pick(key, ["", text]),
      earlier(key, wanted) {
        const found = known.filter((each) => each.kind === wanted);
        return found.length > 0 ? spell(module, pick(key, found)) : undefined;
      },
    });
  });
  const files: Record<string, string> = { "shop/__init__.py": "" };
  for (const { module } of all) {
    files[`shop/${module}.py`] = text(module, sources.filter((_, at) => all[at].module === module));
  }
  const fixtures = ["f0", "f1"].map((name) =>
    `@pytest.fixture(scope="${choose(`${name} scope`, ["function", "module", "session"])}")\n` +
    `def ${name}():\n    return ${use("conftest", name, all, choose)}`
  );
  files["tests/conftest.py"] = text("conftest", ["import pytest", ...fixtures]);
  for (let file = 0; file < TEST_FILES; file++) {
    const tests = Array.from({ length: PER_FILE }, (_, at) => {
      const fixture = fixed(`test ${file} ${at} fixture`, ["", "", "", "", "f0", "f1"]);
      const value = fixture || use(`t${file}`, `test ${file} ${at}`, all, fixed);
      return `def test_${at}(${fixture}): assert ${value} == ?`;
    });
    files[`tests/test_${file}.py`] = text(`t${file}`, tests);
  }
  return { files, keys: [...keys] };
}
