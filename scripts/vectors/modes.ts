import type { Vector } from "../../lib/conformance/vector.ts";
import { type Fields, fullPlan, plan, planning, policy, POWERS, rule } from "./documents.ts";

const POLICY_PATH = ".tevprober/repository.json";
const [SMOKE, ALL, TAX] = ["tests/test_smoke.py", "tests/test_all.py", "tests/test_tax.py"];

function campaign(campaign_id: string, changed_paths: string[]): Fields {
  return { campaign_id, changed_paths, test_ids: ["tests/test_move.py"], reasons: ["move"] };
}

const POLICY = policy({
  max_changed_paths: 3,
  default_test_ids: [SMOKE],
  authority_patterns: ["src/build.py"],
  rules: [
    rule("tax", ["src/tax/"], [TAX]),
    rule("source", ["src/"], [ALL]),
    rule("free", ["docs/", ".tevprober/"], []),
  ],
  exact_campaigns: [campaign("move", ["src/a.py", "src/build.py"]), campaign("own", [POLICY_PATH])],
});

const MOVED = ["src/a.py", "src/build.py"];

/** A name, the changed paths, and the mode, ids and flags. */
const DECISIONS: readonly (readonly [string, string[], string, string[], ...string[]])[] = [
  ["a rule gives its tests and the default ones", ["src/a.py"], "CAUSAL", [ALL, SMOKE]],
  ["every matching rule counts", ["src/tax/a.py"], "CAUSAL", [ALL, SMOKE, TAX]],
  ["a rule with no ids needs only the default tests", ["docs/a.md"], "CAUSAL", [SMOKE]],
  ["exactly max_changed_paths is not too many", ["src/a", "src/b", "src/c"], "CAUSAL", [
    ALL,
    SMOKE,
  ]],
  ["one more path is FULL", ["src/a", "src/b", "src/c", "src/d"], "FULL", []],
  ["one uncovered path is FULL", ["src/a.py", "tools/gen.py"], "FULL", []],
  ["an authority path is FULL although a rule covers it", ["src/build.py"], "FULL", []],
  ["the policy file is FULL although a rule covers it", [POLICY_PATH], "FULL", []],
  ["--full is FULL", ["src/a.py"], "FULL", [], "--full"],
  ["a campaign is never chosen by itself", MOVED, "FULL", []],
  [
    "a campaign gives exactly its tests",
    MOVED,
    "FOCUSED",
    ["tests/test_move.py"],
    "--campaign=move",
  ],
  ["a campaign that lacks a path is HOLD", ["src/a.py"], "HOLD", [], "--campaign=move"],
  ["a campaign with another path is HOLD", [...MOVED, "docs/a.md"], "HOLD", [], "--campaign=move"],
  ["an unknown campaign is HOLD", MOVED, "HOLD", [], "--campaign=none"],
  ["a campaign cannot cover the policy", [POLICY_PATH], "HOLD", [], "--campaign=own"],
  ["no change is HOLD", [], "HOLD", []],
  [
    "a path that leaves the root is HOLD, even with --full",
    ["src/../../a.py"],
    "HOLD",
    [],
    "--full",
  ],
];

function running(name: string, sealed: Fields, exit_code: number): Vector {
  const args = ["run", "--root", "{root}", "--plan", "{root}/probe-plan.json"];
  return { name, files: { "probe-plan.json": sealed }, args, exit_code };
}

/** Which mode a change gets, and which plans never run. */
export function modes(): Vector[] {
  const denied = Object.fromEntries(POWERS.map((power) => [`${power}_authority`, false]));
  const flags = ["--format", "ids"];
  const traced = policy({ rules: [{ ...rule("traced", ["src/"], []), from_trace: true }] });
  const hold = { mode: "HOLD", reasons: ["no_changes"], causes: [{ kind: "no_changes" }] };
  return [
    ...DECISIONS.map(([name, paths, mode, test_ids, ...flags]) =>
      planning(name, POLICY, paths, {
        flags,
        exit: mode === "HOLD" ? 3 : 0,
        stdout: { mode, test_ids, ...denied },
      })
    ),
    planning("a trace rule with no trace is FULL", traced, ["src/a.py"], {
      stdout: { mode: "FULL", test_ids: [] },
    }),
    planning("ids are printed one to a line", POLICY, ["src/a.py"], {
      flags,
      stdout: `${ALL}\n${SMOKE}\n`,
    }),
    planning("FULL as ids prints nothing and exits 4", POLICY, ["a.py"], {
      flags,
      exit: 4,
      stdout: "",
    }),
    running("FULL does not run without --allow-full", fullPlan(), 4),
    running("HOLD never runs", fullPlan({ ...hold, changed_paths: [] }), 3),
    running("an edited plan never runs", { ...plan(), test_ids: [] }, 5),
  ];
}
