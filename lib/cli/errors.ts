import { EXIT, type ExitCode, ProberError } from "../document/error.ts";
import { printable } from "../document/text.ts";
import { isNotPermitted, systemCode } from "../io/failure.ts";
import { paint, say } from "../io/terminal.ts";
import { optionalVariable } from "../io/variables.ts";

const OUT_OF_ROOM = ["ENOSPC", "EDQUOT", "EFBIG"];

function explained(error: unknown): Pick<ProberError, "message" | "hint" | "exitCode"> {
  if (error instanceof ProberError) return error;
  if (isNotPermitted(error)) {
    const need = error.message.replace(/, (run again|specify the required).*/s, "");
    const flag = /--allow-[a-z]+/.exec(error.message)?.[0] ?? "the permission";
    return {
      message: `Deno refused a permission. ${printable(need)}`,
      hint: `Give \`deno run\` ${flag}. No command needs more than ` +
        "--allow-read --allow-write --allow-env --allow-run",
      exitCode: EXIT.usage,
    };
  }
  if (error instanceof Error && OUT_OF_ROOM.includes(systemCode(error)!)) {
    return {
      message: printable(error.message.replace(/ \(os error \d+\)/, "")),
      hint: "Free some space. Temporary files go to the folder that TMPDIR names",
      exitCode: EXIT.usage,
    };
  }
  return {
    message: `Unexpected failure: ${printable(String(error))}`,
    hint: "This may be a fault in TEVProber. Set TEVPROBER_DEBUG=1 for a stack trace to report",
    exitCode: EXIT.usage,
  };
}

/** Tells the user a failure's cause and remedy, and returns the code to exit with. */
export function showError(error: unknown): ExitCode {
  const { message, hint, exitCode } = explained(error);
  say(`${paint("red", "error:")} ${message}\n\n${paint("cyan", "hint:")} ${hint}`);
  if (optionalVariable("TEVPROBER_DEBUG")) say(`\n${Deno.inspect(error)}`);
  return exitCode;
}
