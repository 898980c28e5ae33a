import { EXIT, type ExitCode, ProberError } from "../document/error.ts";
import { DOCUMENT_LIMITS, parseSealed } from "../document/parse.ts";
import { readText } from "../io/read.ts";
import { paint, say } from "../io/terminal.ts";
import { parsePlan } from "../plan/parse.ts";
import type { Plan } from "../plan/schema.ts";
import { refusalOf } from "../report/run_plan.ts";
import { type Report, ReportSchema } from "../report/schema.ts";
import type { Selection } from "../run/selection.ts";
import { checkManifest, type Manifest, parseManifest, shardSelection } from "../shards/manifest.ts";
import type { Flags, FlagValues } from "./command.ts";

/** The flags that choose one shard. */
export const SHARD_FLAGS = {
  manifest: { value: "FILE", help: "The manifest from `tevprober shard`; needs --shard" },
  shard: {
    value: "I",
    number: { min: 1, whole: true },
    help: "Run only this shard of the manifest, counting from 1",
  },
} as const satisfies Flags;

async function readSealed<T>(
  file: string | undefined,
  kind: string,
  hint: string,
  parse: (text: string, name: string) => Promise<T>,
): Promise<T> {
  if (file === undefined) throw new ProberError("usage", `Missing --${kind} FILE`, hint);
  const options = { what: `the ${kind}`, maxBytes: DOCUMENT_LIMITS.sealed, hint };
  return await parse(await readText(file, options), file === "-" ? "standard input" : file);
}

/** The plan that `--plan` names, with its seal verified. */
export function readPlan(file: string | undefined): Promise<Plan> {
  const hint = "Make one with `tevprober plan --output probe-plan.json`";
  return readSealed(file, "plan", hint, parsePlan);
}

/** The manifest that `--manifest` names, which must be this plan's. */
export async function readManifest(file: string | undefined, plan: Plan): Promise<Manifest> {
  const manifest = await readSealed(
    file,
    "manifest",
    "Make one with `tevprober shard`",
    parseManifest,
  );
  checkManifest(plan, manifest, file);
  return manifest;
}

/** A report, with its seal verified. */
export function readReport(file: string): Promise<Report> {
  return readSealed(
    file,
    "report",
    "`tevprober run --report FILE` writes one",
    (text, name) => parseSealed(ReportSchema, "report_hash", text, name),
  );
}

/** If the plan's mode does not let it run, says why and gives the exit code. */
export function sayRefusal(plan: Plan, allowFull: boolean): ExitCode | undefined {
  const refusal = refusalOf(plan, allowFull);
  if (!refusal) return undefined;
  say(`${refusal.message}\n${paint("cyan", "hint")}: ${refusal.hint}`);
  return plan.mode === "FULL" ? EXIT.full : EXIT.hold;
}

/** The selection of the shard that the flags name, or nothing if they name none. */
export async function shardFromFlags(
  plan: Plan,
  { manifest, shard }: FlagValues<typeof SHARD_FLAGS>,
): Promise<Selection | undefined> {
  if (manifest === undefined && shard === undefined) return undefined;
  if (shard === undefined) {
    throw new ProberError("usage", "Missing --shard I", "Say which shard to run, counting from 1");
  }
  return shardSelection(plan, await readManifest(manifest, plan), shard);
}
