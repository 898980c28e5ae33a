/** Throws a `precondition` error if the tree at `root` is in no state to be planned for or run. */
export type Precondition = (root: string) => void | Promise<void>;

/** Checked before any command that the table marks with `usesTree` starts. */
export const PRECONDITIONS: readonly Precondition[] = [];
