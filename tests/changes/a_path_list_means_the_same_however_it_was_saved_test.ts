import { assert, assertEquals, assertStringIncludes, assertThrows } from "@std/assert";
import * as fc from "fast-check";
import { changedPaths, changeSetOf, normalizePath } from "../../lib/changes/change_set.ts";
import { parsePathList } from "../../lib/changes/path_list.ts";
import { ProberError } from "../../lib/document/error.ts";
import { inShell } from "../support/project.ts";
import { committedShop, plan, refused, shop } from "./support.ts";

const FROM_STDIN = ["--changed-paths-from", "-"];

Deno.test("an untidy list gives the same plan as a clean one", async () => {
  using project = shop();
  Deno.symlinkSync(project.root, project.path("../link"));
  const clean = await plan(project, FROM_STDIN, { stdin: "billing/util.py\nshop/gone.py\n" });
  assertEquals(clean.test_ids, ["tests/test_billing.py", "tests/test_shop.py"]);
  for (
    const stdin of [
      "\ufeffshop/gone.py\r\n\r\n./billing/util.py\r\n",
      "  billing//util.py \rshop\\gone.py\t\n \nbilling/x/../util.py",
      "billing/util.py\0shop/gone.py\0\n",
      `${project.path("billing/util.py")}\n${project.path("../link/shop/gone.py")}\n`,
    ]
  ) assertEquals(await plan(project, FROM_STDIN, { stdin, cwd: "shop" }), clean, stdin);
});

Deno.test("names with an accent, a quote or a newline match, and print escaped", async () => {
  using project = await committedShop();
  const names = ["shop/ \\.py ", 'shop/a"b.py', "shop/a\nb.py", "shop/café.py"].sort();
  project.write(Object.fromEntries(names.map((name) => [name, "x"])));
  await project.git("add", "-A");
  for (
    const script of [
      "tevprober plan --since HEAD",
      "git diff --name-only HEAD | tevprober plan --changed-paths-from -",
      "git diff --name-only -z HEAD | tevprober plan --changed-paths-from -",
    ]
  ) {
    const { mode, changed_paths } = JSON.parse((await inShell(project, script)).stdout);
    assertEquals([mode, changed_paths], ["CAUSAL", names], script);
  }
  const { stderr } = await project.cli(["plan", "--changed-path", "x\ny\x1b[2J"]);
  assertStringIncludes(stderr, String.raw`"x\ny\u001b[2J"`);
});

Deno.test("a declared folder stands for everything under it, with or without its slash", async () => {
  using project = shop();
  const { changed_paths } = await plan(project, FROM_STDIN, { stdin: "shop\nbilling/gone/\n" });
  assertEquals(changed_paths, ["billing/gone/", "shop/"]);
});

Deno.test("a declared path that leaves the root gives HOLD", async () => {
  using project = shop();
  for (const path of ["shop/../../x.py", `${project.root}-other/x.py`, "C:\\x.py"]) {
    assertEquals((await plan(project, ["--changed-path", path])).mode, "HOLD", path);
  }
});

Deno.test("a list that is not a list of paths is refused with the cause", async () => {
  using project = shop();
  await refused(project, FROM_STDIN, ["not UTF-8"], { stdin: new Uint8Array([255, 254, 97, 0]) });
  await refused(project, ["--changed-paths-from", "none.txt"], ["the path list", '"none.txt"']);
  for (
    const [line, cause] of [
      ["M\tshop/cart.py", "holds more than a path"],
      [" M shop/cart.py", "holds more than a path"],
      ["?? shop/cart.py", "holds more than a path"],
      ['"shop/cart.py', "is not quoted as git quotes"],
      ["x".repeat(5000), "is longer than 4096"],
    ]
  ) assertThrows(() => parsePathList(`a\n${line}\n`, "L"), ProberError, `Line 2 of L ${cause}`);
});

Deno.test("a normalised path has no needless segment and names the same place", () => {
  const segments = fc.array(fc.constantFrom("a", "b.", ".c", ".", "..", ""), { maxLength: 8 });
  const place = (path: string) =>
    new URL(`${path}/`.replace(/\/+/g, "/"), `file://${"/up".repeat(9)}/root/`).pathname;
  fc.assert(
    fc.property(segments, (parts) => {
      const path = ["a", ...parts].join("/");
      const normal = normalizePath(path);
      assertEquals(place(normal), place(path));
      assert(normal === "." || !/(^|\/)\.?(\/|$)|[^./]\/\.\./.test(normal), normal);
      const listed = changedPaths(changeSetOf([path]));
      assertEquals(changedPaths(changeSetOf(listed)), listed);
    }),
    { seed: 2, numRuns: 500 },
  );
});
