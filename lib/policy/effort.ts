import { ProberError } from "../document/error.ts";

/** How many globs and rules may be tried: some in all, and more with each path. */
export const EFFORT_LIMITS = { base: 5_000_000, perPath: 500 } as const;

/**
 * Keeps matching linear in the paths. No index helps where thousands of globs or rules bear on
 * every one of thousands of paths, so that is refused.
 */
export class Effort {
  #left: number = EFFORT_LIMITS.base;

  /** Allows for one more path. */
  addPath(): void {
    this.#left += EFFORT_LIMITS.perPath;
  }

  /** Counts some tries, and throws an `input` error once there have been too many. */
  spend(tries: number): void {
    if ((this.#left -= tries) >= 0) return;
    throw new ProberError(
      "input",
      `Cannot match the policy: on average a path meets over the limit of ${EFFORT_LIMITS.perPath} globs and rules`,
      "Start globs with a folder's plain name, merge rules that cover the same files, or declare files rather than folders",
    );
  }
}
