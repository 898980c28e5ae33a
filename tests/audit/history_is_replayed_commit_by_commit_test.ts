import { assertEquals, assertStringIncludes } from "@std/assert";
import { audit, shop, TOTAL } from "./support.ts";

Deno.test("each commit answers for the failures that it brings, and none is dropped silently", async () => {
  using project = await shop();
  const edits = [
    ["Raise the tax", "shop/tax.py", "20", "25"],
    ["Rename a parameter", "shop/tax.py", "(net):\n    return net", "(sum):\n    return sum"],
    ["Break the settings", "pytest.ini", "[pytest]", "[pytest]\naddopts = --unknown"],
    ["Mend the settings", "pytest.ini", "addopts = --unknown", ""],
  ] as const;
  for (const [subject, path, find, replace] of edits) {
    project.edit(path, find, replace);
    await project.commit(subject);
  }
  await project.commit("Change nothing");
  project.write({ "notes.txt": "not committed" });
  const head = await project.git("rev-parse", "HEAD");
  const { changes, skipped_commits, widest_files, stderr } = await audit(project, 1, [
    "--commits",
    "9",
  ]);
  assertEquals(
    changes.map((
      each,
    ) => [each.commit.subject, each.mode, each.failed_count, each.missed_test_ids]),
    [
      ["Raise the tax", "CAUSAL", 2, [TOTAL]],
      ["Rename a parameter", "CAUSAL", 0, []],
      ["Break the settings", "FULL", 1, []],
    ],
  );
  assertEquals(skipped_commits.map(({ commit }) => commit.subject), [
    "Mend the settings",
    "Change nothing",
  ]);
  assertEquals(widest_files.map(({ path }) => path), ["pytest.ini", "shop/tax.py"]);
  assertStringIncludes(stderr, "only 5 commits");
  assertEquals(await project.git("rev-parse", "HEAD"), head);
  assertEquals(await project.git("status", "--porcelain"), "?? notes.txt");
});

Deno.test("a history of one commit is refused with the remedy", async () => {
  using project = await shop();
  assertStringIncludes(
    (await audit(project, 3, ["--commits", "5"])).stderr,
    "git fetch --unshallow",
  );
});
