import type { Vector } from "../../lib/conformance/vector.ts";
import {
  type Fields,
  fullPlan,
  hashOf,
  plan,
  planning,
  policy,
  refusing,
  rule,
  verifying,
} from "./documents.ts";

/** A policy as it is written, whose hash must be that of `normal`. */
function hashing(name: string, normal: Fields, written: Fields | string = normal): Vector {
  return planning(name, written, ["src/a.py"], { stdout: { policy_hash: hashOf(normal) } });
}

function reversed(document: Fields): Fields {
  return Object.fromEntries(Object.entries(document).reverse());
}

/** What is hashed, and what a seal refuses. */
export function hashes(): Vector[] {
  const text = JSON.stringify(policy());
  const sealed = plan();
  const [a, b] = [rule("a", ["lib/**", "src/**"], ["tests/a"]), rule("b", ["b/**"], ["tests/b"])];
  const alone = (name: string, document: unknown, exit: number) =>
    verifying(name, { "plan.json": document }, exit);
  return [
    planning("a plan is exactly this document", policy(), ["src/a.py"], {
      flags: ["--seed", "7"],
      stdout: sealed,
    }),
    planning("a path's spelling and repeats leave a plan alone", policy(), [
      "./src/a.py",
      "src/a.py",
    ], {
      flags: ["--seed", "7"],
      stdout: { plan_hash: sealed.plan_hash },
    }),
    hashing("the order of keys is not hashed", policy(), reversed(policy())),
    hashing(
      "a byte order mark, comments, CRLF and a trailing comma are not hashed",
      policy(),
      `\ufeff// Ours.\r\n${text.slice(0, -1)}, /* end */\r\n}\r\n`,
    ),
    hashing("$schema is not hashed", policy(), policy({ $schema: "policy.schema.json" })),
    hashing(
      "the order of rules, and order and repeats in a set, are not hashed",
      policy({ rules: [a, b] }),
      policy({ rules: [b, { ...a, include: ["src/**", "lib/**", "src/**"] }] }),
    ),
    hashing("a number is hashed by value", policy(), text.replace(":64", ":6.40e1")),
    hashing("an escape is hashed by value", policy(), text.replace("example", "\\u0065xample")),
    hashing("metadata is hashed", policy({ metadata: { team: "billing" } })),
    hashing(
      "keys sort by UTF-16 code unit, not by code point, number or locale",
      policy({ metadata: { "\uff5a": "", "\u{1d54f}": "", é: "", a: "", Z: "", 9: "", 10: "" } }),
    ),
    hashing(
      "text is escaped as RFC 8785 says, and not normalised",
      policy({ metadata: { note: 'tab\t bell\u0007 "quote" \\ / <\u2028> e\u0301 \u00e9' } }),
    ),
    refusing("a repeated key is refused", text.replace("{", '{"version":"2",')),
    refusing("an unknown key is refused", policy({ owner: "billing" })),
    refusing("a repeated rule id is refused", policy({ rules: [a, { ...b, rule_id: "a" }] })),
    refusing("metadata that is not text is refused", policy({ metadata: { count: 1 } })),
    refusing("half a surrogate pair is refused", text.replace("example", "\\ud800")),
    refusing("a policy that claims an authority is refused", text.replace("false", "true")),
    alone("a sealed plan is accepted in any layout", JSON.stringify(reversed(sealed), null, 1), 0),
    alone("a plan that lost a test is refused", { ...sealed, test_ids: [] }, 5),
    alone("a plan with another hash is refused", { ...sealed, plan_hash: "0".repeat(64) }, 5),
    alone("a plan with no hash is refused", { ...sealed, plan_hash: undefined }, 2),
    alone("a sealed plan that claims an authority is refused", plan({ merge_authority: true }), 2),
    alone("a sealed FULL plan with ids is refused", fullPlan({ test_ids: ["tests/a"] }), 2),
    verifying(
      "a plan from another policy is refused",
      { "plan.json": sealed, "policy.json": policy({ version: "2" }) },
      5,
    ),
  ];
}
