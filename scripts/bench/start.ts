// Times `plan` on an ordinary policy through each way of installing, against an empty program.
// It needs `scripts/setup lean compiler packaging`.
import { join } from "@std/path/join";
import { ENTRY } from "../packaging/bundle.ts";
import { chooseCompiler, compile, COMPILER_USAGE } from "../packaging/compile.ts";
import { inTemporaryFolder, task } from "../packaging/task.ts";
import { install } from "./installed.ts";
import { fromSource, medianTimes, printTable, REPOSITORY, timeRow } from "./measure.ts";

const PLAN = ["plan", "--root", join(REPOSITORY, "fixtures", "demo"), "--changed-path=shop/tax.py"];

let met = true;
await task(
  `deno task bench:start ${COMPILER_USAGE}`,
  (args) =>
    inTemporaryFolder(async (folder) => {
      const compiler = await chooseCompiler(args);
      const { executable, wheel, python } = await install(folder, compiler);
      Deno.writeTextFileSync(join(folder, ENTRY), "");
      await compile(folder, join(folder, "empty"), compiler);
      const ms = await medianTimes({
        executable: { argv: [executable, ...PLAN] },
        emptyExecutable: { argv: [join(folder, "empty")] },
        source: { argv: fromSource(...PLAN) },
        emptyScript: { argv: [Deno.execPath(), "run", join(folder, ENTRY)] },
        wheel: { argv: [wheel, ...PLAN] },
        emptyPython: { argv: [python, "-c", ""] },
      }, { runs: 41, warmups: 2 });
      const compiled = `The executable on Deno ${compiler.version}, against an empty one`;
      const bothEmpty = ms.emptyPython + ms.emptyScript;
      met = printTable([
        timeRow(compiled, ms.executable, ms.emptyExecutable, { ratio: 1.5 }),
        timeRow("The source, against an empty script", ms.source, ms.emptyScript, { ratio: 2 }),
        timeRow("The wheel, against empty Python plus empty Deno", ms.wheel, bothEmpty, {
          ratio: 2,
        }),
      ]);
    }),
);
if (!met) Deno.exitCode = 1;
