import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { VECTORS } from "../../lib/conformance/published.ts";
import { seal } from "../../lib/document/seal.ts";
import { statOrNull } from "../../lib/io/read.ts";
import { withoutNetwork } from "../../scripts/packaging/outside.ts";
import { lacks, Project } from "../support/project.ts";
import { copySource, runTask, SHOP, succeeded } from "./support.ts";

const ignore = lacks("compiler", "deno");

async function assertRefused(
  project: Project,
  words: string[],
  code: number,
  cause: string,
  env = {},
) {
  const result = await runTask(project, words, env);
  assertEquals(result.code, code, result.stderr);
  assertStringIncludes(result.stderr, cause);
  assertEquals(statOrNull(project.path("dist")), null);
}

Deno.test(
  { name: "a receipt names the commit, and verifies its executable alone", ignore },
  async (t) => {
    using project = new Project();
    await copySource(project);
    succeeded(await runTask(project, ["receipt", "--offline"]));
    const receipt = project.readJson("dist/receipt.json");
    const manifest = project.readJson("dist/source-manifest.json");
    const verify = (...args: string[]) =>
      project.exec(project.path("dist/tevprober"), ["verify", ...args], { cwd: "dist" });

    await t.step("it says what was built, from what, and how it was tried", async () => {
      const ids = await project.git("rev-parse", "HEAD", "HEAD^{tree}");
      assertEquals([receipt.source_commit, receipt.source_tree], ids.split("\n"));
      assertEquals([receipt.toolchain.runtime, receipt.distributable], ["1.41.0", false]);
      assertEquals(receipt.permissions, ["read", "write", "env", "run"]);
      assertEquals(Deno.statSync(project.path("dist/tevprober")).mode & 0o777, 0o755);
      const libraries = receipt.libraries.map(({ name }) => name);
      assert(
        ["tree-sitter-python", "web-tree-sitter", "valibot"].every((name) =>
          libraries.includes(name)
        ),
      );
      assert(!libraries.includes("fast-check"));
      const { vectors_passed, network_isolated } = receipt.outside_checkout;
      assertEquals([vectors_passed, network_isolated], [
        VECTORS.length,
        (await withoutNetwork()).length > 0,
      ]);
      succeeded(
        await project.exec("shasum", ["-a", "256", "--check", "SHA256SUMS"], { cwd: "dist" }),
      );
    });

    await t.step("its old runtime has all that the other commands need", async () => {
      const edits = [{ path: "tax.py", find: "// 5", replace: "// 50" }];
      const guard = {
        schema: "TEVPROBER_MUTATION_PLAN_V1",
        test_id: "tests/test_tax.py::test_tax",
        edits,
      };
      using shop = new Project({ ...SHOP, ".tevprober/guards/tax.json": JSON.stringify(guard) });
      shop.writePolicy();
      await shop.commit();
      for (
        const words of [
          "mutate",
          "test --changed-path tax.py --jobs 2",
          "plan --changed-path tax.py --output probe-plan.json",
          "shard --plan probe-plan.json --allow-full --shards 2 --output probe-shards.json",
        ]
      ) succeeded(await shop.exec(project.path("dist/tevprober"), words.split(" ")));
    });

    await t.step("the source manifest holds no commit, tree or executable's hash", async () => {
      for (const id of [receipt.source_commit, receipt.source_tree, receipt.artifact.sha256]) {
        assert(!JSON.stringify(manifest).includes(id));
      }
      const { manifest_hash: _, ...content } = manifest;
      const claiming = await seal(
        { ...content, source_commit: receipt.source_commit },
        "manifest_hash",
      );
      const other = await seal({ ...content, files: [] }, "manifest_hash");
      project.write({
        "dist/claiming.json": JSON.stringify(claiming),
        "dist/other.json": JSON.stringify(other),
      });
      assertEquals((await verify("claiming.json")).code, 2);
      assertEquals((await verify("receipt.json", "other.json")).code, 5);
    });

    await t.step("verify accepts the executable, and no other bytes", async () => {
      const intact = await verify(
        "receipt.json",
        "source-manifest.json",
        "--artifact",
        "tevprober",
      );
      assertEquals(intact.code, 0, intact.stderr);
      assertStringIncludes(intact.stderr, "NOT FOR DISTRIBUTION");
      const bytes = Deno.readFileSync(project.path("dist/tevprober"));
      bytes[bytes.length >> 1] ^= 1;
      project.write({ "dist/damaged": bytes });
      assertEquals((await verify("receipt.json", "--artifact", "damaged")).code, 5);
      assertEquals((await verify("source-manifest.json", "--artifact", "tevprober")).code, 2);
    });

    await t.step(
      "verify refuses a receipt that was edited, or that contradicts itself",
      async () => {
        const { receipt_hash: _, ...content } = receipt;
        const resealed = (fields: object) => seal({ ...content, ...fields }, "receipt_hash");
        for (
          const [document, code] of [
            [{ ...receipt, distributable: true }, 5],
            [await resealed({ distributable: true }), 2],
            [await resealed({ build_sha256: [receipt.artifact.sha256, "0".repeat(64)] }), 2],
          ]
        ) {
          project.write({ "dist/edited.json": JSON.stringify(document) });
          assertEquals((await verify("edited.json")).code, code);
        }
      },
    );
  },
);

Deno.test({ name: "no receipt is written for a tree or a build at fault", ignore }, async (t) => {
  using project = new Project();
  await copySource(project);
  const entry = "scripts/packaging/entry.ts";
  const original = project.read(entry);
  const refused = (code: number, cause: string) =>
    assertRefused(project, ["receipt", "--offline"], code, cause);

  await t.step("an untracked or an edited file", async () => {
    project.write({ "lib/new.ts": "" });
    await refused(3, "lib/new.ts");
    await project.commit();
    project.write({ [entry]: `${original}\n` });
    await refused(3, entry);
  });

  await t.step("a build that does not conform", async () => {
    project.edit("lib/plan/decide.ts", "> policy.max_changed_paths", ">= policy.max_changed_paths");
    await project.commit();
    await refused(2, "does not conform");
  });

  await t.step("two builds that differ", async () => {
    const leak =
      'Deno.writeTextFileSync(join(scratch, "entry.js"), `// ${scratch}`, { append: true });';
    project.edit("scripts/build.ts", "await compile(", `${leak}\nawait compile(`);
    await project.commit();
    await refused(5, "differ");
  });
});

// DENORT_BIN stands in for the runtime that current Deno would download.
Deno.test({
  name:
    "current Deno compiles the same bytes twice, and a build that is another program is refused",
  ignore: Deno.build.os !== "linux",
}, async () => {
  using project = new Project();
  await copySource(project);
  const env = { DENORT_BIN: "/bin/true" };
  await assertRefused(project, ["build"], 2, "it is not TEVProber", env);
  await assertRefused(project, ["build", "--target", "plan9"], 2, "x86_64-pc-windows-msvc", env);
  const foreign = `${Deno.build.arch === "x86_64" ? "aarch64" : "x86_64"}-unknown-linux-gnu`;
  for (const folder of ["one", "another"]) {
    succeeded(await runTask(project, ["build", "--target", foreign, "--output", folder], env));
  }
  succeeded(await project.exec("cmp", ["one/tevprober", "another/tevprober"]));
});
