import { digest } from "../document/seal.ts";
import { isNotPermitted } from "../io/failure.ts";
import { lstatOrNull } from "../io/read.ts";

type Bytes = Uint8Array<ArrayBuffer>;

/** The hash function behind a repository's object ids. */
export type ObjectFormat = "SHA-1" | "SHA-256";

/** What git would store for a path. */
export interface FileContent {
  /** A file's bytes or a link's text. For a very large file, the hashes of its pieces. */
  readonly bytes: Bytes;
  /** What follows the id in a snapshot. */
  readonly mark: "" | ":executable" | ":link" | ":unreadable";
}

/** Stands for a file that exists but cannot be read. */
export const UNREADABLE: FileContent = { bytes: new Uint8Array(), mark: ":unreadable" };

const PIECE_BYTES = 32 * 1024 * 1024;
const FILES_AT_ONCE = 8;
const [NUL, LF, CR] = [0, 10, 13];
const encoder = new TextEncoder();

// Web Crypto cannot hash a stream, and a data set must not have to fit in memory.
async function hashPieces(file: Deno.FsFile): Promise<Bytes> {
  const piece = new Uint8Array(PIECE_BYTES);
  let hashes = "";
  for (let size = -1; size !== 0;) {
    size = 0;
    while (size < piece.length) {
      const count = file.readSync(piece.subarray(size));
      if (count === null) break;
      size += count;
    }
    hashes += await digest(piece.subarray(0, size));
  }
  return encoder.encode(hashes);
}

async function readLargeFile(path: string): Promise<Bytes> {
  const file = Deno.openSync(path);
  return await hashPieces(file).finally(() => file.close());
}

/** The content at a path, or `null` where there is neither a file nor a symbolic link. */
export async function readContent(path: string): Promise<FileContent | null> {
  try {
    const info = lstatOrNull(path);
    if (info?.isSymlink) return { bytes: encoder.encode(Deno.readLinkSync(path)), mark: ":link" };
    // A name that is not UTF-8 was decoded with a loss, so its file cannot be found again.
    if (!info) return path.includes("\ufffd") ? UNREADABLE : null;
    if (!info.isFile) return null;
    return {
      bytes: info.size > PIECE_BYTES ? await readLargeFile(path) : Deno.readFileSync(path),
      mark: Deno.build.os !== "windows" && (info.mode ?? 0) & 0o100 ? ":executable" : "",
    };
  } catch (error) {
    if (isNotPermitted(error)) throw error;
    return UNREADABLE;
  }
}

/** Calls `visit` for each path, a few at a time, which bounds the bytes held in memory. */
export async function forEachFile(
  paths: Iterable<string>,
  visit: (path: string) => Promise<void>,
): Promise<void> {
  const queue = [...paths].values();
  await Promise.all(Array.from({ length: FILES_AT_ONCE }, async () => {
    for (const path of queue) await visit(path);
  }));
}

/** The id that git gives these bytes. */
export function blobId(bytes: Uint8Array, format: ObjectFormat): Promise<string> {
  const header = encoder.encode(`blob ${bytes.length}\0`);
  const blob = new Uint8Array(header.length + bytes.length);
  blob.set(header);
  blob.set(bytes, header.length);
  return digest(blob, format);
}

/** A file's value in a snapshot. That of an unreadable file equals no other, not even its own. */
export async function snapshotValue(content: FileContent, format: ObjectFormat): Promise<string> {
  const { bytes, mark } = content;
  return (mark === ":unreadable" ? crypto.randomUUID() : await blobId(bytes, format)) + mark;
}

/** Text with LF line ends. Binary content, and text that has them already, is returned as it is. */
export function withLf(bytes: Bytes): Bytes {
  if (!bytes.includes(CR) || bytes.includes(NUL)) return bytes;
  const text = new Uint8Array(bytes.length);
  let size = 0;
  for (let index = 0; index < bytes.length; index++) {
    if (bytes[index] !== CR || bytes[index + 1] !== LF) text[size++] = bytes[index]!;
  }
  return text.subarray(0, size);
}

/** Text that has LF line ends, with CRLF ones. Binary content is returned as it is. */
export function withCrlf(bytes: Bytes): Bytes {
  if (bytes.includes(NUL)) return bytes;
  const text = new Uint8Array(bytes.length * 2);
  let size = 0;
  for (let index = 0; index < bytes.length; index++) {
    if (bytes[index] === LF) text[size++] = CR;
    text[size++] = bytes[index]!;
  }
  return text.subarray(0, size);
}
