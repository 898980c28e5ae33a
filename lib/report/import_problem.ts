import { quote } from "../document/text.ts";
import { join } from "../io/path.ts";
import { statOrNull } from "../io/read.ts";
import type { Problem } from "../run/results.ts";
import type { Verdict } from "../run/verdict.ts";

/** Names a module that lies in the root and was not found: the suite expects `python -m pytest`. */
export function importProblems(root: string, { status, problems, details }: Verdict): Problem[] {
  if (status === "PASS") return [];
  const names = new Set(
    [...problems, ...details].flatMap(({ message }) =>
      /No module named '(\w+)'/.exec(message)?.[1] ?? []
    ),
  );
  const inRoot = [...names].find((name) =>
    [`${name}.py`, join(name, "__init__.py")].some((file) => statOrNull(join(root, file)))
  );
  return inRoot === undefined ? [] : [{
    message: `${quote(inRoot)} is in the project's root, but pytest did not import from there`,
    hint: 'If you run `python -m pytest`, put "runner": {"pythonpath": ["."]} in the policy',
  }];
}
