import { ProberError } from "../document/error.ts";
import { quote } from "../document/text.ts";
import { checkWritable, isStream, realTarget } from "../io/write.ts";

/** Refuses outputs that cannot be written, or that would overwrite each other or one of `others`. */
export async function checkOutputs(
  outputs: readonly (string | undefined)[],
  others: readonly (string | undefined)[],
): Promise<void> {
  const isGiven = (path: string | undefined): path is string => path !== undefined;
  const taken = new Set(others.filter(isGiven).filter((path) => !isStream(path)).map(realTarget));
  for (const path of outputs.filter(isGiven)) {
    await checkWritable(path);
    const target = isStream(path) ? path : realTarget(path);
    if (taken.has(target) && target !== "/dev/null") {
      const message = `Cannot use ${quote(path)} for two documents`;
      throw new ProberError("usage", message, "Give each of them a file of its own");
    }
    taken.add(target);
  }
}
