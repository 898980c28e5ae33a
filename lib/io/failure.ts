import { ProberError } from "../document/error.ts";
import { printable, quote } from "../document/text.ts";

/** Whether Deno, rather than the operating system, refused an action. */
export function isNotPermitted(error: unknown): error is Error {
  // The error's class depends on the version of Deno, and its wording does not.
  return error instanceof Error && /^Requires .*(access|permissions)/.test(error.message);
}

/** The operating system's name for a failure, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  return (error as { code?: string } | null)?.code;
}

/** Whether a failure says that nothing is at the path. */
export function isAbsent(error: unknown): boolean {
  return error instanceof Deno.errors.NotFound || systemCode(error) === "ENOTDIR";
}

const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [/no space|not enough space|quota/i, "Free some space, or name a file on another disk"],
  [/denied|read-only|not permitted/i, "Check the permissions of the file and of its folder"],
  [/is a directory/i, "Name a file, not a folder"],
];

/**
 * A failed file operation as an expected error. `action` is such as "read the policy". Errors that
 * already explain themselves pass through.
 */
export function fileError(action: string, path: string, cause: unknown, hint?: string): Error {
  if (cause instanceof ProberError || isNotPermitted(cause)) return cause;
  const reason = (cause as Error).message.replace(/ \(os error \d+\).*/s, "");
  return new ProberError(
    "input",
    `Cannot ${action} ${quote(path)}: ${printable(reason)}`,
    REMEDIES.find(([pattern]) => pattern.test(reason))?.[1] ?? hint ??
      "Check the path, which is relative to the current folder",
    { cause },
  );
}
