import { assertEquals } from "@std/assert";
import { runPlan } from "../../lib/report/run_plan.ts";
import { runJobs } from "../../lib/run/jobs.ts";
import { judge } from "../../lib/run/verdict.ts";
import { shardSelection } from "../../lib/shards/manifest.ts";
import { mergeReports } from "../../lib/shards/merge.ts";
import { shardPlan } from "../../lib/shards/shard_plan.ts";
import { type Project, rule } from "../support/project.ts";
import { planOf as planFor } from "../plan/support.ts";
import { outcomesOf, requestFor } from "../run/support.ts";

/** A plan that names `ids`, or without them a FULL one. */
export function planOf(ids?: string[], fields = {}, request = {}) {
  const rules = [rule("source", ["src/**"], ids ?? [])];
  return planFor({ rules, ...fields }, ["src/a.py"], { full: !ids, ...request });
}

export function optionsFor(project: Project, env = {}) {
  return { root: project.root, env: { ...requestFor(project, {}).env, ...env }, allowFull: true };
}

/** Shards a plan, runs each shard and merges. `envOf` gives each shard's machine its variables. */
export async function runSharded(project: Project, plan, count: number, envOf = (_) => ({})) {
  const { manifest } = await shardPlan(plan, count, optionsFor(project, envOf(0)));
  const reports = [];
  for (let index = 1; index <= count; index++) {
    const selection = shardSelection(plan, manifest, index);
    const report = await runPlan(plan, { ...optionsFor(project, envOf(index)), selection });
    reports.push({ name: `shard-${index}.json`, report });
  }
  return { manifest, reports, merged: await mergeReports(plan, manifest, reports) };
}

/** Runs a selection in two jobs. `started` has each job's ids in the order in which they ran. */
export async function runInJobs(project: Project, selection, options = {}) {
  const session = await runJobs(requestFor(project, selection, { jobs: 2, ...options }));
  const verdict = judge(selection, session);
  const started = (session.parts ?? [session])
    .map(({ events }) => events.flatMap((event) => event.type === "start" ? event.id : []));
  return { ...session, ...verdict, started, outcomes: outcomesOf(verdict) };
}

export function assertExit({ code, stderr }, expected: number) {
  assertEquals(code, expected, stderr);
}
