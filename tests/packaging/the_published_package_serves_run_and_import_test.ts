import { assertEquals } from "@std/assert";
import { fromFileUrl } from "@std/path/from-file-url";
import { join } from "@std/path/join";
import { PERMISSION_FLAGS } from "../../lib/cli/own_command.ts";
import { VERSION } from "../../lib/version.ts";
import { sourceManifest } from "../../scripts/packaging/source.ts";
import { doMainJob } from "../../scripts/packaging/trial.ts";
import { digest } from "../../lib/document/seal.ts";
import { environmentBin, lacks, policyWith, Project } from "../support/project.ts";
import { copySource, sourceText, succeeded } from "./support.ts";

const PACKAGE = "@tev/tevprober";
const LOCKED = Object.keys(JSON.parse(sourceText("deno.lock")).npm);
const FETCHED = fromFileUrl(import.meta.resolve("valibot")).replace(/\/valibot\/.*/, "");

/** A package's locked versions. Deno also asks about optional peers, which have none. */
function npmListing(name: string) {
  const versions = LOCKED.filter((id) => id.startsWith(`${name}@`)).map((id) => {
    const version = id.slice(name.length + 1);
    return [
      version,
      JSON.parse(Deno.readTextFileSync(join(FETCHED, name, version, "package.json"))),
    ];
  });
  return { name, versions: Object.fromEntries(versions), "dist-tags": {} };
}

/** As much of JSR and npm as one upload and its downloads need, on the loopback interface. */
function registry(store: Project) {
  const files = new Map<string, Uint8Array>();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const path = new URL(request.url).pathname;
    if (request.method === "POST") {
      store.write({ "../upload.tgz": await request.bytes() });
      const listing = succeeded(await store.exec("tar", ["-xzvf", "../upload.tgz"]));
      for (const line of listing.trim().split("\n")) {
        files.set(line.replace(/^\.?\//, ""), Deno.readFileSync(store.path(line)));
      }
      return Response.json({ id: "upload", status: "success", error: null });
    }
    const [, npmName] = /^\/([^/]+)$/.exec(path) ?? [];
    if (npmName) return Response.json(npmListing(decodeURIComponent(npmName)));
    if (path === "/api/scopes/tev/packages/tevprober") return Response.json({});
    if (path === `/${PACKAGE}/meta.json`) return Response.json({ versions: { [VERSION]: {} } });
    if (path === `/${PACKAGE}/${VERSION}_meta.json`) {
      const manifest = {};
      for (const [name, bytes] of files) {
        manifest[`/${name}`] = { size: bytes.length, checksum: `sha256-${await digest(bytes)}` };
      }
      return Response.json({ manifest, exports: store.readJson("deno.json").exports });
    }
    const bytes = files.get(path.replace(`/${PACKAGE}/${VERSION}/`, ""));
    return bytes
      ? new Response(bytes)
      : Response.json({ code: "none", message: "" }, { status: 404 });
  });
  return { files, server, host: `127.0.0.1:${server.addr.port}` };
}

/** Caches of their own, which hold only the npm packages that setup fetched. */
async function cachesFor(user: Project, host: string) {
  const [publishing, installing] = [join(user.folder, "one"), join(user.folder, "other")];
  Deno.mkdirSync(publishing);
  Deno.symlinkSync(join(user.env.DENO_DIR, "npm"), join(publishing, "npm"));
  // Deno names the folder of a registry that has no domain after its port.
  const packages = join(installing, "npm", host.split(":")[1]);
  Deno.mkdirSync(packages, { recursive: true });
  const names = new Set(LOCKED.map((id) => join(FETCHED, /^@?[^@/]+/.exec(id)[0])));
  succeeded(await user.exec("cp", ["-R", ...names, packages]));
  return { publishing, installing };
}

Deno.test({
  name: "what deno publish uploads is the manifest's files, and they alone do the main job",
  ignore: lacks("publisher", "deno"),
}, async () => {
  using store = new Project();
  using user = new Project();
  const { files, server, host } = registry(store);
  await using _ = server;
  const { publishing, installing } = await cachesFor(user, host);
  const JSR_URL = `http://${host}/`;
  const env = {
    ...user.env,
    JSR_URL,
    DENO_DIR: publishing,
  };
  {
    using source = new Project();
    await copySource(source);
    const publish = (...flags: string[]) =>
      source.exec(join(environmentBin("publisher"), "deno"), ["publish", ...flags], { env });
    succeeded(await publish("--dry-run"));
    succeeded(await publish("--token", "none", "--no-provenance"));
    const listed = (await sourceManifest(source.root)).files.map(({ path }) => path);
    assertEquals([...files.keys()].sort(), listed);
  }

  Object.assign(env, { DENO_DIR: installing, NPM_CONFIG_REGISTRY: JSR_URL });
  const run = ["run", "--no-prompt", `--allow-import=${host}`];
  const specifier = `jsr:${PACKAGE}@${VERSION}`;
  await doMainJob(
    [Deno.execPath(), ...run, ...PERMISSION_FLAGS, specifier],
    user.path("shop"),
    env,
  );

  user.write({
    "use.ts": `import { changeSetOf, makePlan, parsePolicy } from "${specifier}";
      const policy = await parsePolicy(${JSON.stringify(JSON.stringify(policyWith()))});
      console.log((await makePlan({ policy, changes: changeSetOf(["a.py"]) })).mode);`,
  });
  assertEquals(succeeded(await user.exec(Deno.execPath(), [...run, "use.ts"], { env })), "FULL\n");
});
