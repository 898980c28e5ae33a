// Builds the standalone executable from the files as they are, and prints what it built as JSON.
import { ProberError } from "../lib/document/error.ts";
import { quote } from "../lib/document/text.ts";
import { join, resolve } from "../lib/io/path.ts";
import { say } from "../lib/io/terminal.ts";
import { bundle, LICENSES } from "./packaging/bundle.ts";
import {
  chooseCompiler,
  compile,
  COMPILER_USAGE,
  executableName,
  TARGETS,
} from "./packaging/compile.ts";
import { deliver, runtimeOf } from "./packaging/executable.ts";
import { inTemporaryFolder, REPOSITORY, task } from "./packaging/task.ts";

await task(
  `deno task build ${COMPILER_USAGE} [--target TARGET] [--output FOLDER]`,
  async (args) => {
    const { target = Deno.build.target, output } = args.values;
    if (!TARGETS.includes(target)) {
      const hint = `The targets are ${TARGETS.join(", ")}`;
      throw new ProberError("usage", `Unknown target ${quote(target)}`, hint);
    }
    const compiler = await chooseCompiler(args);
    const isNative = target === Deno.build.target;
    const folder = resolve(output ?? join(REPOSITORY, "dist", isNative ? "" : target));
    const name = executableName(target);
    await inTemporaryFolder(async (scratch) => {
      const libraries = await bundle(scratch);
      await compile(scratch, join(scratch, name), compiler, target);
      const runtime = isNative ? await runtimeOf(join(scratch, name)) : null;
      await deliver({
        [name]: join(scratch, name),
        [LICENSES]: join(scratch, LICENSES),
        LICENSE: join(REPOSITORY, "LICENSE"),
        NOTICE: join(REPOSITORY, "NOTICE"),
      }, folder);
      const state = runtime ? `which runs on Deno ${runtime.deno}` : "which this system cannot try";
      say(`Built ${quote(join(folder, name))}, ${state}`);
      console.log(JSON.stringify({ name, target, runtime, libraries }));
    });
  },
);
