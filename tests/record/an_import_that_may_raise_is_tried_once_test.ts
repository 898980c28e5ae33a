import { assertEquals } from "@std/assert";
import { recorded, runChanged } from "../support/cases.ts";

const testFile = (name, imports) =>
  `open("../collected.log", "a").write("${name} ")\n${imports}\ndef test_${name}(): pass\n`;

Deno.test("files are collected for an import that may raise only until it has loaded", async (t) => {
  using project = await recorded({
    "pytest.ini": "[pytest]\npythonpath = .\n",
    ".gitignore": "__pycache__/\n.pytest_cache/\n",
    "rates.py": "RATE = 1\nOTHER = 2\n",
    "tax.py": "from rates import OTHER\n",
    ...Object.fromEntries(
      Object.entries({ a: "import rates", b: "import rates", c: "import tax", d: "import tax" })
        .map((
          [name, imports],
        ) => [`test_${name}.py`, testFile(name, imports)]),
    ),
  });
  const after = async (source) => {
    project.write({ "rates.py": source, "../collected.log": "" });
    const { code, report } = await runChanged(project);
    const broken = report.tests.filter(({ outcome }) => outcome === "error").map(({ test_id }) =>
      test_id.split("::")[1]
    );
    return [code, project.read("../collected.log").trim(), broken.join(" ")];
  };
  await t.step("one file shows that it loads", async () => {
    assertEquals(await after("RATE = 1\nOTHER = 2\nNEW = int('3')\n"), [0, "a", ""]);
  });
  await t.step("every file that needs it fails if it raises", async () => {
    const all = "test_a test_b test_c test_d";
    assertEquals(await after("RATE = 1\nOTHER = 2\nNEW = int('x')\n"), [1, "a b c d", all]);
  });
  await t.step("a name that is gone fails the files that import it through another", async () => {
    assertEquals(await after("RATE = 1\n"), [1, "a c d", "test_c test_d"]);
  });
});
