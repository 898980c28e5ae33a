import { isWithin } from "../changes/change_set.ts";
import { plural, quote, shortList } from "../document/text.ts";
import { fileOf, selects } from "../policy/test_ids.ts";
import * as facts from "../trace/facts.ts";
import { ALWAYS, type Context, type Trace } from "../trace/format/model.ts";
import type { Selection, Why } from "../trace/select/select.ts";
import { describeChange, placeOf } from "./explain.ts";

const TESTS_SHOWN = 5;

const LINKS: Record<Context["kind"], (place: string) => string> = {
  statement: (place) => `the statement at ${place}, which runs at import`,
  import: (place) => `the import of ${place}, which may now raise`,
  store: (place) => `the function at ${place}, which keeps what it works out`,
  fixture: (place) => `a fixture that tests share${place === '""' ? "" : `, from ${place}`}`,
  collector: (place) => `the collection of ${place}`,
  library: (place) => `what a library makes of ${place}`,
  hints: (place) => `the annotations in ${place}`,
  session: () => "pytest's session",
};

function chain(trace: Trace, why: Why): string[] {
  if (typeof why === "string") return [`It always runs, because ${ALWAYS[why]}`];
  const links = why.through.map((number) => trace.context(number))
    .map((context) => `reaches ${LINKS[context.kind](placeOf(context))}`);
  return [describeChange(why.origin), ...links, "reaches the test"];
}

function sparing(trace: Trace, { origins }: Selection, test: number): string[] {
  const paths = [...new Set(origins.map(({ path }) => path))];
  if (paths.length === 0) return ["Nothing has changed since it was recorded"];
  const lines = paths.map((path) => {
    const uses = [facts.anyName(path), facts.content(path)].some((fact) =>
      trace.readers(fact).includes(test)
    );
    return uses
      ? `It uses ${
        quote(path)
      }, but ran none of its changed statements and read none of its changed names`
      : `It ran no code of ${quote(path)}, and read neither the file nor a name in it`;
  });
  return [
    ...shortList(lines, String, TESTS_SHOWN),
    "Nor did it use a value that was built from the changes",
  ];
}

/** The chain from a change to each recorded test that `subject` names, or why it is spared. */
export function explainTraced(trace: Trace, selection: Selection, subject: string): string[] {
  const { tests } = trace.index;
  const named = tests.flatMap((id, test) =>
    isWithin(fileOf(id), fileOf(subject)) && selects(subject, id) ? test : []
  );
  if (named.length === 0) {
    if (!subject.includes("::")) return [];
    const collected = selection.recollect.some(({ path }) => path === fileOf(subject));
    return [
      `${quote(subject)} is not in the trace, ${
        collected ? "so it runs if pytest collects it" : "and its file cannot have gained a test"
      }`,
    ];
  }
  const chosen = named.filter((test) => selection.tests.has(test));
  const shown = (chosen.length > 0 ? chosen : named).slice(0, chosen.length > 0 ? TESTS_SHOWN : 1);
  return [
    ...named.length > 1
      ? [
        `The trace selects ${chosen.length} of the ${plural(named.length, "test")} in ${
          quote(subject)
        }`,
      ]
      : [],
    ...shown.flatMap((test) => {
      const why = selection.tests.get(test);
      const lines = why ? chain(trace, why) : sparing(trace, selection, test);
      return [
        `${quote(tests[test]!)} is ${why ? "in" : "out"}`,
        ...lines.map((line) => `  ${line}`),
      ];
    }),
  ];
}
