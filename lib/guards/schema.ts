import * as v from "valibot";
import { leavesRoot, normalizePath } from "../changes/change_set.ts";
import { checkFaults, excerpt, type Fault } from "../document/faults.ts";
import { fileOf } from "../policy/test_ids.ts";

/** One mutant: the file at `path` with its only `find` replaced. */
export interface Edit {
  path: string;
  find: string;
  replace: string;
}

/** One test, and edits that must each turn it red. */
export interface MutationPlan {
  $schema?: string;
  schema: "TEVPROBER_MUTATION_PLAN_V1";
  test_id: string;
  edits: Edit[];
}

function* pathFaults(path: string): Iterable<Fault> {
  const fault = (cause: string, remedy: string) => ({
    field: [],
    cause: `The path ${excerpt(path)} ${cause}`,
    remedy,
  });
  if (leavesRoot(normalizePath(path))) {
    yield fault("leaves the root", 'Write it from the project\'s root, without ".."');
  } else if (path.includes("\\")) {
    yield fault("holds a backslash", 'Separate folders with "/"');
  } else if (normalizePath(path) === "." || path.includes("\0")) {
    yield fault("names no file", "Name a file, from the project's root");
  }
}

function* editFaults(edits: Edit[]): Iterable<Fault> {
  if (edits.length === 0) {
    yield { field: [], cause: "A plan without edits proves nothing", remedy: "Add an edit" };
  }
  for (const [at, { find, replace }] of edits.entries()) {
    if (find === "") {
      const remedy = "Give text that the file holds exactly once";
      yield { field: [at, "find"], cause: "The anchor is empty", remedy };
    } else if (find === replace) {
      const remedy = "Give text that breaks what the test guards";
      yield { field: [at, "replace"], cause: "The edit changes nothing", remedy };
    }
  }
}

/** Validates a {@link MutationPlan}. */
export const MutationPlanSchema: v.GenericSchema<unknown, MutationPlan> = v.strictObject({
  $schema: v.exactOptional(v.string()),
  schema: v.literal("TEVPROBER_MUTATION_PLAN_V1"),
  test_id: v.pipe(v.string(), checkFaults((id: string) => pathFaults(fileOf(id)))),
  edits: v.pipe(
    v.array(v.strictObject({
      path: v.pipe(v.string(), checkFaults(pathFaults)),
      find: v.string(),
      replace: v.string(),
    })),
    checkFaults(editFaults),
  ),
});
