import { ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";
import { fileError, isAbsent } from "./failure.ts";

const MEBIBYTE = 1024 * 1024;

/** What is being read, for limits and messages. */
export interface ReadOptions {
  /** Such as "the policy". */
  readonly what: string;
  readonly maxBytes: number;
  /** The remedy when the file is missing. */
  readonly hint?: string;
}

function isStdin(path: string): boolean {
  return path === "-" || path === "/dev/stdin";
}

/** An input as messages name it. */
export function nameOf(path: string): string {
  return isStdin(path) ? "standard input" : quote(path);
}

function refusal(path: string, what: string, reason: string, hint: string): ProberError {
  return new ProberError("input", `Cannot read ${what} from ${nameOf(path)}: ${reason}`, hint);
}

/** The bytes of a file, or of standard input for `-`. Reading stops once past the limit. */
export async function readBytes(
  path: string,
  { what, maxBytes, hint }: ReadOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  const checkSize = (size: number): void => {
    if (size <= maxBytes) return;
    const limit = maxBytes % MEBIBYTE === 0 ? `${maxBytes / MEBIBYTE} MiB` : `${maxBytes} bytes`;
    throw refusal(path, what, `it is over the limit of ${limit}`, `Check that this is ${what}`);
  };
  let file: Deno.FsFile | undefined;
  try {
    if (!isStdin(path)) file = Deno.openSync(path);
    const expected = file?.statSync().size ?? 0;
    checkSize(expected);
    let buffer = new Uint8Array(Math.max(expected + 1, 65536));
    for (let size = 0;;) {
      const room = buffer.subarray(size);
      const count = expected > 0 ? file!.readSync(room) : await (file ?? Deno.stdin).read(room);
      if (count === null) return buffer.subarray(0, size);
      checkSize(size += count);
      if (size < buffer.length) continue;
      const larger = new Uint8Array(size * 2);
      larger.set(buffer);
      buffer = larger;
    }
  } catch (error) {
    throw fileError(`read ${what}`, path, error, hint);
  } finally {
    file?.close();
  }
}

/** The UTF-8 text of a file, or of standard input for `-`, without its byte order mark. */
export async function readText(path: string, options: ReadOptions): Promise<string> {
  const bytes = await readBytes(path, options);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw refusal(
      path,
      options.what,
      "it is not UTF-8 text",
      "Save it as UTF-8; in Windows PowerShell, use `Out-File -Encoding utf8` in place of `>`",
    );
  }
}

function inspect(path: string, stat: (path: string) => Deno.FileInfo): Deno.FileInfo | null {
  try {
    return stat(path);
  } catch (error) {
    if (isAbsent(error)) return null;
    throw fileError("inspect", path, error);
  }
}

/** What a path leads to, or `null` if nothing. */
export function statOrNull(path: string): Deno.FileInfo | null {
  return inspect(path, Deno.statSync);
}

/** What is at a path, without following a last symbolic link, or `null` if nothing. */
export function lstatOrNull(path: string): Deno.FileInfo | null {
  return inspect(path, Deno.lstatSync);
}

/** Whether a path is known to lead to a folder. One that cannot be inspected does not. */
export function leadsToFolder(path: string): boolean {
  try {
    return Deno.statSync(path).isDirectory;
  } catch {
    return false;
  }
}
