import { assert, assertEquals } from "@std/assert";
import { join } from "@std/path/join";
import { walkFiles } from "../../lib/changes/walk.ts";
import { Project, REPOSITORY } from "../support/project.ts";

const LIB = new URL("../../lib/", import.meta.url).href;

/** The row of each folder in the architecture's table of stages. */
function rowsOfStages(): Map<string, number> {
  const page = Deno.readTextFileSync(join(REPOSITORY, "docs/architecture.md"));
  const section = page.split(/^## /m).find((each) => each.startsWith("Stages"));
  const cells = [...section.matchAll(/^\| (`.*?)\|/gm)].map(([, cell]) => cell);
  return new Map(
    cells.flatMap((cell, row) => [...cell.matchAll(/`(\w+)`/g)].map(([, name]) => [name, row])),
  );
}

/** What each file of lib/ imports from lib/, types included, as Deno resolves it. */
async function importGraph(entries: string[]) {
  using project = new Project({
    "all.ts": entries.map((path) => `import ${JSON.stringify(LIB + path)};`).join("\n"),
  });
  const args = ["info", "--json", "--config", join(REPOSITORY, "deno.json"), "all.ts"];
  const { stdout } = await project.exec(Deno.execPath(), args);
  const inLib = (url: string) => url?.startsWith(LIB) ? [url.slice(LIB.length)] : [];
  return new Map(
    JSON.parse(stdout).modules.flatMap(({ specifier, dependencies = [] }) =>
      inLib(specifier).map((path) => [
        path,
        dependencies.flatMap(({ code, type, isDynamic }) =>
          inLib((code ?? type).specifier).map((to) => ({ to, isDynamic }))
        ),
      ])
    ),
  );
}

Deno.test("the imports of lib/", async (t) => {
  const files = [...walkFiles(join(REPOSITORY, "lib"))].filter((path) => path.endsWith(".ts"));
  const graph = await importGraph(files);
  const rows = rowsOfStages();
  const folderOf = (path: string) => path.includes("/") ? path.split("/")[0] : undefined;
  assertEquals(files.filter((path) => !graph.has(path)), []);
  assert(graph.get("plan/plan.ts").some(({ to }) => folderOf(to) === "document"));

  await t.step("come from folders that the architecture lists, and it lists no other", () => {
    assertEquals(new Set(files.map(folderOf).filter(Boolean)), new Set(rows.keys()));
  });

  await t.step("lead only to folders higher in its table", () => {
    const rank = (path: string) => rows.get(folderOf(path)) ?? -1;
    const against = [...graph].flatMap(([from, imports]) =>
      imports.filter(({ to }) => folderOf(to) !== folderOf(from) && rank(to) >= rank(from))
        .map(({ to }) => `${from} imports ${to}`)
    );
    assertEquals(against, []);
  });

  // The table of commands loads `completions` on demand, which describes that table.
  await t.step("form no cycle, unless through one that is loaded on demand", () => {
    const cleared = new Set();
    const visit = (path: string, trail: string[]) => {
      assert(!trail.includes(path), [...trail, path].join(" imports "));
      if (cleared.has(path)) return;
      for (const { to, isDynamic } of graph.get(path)) if (!isDynamic) visit(to, [...trail, path]);
      cleared.add(path);
    };
    for (const path of files) visit(path, []);
  });
});
