import { leavesRoot } from "../changes/change_set.ts";
import { pathFromRoot } from "../changes/left_out.ts";
import { ProberError } from "../document/error.ts";
import { excerpt } from "../document/faults.ts";
import { DOCUMENT_LIMITS, parseHandWritten } from "../document/parse.ts";
import { hashDocument } from "../document/seal.ts";
import { entryOf } from "../document/sets.ts";
import { quote, shortList } from "../document/text.ts";
import { basename, join, resolve } from "../io/path.ts";
import { leadsToFolder, readText, statOrNull } from "../io/read.ts";
import { asPrefix, fileOf } from "../policy/test_ids.ts";
import { type Edit, type MutationPlan, MutationPlanSchema } from "./schema.ts";
import { type Bytes, findSplices, lineAt, type Splice } from "./splice.ts";
import { readTarget, type Target } from "./target.ts";

/** Where a project keeps its mutation plans. */
export const GUARDS_FOLDER = ".tevprober/guards";

const PLACES_SHOWN = 5;

/** A mutation plan, and where it came from. */
export interface PlanFile {
  /** Its path from the root, or its bare name if it lies outside. */
  readonly file: string;
  readonly hash: string;
  readonly plan: MutationPlan;
}

/** An edit whose anchor has been found. */
export interface Mutant {
  readonly target: Target;
  readonly splice: Splice;
  readonly line: number;
}

/** A mutation plan that fits the tree. */
export interface Guard extends PlanFile {
  readonly testId: string;
  readonly mutants: readonly Mutant[];
}

function plansIn(folder: string): string[] {
  const names = leadsToFolder(folder) ? Array.from(Deno.readDirSync(folder), (e) => e.name) : [];
  return names.filter((name) => !name.startsWith(".")).sort().flatMap((name) => {
    const path = join(folder, name);
    return leadsToFolder(path) ? plansIn(path) : /\.jsonc?$/i.test(name) ? path : [];
  });
}

/** The files that were named, with all plans in any folder among them. By default, the project's. */
export function findPlanFiles(root: string, named: readonly string[]): string[] {
  const found = (named.length > 0 ? named : [join(root, GUARDS_FOLDER)]).flatMap((path) => {
    const files = named.length > 0 && !leadsToFolder(path) ? [path] : plansIn(path);
    if (files.length > 0) return files;
    throw new ProberError(
      "input",
      `Found no mutation plan in ${quote(path)}`,
      'Add a .json file with "schema": "TEVPROBER_MUTATION_PLAN_V1", a "test_id" and "edits"',
    );
  });
  return [...new Map(found.map((path) => [resolve(path), path])).values()];
}

/** Validates a mutation plan's text. Comments, layout and `$schema` are no part of its hash. */
export async function parseMutationPlan(text: string, file: string): Promise<PlanFile> {
  const { $schema: _, ...plan } = await parseHandWritten(MutationPlanSchema, text, file);
  return { file, hash: await hashDocument(plan), plan };
}

/** Reads a mutation plan. Throws an `input` error if it is malformed. */
export async function readPlanFile(root: string, path: string): Promise<PlanFile> {
  const options = { what: "the mutation plan", maxBytes: DOCUMENT_LIMITS.handWritten };
  const inside = pathFromRoot(root, resolve(path));
  const file = leavesRoot(inside) ? basename(path) : inside;
  return await parseMutationPlan(await readText(path, options), file);
}

function isUtf8(bytes: Bytes): boolean {
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

/** The mutant that an edit makes of a file, or why it makes none. */
function anchor(target: Target, edit: Edit): Mutant | string {
  const { bytes } = target;
  const splices = findSplices(bytes, edit, PLACES_SHOWN + 1);
  const lines = splices.map(({ offset }) => lineAt(bytes, offset));
  const [splice] = splices;
  if (!splice && bytes.includes(0)) return "holds NUL bytes, as UTF-16 and binary files do";
  if (/[^\0-\x7f]/.test(edit.find + edit.replace) && !isUtf8(bytes)) {
    return "is not UTF-8, so an edit of it must keep to ASCII";
  }
  if (!splice) return `does not hold ${excerpt(edit.find)}`;
  if (splices.length > 1) {
    const places = lines.slice(0, PLACES_SHOWN).join(", ");
    const more = lines.length > PLACES_SHOWN ? " and more" : "";
    return `holds ${excerpt(edit.find)} more than once, on lines ${places}${more}`;
  }
  if (splice.removed === splice.inserted) return "would not change: only the line ends differ";
  return { target, splice, line: lines[0]! };
}

/** The refusal of plans that do not fit the tree, given a line for each fault. */
export function misfit(faults: readonly string[]): ProberError {
  return new ProberError(
    "precondition",
    ["Cannot use the mutation plans:", ...shortList(faults, String)].join("\n  "),
    'Bring them up to date: the test must exist, and each "find" must occur exactly once in a ' +
      "file of the project",
  );
}

/** Finds every edit's place. Throws a `precondition` error that lists all that have none. */
export async function anchorPlans(root: string, plans: readonly PlanFile[]): Promise<Guard[]> {
  const targets = new Map<string, Promise<Target | string>>();
  const faults: string[] = [];
  const guards: Guard[] = [];
  for (const planFile of plans) {
    const { file, plan } = planFile;
    const testId = asPrefix(plan.test_id);
    if (!statOrNull(join(root, fileOf(testId)))) {
      faults.push(`${quote(file)}, test_id: ${quote(fileOf(testId))} does not exist`);
    }
    const mutants: Mutant[] = [];
    for (const [at, edit] of plan.edits.entries()) {
      const target = await entryOf(targets, edit.path, () => readTarget(root, edit.path));
      const mutant = typeof target === "string" ? target : anchor(target, edit);
      if (typeof mutant !== "string") mutants.push(mutant);
      else faults.push(`${quote(file)}, edits[${at}]: ${quote(edit.path)} ${mutant}`);
    }
    guards.push({ ...planFile, testId, mutants });
  }
  if (faults.length > 0) throw misfit(faults);
  return guards;
}
