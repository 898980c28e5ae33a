import type * as v from "valibot";
import { AuditSchema } from "../audit/schema.ts";
import { ProberError } from "../document/error.ts";
import { describeValue } from "../document/faults.ts";
import { DOCUMENT_LIMITS, openSealed, readSource, type Source } from "../document/parse.ts";
import { plural, quote } from "../document/text.ts";
import { parseMutationPlan } from "../guards/guard.ts";
import { MutationReportSchema } from "../guards/report.ts";
import { MutationPlanSchema } from "../guards/schema.ts";
import { readText } from "../io/read.ts";
import type { Mode } from "../plan/causes.ts";
import { checkPlan } from "../plan/parse.ts";
import { type Plan, PlanSchema } from "../plan/schema.ts";
import { parsePolicy } from "../policy/policy.ts";
import { PolicySchema } from "../policy/schema.ts";
import { checkReceipt } from "../receipt/check.ts";
import { type Artifact, ReceiptSchema, SourceManifestSchema } from "../receipt/schema.ts";
import { checkReport } from "../report/parse.ts";
import { ReportSchema } from "../report/schema.ts";
import { ManifestSchema } from "../shards/manifest.ts";
import { TraceHeaderSchema } from "../trace/format/header.ts";
import { isTraceFile, readTrace } from "./trace_file.ts";

/** What `verify` knows about a sound document of any kind. */
export interface Facts {
  readonly hash: string;
  /** A few words on what it says. */
  readonly summary: string;
  /** The hashes of the documents that it was made from, by their kinds' names. */
  readonly madeFrom?: Readonly<Record<string, string>>;
  readonly mode?: Mode;
  /** Whether it records something other than the success of a whole plan. */
  readonly failed?: boolean;
  /** The document itself, if it is a plan. */
  readonly plan?: Plan;
  /** The executable that it vouches for, if it is a receipt. */
  readonly artifact?: Artifact;
}

/** One kind of document. Adding one here gives it a JSON Schema and makes `verify` read it. */
export interface DocumentKind {
  /** Its word in messages, and its file's name in schemas/. */
  readonly name: string;
  /** The value of its `schema` field. */
  readonly id: string;
  readonly schema: v.GenericSchema;
  /** Validates the document, and verifies its seal if it has one. */
  open(source: Source): Promise<Facts>;
}

/** Every kind of JSON document that TEVProber reads or writes. */
export const DOCUMENT_KINDS: readonly DocumentKind[] = [
  {
    name: "policy",
    id: "TEVPROBER_REPOSITORY_POLICY_V1",
    schema: PolicySchema,
    async open({ json, name }) {
      const policy = await parsePolicy(json, name);
      return { hash: policy.policy_hash, summary: quote(policy.policy_id) };
    },
  },
  {
    name: "plan",
    id: "TEVPROBER_PROBE_PLAN_V1",
    schema: PlanSchema,
    async open(source) {
      const plan = checkPlan(await openSealed(PlanSchema, "plan_hash", source), source.name);
      const { plan_hash: hash, mode } = plan;
      const madeFrom = {
        policy: plan.policy_hash,
        ...plan.trace && { trace: plan.trace.trace_hash },
      };
      return { hash, summary: mode, madeFrom, mode, plan };
    },
  },
  {
    name: "report",
    id: "TEVPROBER_RUN_REPORT_V1",
    schema: ReportSchema,
    async open(source) {
      const report = await openSealed(ReportSchema, "report_hash", source);
      checkReport(report, source.name);
      const { report_hash: hash, plan_hash: plan, mode, status, shard, merged } = report;
      const manifest = (shard ?? merged)?.manifest_hash;
      return {
        hash,
        summary: `${mode}, ${status}${shard ? `, shard ${shard.index} of ${shard.count}` : ""}`,
        madeFrom: { plan, ...manifest && { manifest } },
        mode,
        failed: status !== "PASS" || shard !== undefined,
      };
    },
  },
  {
    name: "trace",
    id: "TEVPROBER_TRACE_V1",
    schema: TraceHeaderSchema,
    // The JSON is only the file's first line, and what it seals follows it.
    open: ({ name }) => openTrace(name),
  },
  {
    name: "audit",
    id: "TEVPROBER_AUDIT_V1",
    schema: AuditSchema,
    async open(source) {
      const { audit_hash: hash, policy_hash: policy, totals } = await openSealed(
        AuditSchema,
        "audit_hash",
        source,
      );
      const { missed_count } = totals;
      return {
        hash,
        summary: `${missed_count} missed`,
        madeFrom: { policy },
        failed: missed_count > 0,
      };
    },
  },
  {
    name: "manifest",
    id: "TEVPROBER_SHARD_MANIFEST_V1",
    schema: ManifestSchema,
    async open(source) {
      const manifest = await openSealed(ManifestSchema, "manifest_hash", source);
      const { manifest_hash: hash, plan_hash: plan, shards } = manifest;
      return { hash, summary: plural(shards.length, "shard"), madeFrom: { plan } };
    },
  },
  {
    name: "mutation-plan",
    id: "TEVPROBER_MUTATION_PLAN_V1",
    schema: MutationPlanSchema,
    async open({ json, name }) {
      const { hash, plan } = await parseMutationPlan(json, name);
      return { hash, summary: quote(plan.test_id) };
    },
  },
  {
    name: "mutation-report",
    id: "TEVPROBER_MUTATION_REPORT_V1",
    schema: MutationReportSchema,
    async open(source) {
      const report = await openSealed(MutationReportSchema, "report_hash", source);
      const { report_hash: hash, policy_hash: policy, status } = report;
      const madeFrom = policy === null ? {} : { policy };
      return { hash, summary: status, madeFrom, failed: status !== "PASS" };
    },
  },
  {
    name: "receipt",
    id: "TEVPROBER_EXTRACTION_RECEIPT_V1",
    schema: ReceiptSchema,
    async open(source) {
      const receipt = await openSealed(ReceiptSchema, "receipt_hash", source);
      checkReceipt(receipt, source.name);
      const { version, target, distributable, artifact } = receipt;
      return {
        hash: receipt.receipt_hash,
        summary: `${version} for ${target}${distributable ? "" : ", NOT FOR DISTRIBUTION"}`,
        madeFrom: { "source-manifest": receipt.source_manifest_hash },
        artifact,
      };
    },
  },
  {
    name: "source-manifest",
    id: "TEVPROBER_SOURCE_MANIFEST_V1",
    schema: SourceManifestSchema,
    async open(source) {
      const manifest = await openSealed(SourceManifestSchema, "manifest_hash", source);
      return { hash: manifest.manifest_hash, summary: plural(manifest.files.length, "file") };
    },
  },
];

async function openTrace(file: string): Promise<Facts> {
  const { hash, index } = await readTrace(file);
  return { hash, summary: plural(index.tests.length, "test") };
}

/** A sound document, with its file's name and its kind's. */
export type OpenDocument = Facts & { readonly file: string; readonly kind: string };

/** Reads a document of whichever kind it says it is. */
export async function openDocument(text: string, file: string): Promise<OpenDocument> {
  const source = await readSource(text, file);
  const { schema } = source.value;
  const kind = DOCUMENT_KINDS.find(({ id }) => id === schema);
  if (kind) return { ...await kind.open(source), file, kind: kind.name };
  const found = schema === undefined
    ? "it has no schema"
    : `its schema is ${describeValue(schema)}`;
  const hint = `The schemas are ${DOCUMENT_KINDS.map(({ id }) => id).join(", ")}`;
  throw new ProberError("input", `Cannot verify ${quote(file)}: ${found}`, hint);
}

/** Reads a file, which may be a trace or a JSON document of any kind. */
export async function openFile(file: string): Promise<OpenDocument> {
  if (isTraceFile(file)) return { ...await openTrace(file), file, kind: "trace" };
  const text = await readText(file, { what: "a document", maxBytes: DOCUMENT_LIMITS.sealed });
  return await openDocument(text, file);
}
