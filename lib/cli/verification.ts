import { ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";
import type { Mode } from "../plan/causes.ts";
import { replanDifferences } from "../plan/replan.ts";
import type { OpenDocument } from "./document_kinds.ts";
import type { PolicyFile } from "./policy_file.ts";

const SAME_RUN = "Give the documents of one run";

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
): Promise<void> {
  if (!documents.some(({ plan }) => plan)) {
    throw new ProberError(
      "usage",
      "Cannot use --policy without a plan",
      "Give the plan's file too",
    );
  }
  for (const { file, plan } of documents) {
    const fields = plan ? await replanDifferences(plan, policy, policyPaths) : [];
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
