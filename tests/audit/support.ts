import { assertEquals } from "@std/assert";
import { type CallOptions, Project, rule } from "../support/project.ts";

/** A shop whose cart uses its tax. */
export const SHOP = {
  "pytest.ini": "[pytest]\npythonpath = .\n",
  "shop/__init__.py": "",
  "shop/tax.py": "RATE = 20\n\n\ndef tax(net):\n    return net * RATE // 100\n",
  "shop/cart.py": "from shop.tax import tax\n\n\ndef total(net):\n    return net + tax(net)\n",
  "tests/test_tax.py": "from shop.tax import tax\n\n\ndef test_tax():\n    assert tax(100) == 20\n",
  "tests/test_cart.py":
    "from shop.cart import total\n\n\ndef test_total():\n    assert total(100) == 120\n",
};

/** Rules that forget that the cart uses the tax. */
export const FORGETFUL = {
  authority_patterns: ["tests/**"],
  rules: [
    rule("tax", ["shop/tax.py"], ["tests/test_tax.py"]),
    rule("cart", ["shop/cart.py"], ["tests/test_cart.py"]),
  ],
};

export const TOTAL = "tests/test_cart.py::test_total";

/** The shop in git, with a policy. */
export async function shop(files = {}, policy: Record<string, unknown> = FORGETFUL) {
  const project = new Project({ ...SHOP, ...files });
  project.writePolicy(policy);
  await project.commit("Open the shop");
  return project;
}

/** Runs `audit`, which must exit with `code`, and gives its document and messages. */
export async function audit(project: Project, code: number, args: string[], options?: CallOptions) {
  const result = await project.cli(["audit", ...args], options);
  assertEquals(result.code, code, result.stderr);
  return { ...result.stdout && JSON.parse(result.stdout), stderr: result.stderr };
}
