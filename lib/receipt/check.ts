import { ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";
import type { Receipt } from "./schema.ts";

/** Whether an executable's runtime is the current Deno that bundled it, and not an older one. */
export function holdsCurrentRuntime({ bundler, runtime }: Receipt["toolchain"]): boolean {
  return runtime === bundler;
}

function contradiction(receipt: Receipt): string | undefined {
  if (receipt.build_sha256.some((hash) => hash !== receipt.artifact.sha256)) {
    return "its two builds and its artifact are not the same bytes";
  }
  if (receipt.distributable && !holdsCurrentRuntime(receipt.toolchain)) {
    return `it calls a build on Deno ${receipt.toolchain.runtime} distributable`;
  }
  return undefined;
}

/** Throws if a receipt says what no build would. Anyone can seal, so a seal does not show this. */
export function checkReceipt(receipt: Receipt, name: string): void {
  const fault = contradiction(receipt);
  if (fault === undefined) return;
  const hint = "Get the receipt again from where the executable was built";
  throw new ProberError("input", `Cannot use ${quote(name)}: ${fault}`, hint);
}
