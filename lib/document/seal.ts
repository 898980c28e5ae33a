import canonicalize from "canonicalize";
import { ProberError } from "./error.ts";

/** The lowercase hex digest of bytes, or of text as UTF-8. */
export async function digest(
  data: string | Uint8Array<ArrayBuffer>,
  algorithm: "SHA-256" | "SHA-1" = "SHA-256",
): Promise<string> {
  const bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
  const hash = new Uint8Array(await crypto.subtle.digest(algorithm, bytes));
  return Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** The SHA-256 of a document's RFC 8785 form. */
export function hashDocument(document: object): Promise<string> {
  return digest(canonicalize(document)!);
}

/** The document with its own hash added under `field`. */
export async function seal<T extends object, F extends string>(
  document: T,
  field: F,
): Promise<T & Record<F, string>> {
  return { ...document, [field]: await hashDocument(document) } as T & Record<F, string>;
}

/** Throws a `seal` error, which calls the document `name`, unless `field` holds its hash. */
export async function verifySeal<F extends string>(
  document: Readonly<Record<F, string>>,
  field: F,
  name: string,
): Promise<void> {
  const { [field]: claimed, ...content } = document;
  if (claimed === await hashDocument(content)) return;
  throw new ProberError(
    "seal",
    `The seal of ${name} is broken: its content no longer matches its ${field}`,
    "Sealed documents cannot be edited; make it again with the command that wrote it",
  );
}
