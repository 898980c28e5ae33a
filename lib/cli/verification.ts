import { ProberError } from "../document/error.ts";
import { digest } from "../document/seal.ts";
import { quote } from "../document/text.ts";
import { readBytes } from "../io/read.ts";
import type { Mode } from "../plan/causes.ts";
import type { TraceAdvice } from "../plan/from_trace.ts";
import { replanDifferences } from "../plan/replan.ts";
import type { OpenDocument } from "./document_kinds.ts";
import type { PolicyFile } from "./policy_file.ts";

const SAME_RUN = "Give the documents of one run";
const MAX_ARTIFACT_BYTES = 2 ** 30;

/** Throws unless each document was made from one of those given, or all from the same absent one. */
export function checkTogether(documents: readonly OpenDocument[]): void {
  for (const { file, madeFrom = {}, mode } of documents) {
    for (const [kind, hash] of Object.entries(madeFrom)) {
      const given = documents.filter((other) => other.kind === kind);
      const parent = given.find((other) => other.hash === hash);
      const stranger = given.length === 0
        ? documents.find((other) => (other.madeFrom?.[kind] ?? hash) !== hash)
        : parent
        ? undefined
        : given[0];
      if (stranger) {
        const message = `${quote(file)} was made from another ${kind} than ${quote(stranger.file)}`;
        throw new ProberError("stale", message, SAME_RUN);
      }
      if (parent?.mode !== undefined && mode !== undefined && parent.mode !== mode) {
        const message = `${quote(file)} is ${mode}, but ${quote(parent.file)} is ${parent.mode}`;
        throw new ProberError("stale", message, SAME_RUN);
      }
    }
  }
}

/** Throws unless the policy gives each plan again from the paths that the plan lists. */
export async function checkAgainstPolicy(
  documents: readonly OpenDocument[],
  { policy, policyPaths }: PolicyFile,
  trace?: TraceAdvice,
): Promise<void> {
  if (!documents.some(({ plan }) => plan)) {
    throw new ProberError(
      "usage",
      "Cannot use --policy without a plan",
      "Give the plan's file too",
    );
  }
  for (const { file, plan } of documents) {
    const fields = plan ? await replanDifferences(plan, policy, policyPaths, trace) : [];
    if (fields.length === 0) continue;
    const cause = fields.includes("policy_hash")
      ? "was made from another policy"
      : `is not what the policy gives for its paths: it differs in ${fields.join(", ")}`;
    throw new ProberError(
      "stale",
      `${quote(file)} ${cause}`,
      "Make a fresh plan with `tevprober plan`",
    );
  }
}

/** Throws unless there are documents with a mode, and all have this one. */
export function checkMode(documents: readonly OpenDocument[], required: Mode): void {
  const moded = documents.filter(({ mode }) => mode !== undefined);
  if (moded.length === 0) {
    const message = "Cannot use --require-mode without a plan or a report";
    throw new ProberError("usage", message, "Give one of those too");
  }
  const other = moded.find(({ mode }) => mode !== required);
  if (other === undefined) return;
  const hint = required === "FULL" ? "Plan with --full, and run with --allow-full" : SAME_RUN;
  throw new ProberError("stale", `${quote(other.file)} is ${other.mode}, not ${required}`, hint);
}

/** Throws unless the file is, byte for byte, the executable of one of the receipts. */
export async function checkArtifact(
  documents: readonly OpenDocument[],
  file: string,
): Promise<void> {
  const artifacts = documents.flatMap(({ artifact }) => artifact ?? []);
  if (artifacts.length === 0) {
    const message = "Cannot use --artifact without a receipt";
    throw new ProberError("usage", message, "Give the receipt's file too");
  }
  const bytes = await readBytes(file, { what: "the executable", maxBytes: MAX_ARTIFACT_BYTES });
  const found = await digest(bytes);
  if (artifacts.some(({ sha256, size }) => sha256 === found && size === bytes.length)) return;
  const expected = artifacts.map(({ sha256, size }) => `${size} bytes with SHA-256 ${sha256}`);
  throw new ProberError(
    "seal",
    `${quote(file)} is not the executable in the receipt: it has ${bytes.length} bytes with ` +
      `SHA-256 ${found}, not ${expected.join(" or ")}`,
    "Do not run it. Download it again, with the receipt for the same version and system",
  );
}
