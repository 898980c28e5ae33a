import { pathFromRoot } from "../changes/left_out.ts";
import { DOCUMENT_LIMITS } from "../document/parse.ts";
import { join, resolve } from "../io/path.ts";
import { readText, statOrNull } from "../io/read.ts";
import { parsePolicy, type Policy } from "../policy/policy.ts";
import { DEFAULT_POLICY_PATH } from "../policy/schema.ts";
import type { Flag } from "./command.ts";

/** The flag that names another policy. */
export const POLICY_FLAG = {
  value: "FILE",
  help: `The policy (default: ${DEFAULT_POLICY_PATH})`,
} as const satisfies Flag;

/** A policy, and where it lies. */
export interface PolicyFile {
  readonly policy: Policy;
  /** Its path from the root, and its target's if it is a link. */
  readonly policyPaths: readonly string[];
}

/** Reads the policy that `--policy` names, or else the project's own. */
export async function readPolicy(root: string, named: string | undefined): Promise<PolicyFile> {
  const file = named ?? join(root, DEFAULT_POLICY_PATH);
  const text = await readText(file, {
    what: "the policy",
    maxBytes: DOCUMENT_LIMITS.handWritten,
    hint: "Write one with `tevprober init`. If there is one, name its project with --root, " +
      "or the file with --policy",
  });
  const policy = await parsePolicy(text, named ?? DEFAULT_POLICY_PATH);
  const files = statOrNull(file)?.isFile ? [resolve(file), Deno.realPathSync(file)] : [];
  return { policy, policyPaths: files.map((path) => pathFromRoot(root, path)) };
}
