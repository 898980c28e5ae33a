// Times `plan` on an ordinary policy through each way of installing, against an empty program.
// It needs `scripts/setup lean compiler packaging`.
import { join } from "@std/path/join";
import { ENTRY } from "../packaging/bundle.ts";
import { chooseCompiler, compile, COMPILER_USAGE } from "../packaging/compile.ts";
import { inTemporaryFolder, output, task } from "../packaging/task.ts";
import { fromSource, medianTimes, printTable, REPOSITORY, timeRow, tool } from "./measure.ts";

const PLAN = ["plan", "--root", join(REPOSITORY, "fixtures", "demo"), "--changed-path=shop/tax.py"];

let met = true;
await task(
  `deno task bench:start ${COMPILER_USAGE}`,
  (args) =>
    inTemporaryFolder(async (folder) => {
      const compiler = await chooseCompiler(args);
      const build = [
        Deno.execPath(),
        "run",
        "--allow-all",
        join(REPOSITORY, "scripts", "build.ts"),
      ];
      await output([...build, "--compiler", compiler.program, "--output", join(folder, "built")]);
      Deno.writeTextFileSync(join(folder, ENTRY), "");
      await compile(folder, join(folder, "empty"), compiler);

      const bin = join(folder, "venv", "bin");
      await output([tool("packaging", "python"), "-m", "venv", "--without-pip", join(bin, "..")]);
      const wheels = ["--no-index", "--find-links", tool("packaging", "../wheels")];
      const pip = [tool("dev", "python"), "-m", "pip", "--python", join(bin, "python")];
      await output([...pip, "install", ...wheels, REPOSITORY]);

      const ms = await medianTimes({
        executable: { argv: [join(folder, "built", "tevprober"), ...PLAN] },
        emptyExecutable: { argv: [join(folder, "empty")] },
        source: { argv: fromSource(...PLAN) },
        emptyScript: { argv: [Deno.execPath(), "run", join(folder, ENTRY)] },
        wheel: { argv: [join(bin, "tevprober"), ...PLAN] },
        emptyPython: { argv: [join(bin, "python"), "-c", ""] },
      }, { runs: 41, warmups: 2 });
      const executable = `The executable on Deno ${compiler.version}, against an empty one`;
      const bothEmpty = ms.emptyPython + ms.emptyScript;
      met = printTable([
        timeRow(executable, ms.executable, ms.emptyExecutable, { ratio: 1.5 }),
        timeRow("The source, against an empty script", ms.source, ms.emptyScript, { ratio: 2 }),
        timeRow("The wheel, against empty Python plus empty Deno", ms.wheel, bothEmpty, {
          ratio: 2,
        }),
      ]);
    }),
);
if (!met) Deno.exitCode = 1;
