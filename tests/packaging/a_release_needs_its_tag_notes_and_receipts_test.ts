import { assertEquals, assertStringIncludes } from "@std/assert";
import { NO_AUTHORITY } from "../../lib/document/fields.ts";
import { digest, seal } from "../../lib/document/seal.ts";
import { Project } from "../support/project.ts";
import { copySource, runTask, succeeded } from "./support.ts";

/** A copy of the source that has never had a note or a release. */
async function unreleased(): Promise<Project> {
  const project = new Project();
  await copySource(project);
  await project.exec("rm", ["-rf", "changes", "CHANGELOG.md"]);
  await project.commit();
  return project;
}

/** Takes the steps that docs/releasing.md gives, up to the tag. */
async function prepare(project: Project, version: string): Promise<void> {
  project.write({
    "deno.json": JSON.stringify({ ...project.readJson("deno.json"), version }),
    "lib/version.ts": `export const VERSION = "${version}";\n`,
    "changes/next.fix.md": `Mended in ${version}.\n`,
  });
  succeeded(await runTask(project, ["changes", "--assemble"]));
  await project.commit();
  await project.git("tag", `v${version}`);
}

async function assertRefused(project: Project, words: string, cause: string, expected = 3) {
  const { code, stderr } = await runTask(project, words.split(" "));
  assertEquals(code, expected, stderr);
  assertStringIncludes(stderr, cause);
}

Deno.test("a tag must be declared, on this commit, and in its line of releases", async () => {
  using project = await unreleased();
  await prepare(project, "2.1.0");
  await assertRefused(project, "release v2.1.1 --check", "deno.json declares 2.1.0");
  await assertRefused(project, "release v2.1.0 --check", "has had no candidate");
  await project.git("tag", "v2.1.0-rc.1", "HEAD~");
  succeeded(await runTask(project, ["release", "v2.1.0", "--check"]));
  await project.commit();
  await assertRefused(project, "release v2.1.0 --check", "not a tag on this commit");

  await prepare(project, "2.1.1");
  await assertRefused(project, "release v2.1.1 --check", "not on release/2.1");
  await project.git("branch", "release/2.1");
  succeeded(await runTask(project, ["release", "v2.1.1", "--check"]));
});

Deno.test("notes become a section of the changelog, by type, above the earlier ones", async () => {
  using project = await unreleased();
  await prepare(project, "2.1.0-rc.1");
  project.write({ "changes/z.highlight.md": "\ufeffFaster.\r\nBy far.\r\n" });
  await assertRefused(project, "changes --assemble", "already has 2.1.0-rc.1");
  await prepare(project, "2.1.0");
  assertEquals(
    project.read("CHANGELOG.md"),
    "# Changelog\n\n## 2.1.0\n\n### Highlights\n\n- Faster.\n  By far.\n\n### Fixes\n\n" +
      "- Mended in 2.1.0.\n\n## 2.1.0-rc.1\n\n### Fixes\n\n- Mended in 2.1.0-rc.1.\n",
  );
  assertEquals([...Deno.readDirSync(project.path("changes"))], []);
});

Deno.test("a change to the product needs a well-formed note, or says that it needs none", async () => {
  using project = await unreleased();
  await project.git("tag", "base");
  project.write({ "lib/a.ts": "" });
  await project.commit("Tidy\n\nBehaviour: unchanged");
  succeeded(await runTask(project, ["changes", "--since", "base"]));
  project.write({ "lib/b.ts": "" });
  await project.commit();
  await assertRefused(project, "changes --since base", "no note");
  project.write({ "changes/b.fix.md": " \n" });
  await assertRefused(project, "changes", "it is empty", 2);
  project.write({ "changes/b.fix.md": "Mended.\n" });
  await project.commit();
  succeeded(await runTask(project, ["changes", "--since", "base"]));
  project.write({ "changes/c.feature.md": "New.\n" });
  await assertRefused(project, "changes", "no known type", 2);
});

Deno.test("only a distributable build of the tagged commit is gathered", async () => {
  using project = await unreleased();
  await prepare(project, "2.1.0-rc.1");
  const release = "release v2.1.0-rc.1";
  const [commit, sha256] = [await project.git("rev-parse", "HEAD"), await digest("built")];
  const writeReceipt = async (fields: object) => {
    const receipt = {
      schema: "TEVPROBER_EXTRACTION_RECEIPT_V1",
      version: "2.1.0-rc.1",
      source_commit: commit,
      source_tree: commit,
      source_manifest_hash: sha256,
      target: "aarch64-apple-darwin",
      toolchain: { bundler: "2.9.0", runtime: "2.9.0" },
      distributable: true,
      artifact: { name: "tevprober", sha256, size: 5 },
      build_sha256: [sha256, sha256],
      libraries: [],
      permissions: [],
      outside_checkout: {
        status: "PASS",
        network_isolated: false,
        absent_programs: [],
        vectors_hash: sha256,
        vectors_passed: 1,
        steps: [],
        python: "3.13.0",
        pytest: "9.0.0",
      },
      ...NO_AUTHORITY,
      ...fields,
    };
    project.write({ "dist/mac/receipt.json": JSON.stringify(await seal(receipt, "receipt_hash")) });
  };
  await assertRefused(project, release, "no receipt");
  const beside = ["LICENSE", "NOTICE", "THIRD_PARTY_LICENSES", "source-manifest.json", "tevprober"];
  project.write(Object.fromEntries(beside.map((name) => [`dist/mac/${name}`, "other"])));
  await writeReceipt({ source_commit: "0".repeat(40) });
  await assertRefused(project, release, "another commit");
  await writeReceipt({ distributable: false, toolchain: { bundler: "2.9.0", runtime: "1.41.0" } });
  await assertRefused(project, release, "Deno 1.41.0");
  await writeReceipt({});
  await assertRefused(project, release, "not the executable in the receipt", 5);
  project.write({ "dist/mac/tevprober": "built", "dist/tevprober-2.1.0rc1-py3-none-any.whl": "" });
  succeeded(await runTask(project, release.split(" ")));
  assertEquals(project.read("dist/release/tevprober-aarch64-apple-darwin"), "built");
  assertEquals(project.read("dist/release-notes.md"), "### Fixes\n\n- Mended in 2.1.0-rc.1.\n");
  succeeded(
    await project.exec("shasum", ["-a", "256", "--check", "SHA256SUMS"], { cwd: "dist/release" }),
  );
});
