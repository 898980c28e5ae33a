import { assertEquals, assertRejects } from "@std/assert";
import { ProberError } from "../../lib/document/error.ts";
import { readText } from "../../lib/io/read.ts";
import { callLibrary, Project } from "../support/project.ts";

Deno.test("a file is read up to its limit, without its byte order mark", async () => {
  using project = new Project({ fits: "\ufeffé", over: "123456", empty: "" });
  const read = (path: string) => readText(project.path(path), { what: "the list", maxBytes: 5 });
  assertEquals([await read("fits"), await read("empty")], ["é", ""]);
  await assertRejects(() => read("over"), ProberError, "over the limit of 5 bytes");
});

Deno.test("standard input is read whole, up to the same limit", async () => {
  using project = new Project();
  const read = async (size: number) => {
    const body = 'return (await lib.readText("-", { what: "it", maxBytes: 200000 })).length';
    const options = { stdin: "x".repeat(size) };
    return JSON.parse((await callLibrary(project, ["lib/io/read.ts"], body, options)).stdout);
  };
  assertEquals(await read(200000), 200000);
  assertEquals((await read(200001)).error, "input");
});

Deno.test("a missing file and a folder each get their own remedy", async () => {
  using project = new Project();
  const options = { what: "the policy", maxBytes: 1e6, hint: "Write one" };
  for (const [path, hint] of [["none", "Write one"], [".", "Name a file, not a folder"]]) {
    const read = () => readText(project.path(path), options);
    assertEquals((await assertRejects(read, ProberError, "Cannot read the policy")).hint, hint);
  }
});
