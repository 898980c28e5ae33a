import { changeSetOf, makePlan, parsePolicy } from "../../mod.ts";
import { policyWith } from "../support/project.ts";

/** Fixed, so that a property test fails for everyone or for no one. */
export const SEEDED = { seed: 20260104, numRuns: 300 };

export function policyOf(fields = {}) {
  return parsePolicy(JSON.stringify(policyWith(fields), null, 2));
}

/** The plan for some declared paths under a policy with these fields. */
export async function planOf(fields, paths, request = {}) {
  return makePlan({ policy: await policyOf(fields), changes: changeSetOf(paths), ...request });
}
