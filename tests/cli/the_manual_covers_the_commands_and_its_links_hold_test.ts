import { assert, assertEquals } from "@std/assert";
import { dirname } from "@std/path/dirname";
import { join } from "@std/path/join";
import { COMMANDS } from "../../lib/cli/table.ts";
import { statOrNull } from "../../lib/io/read.ts";
import { REPOSITORY } from "../support/project.ts";

function pagesIn(folder: string): string[] {
  return [...Deno.readDirSync(join(REPOSITORY, folder))].map(({ name }) => join(folder, name))
    .filter((path) => path.endsWith(".md"));
}

function proseOf(page: string): string {
  return Deno.readTextFileSync(join(REPOSITORY, page)).replace(/^```[^]*?^```/gm, "");
}

/** Each link within the repository, as a path from its top and an anchor. */
function linksOf(page: string): string[][] {
  return [...proseOf(page).replace(/`.*?`/g, "").matchAll(/]\(([^):#]*)(?:#(.*?))?\)/g)]
    .map(([, path, anchor]) => [path ? join(dirname(page), path) : page, anchor]);
}

function anchorsOf(page: string): string[] {
  return [...proseOf(page).matchAll(/^#+ (.*)/gm)]
    .map(([, title]) => title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

Deno.test("every link leads to a file, and to a heading that it has", () => {
  for (const page of [...pagesIn("."), ...pagesIn("docs")]) {
    for (const [path, anchor] of linksOf(page)) {
      assert(statOrNull(join(REPOSITORY, path)), `${page} links to ${path}`);
      if (anchor) assert(anchorsOf(path).includes(anchor), `${page} links to ${path}#${anchor}`);
    }
  }
});

Deno.test("the README links to every page", () => {
  const linked = linksOf("README.md").map(([path]) => path);
  assertEquals(pagesIn("docs").filter((page) => !linked.includes(page)), []);
});

Deno.test("the table of commands has a row for each command", () => {
  const [table] = proseOf("docs/commands.md").split("\n## ");
  const rows = [...table.matchAll(/^\| `(\w+)`/gm)].map(([, name]) => name);
  assertEquals(rows, [...COMMANDS.keys()]);
});
