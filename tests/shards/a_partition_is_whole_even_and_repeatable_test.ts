import { assert, assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { partition } from "../../lib/run/partition.ts";

const SEEDED = { seed: 5, numRuns: 150 };
const fileOf = (id: string) => id.split("::")[0];

function suiteOf(files: number[][]) {
  return new Map(files.flatMap((times, f) => times.map((ms, t) => [`f${f}.py::t${t}`, ms])));
}

function slowest(parts, durations) {
  return Math.max(
    ...parts.map(({ testIds }) => testIds.reduce((n, id) => n + durations.get(id), 0)),
  );
}

const files = (times, minLength: number) =>
  fc.array(fc.array(times, { minLength, maxLength: 60, size: "max" }), {
    minLength,
    maxLength: 30,
  });

Deno.test("every test is in one part, whatever order the tests come in", () => {
  const property = fc.property(files(fc.nat(5000), 0), fc.integer({ min: 1, max: 9 }), (all, n) => {
    const durations = suiteOf(all);
    const ids = [...durations.keys(), "untimed.py::a", "twice.py::a", "twice.py::a"];
    const parts = partition(ids, n, durations);
    assertEquals(parts.length, n);
    assertEquals(parts.flatMap(({ testIds }) => testIds).sort(), ids.toSorted());
    assertEquals(parts.filter(({ testIds }) => testIds.includes("twice.py::a")).length, 1);
    assertEquals(partition(ids.toReversed(), n, durations), parts);
  });
  fc.assert(property, SEEDED);
});

Deno.test("the slowest part is within 5% of the ideal", () => {
  const times = fc.integer({ min: 1, max: 10 }).map((power) => 25 * 2 ** power);
  const property = fc.property(files(times, 8), fc.integer({ min: 2, max: 8 }), (all, n) => {
    const durations = suiteOf(all);
    const ideal = Math.max(all.flat().reduce((a, b) => a + b) / n, ...all.flat());
    const ratio = slowest(partition([...durations.keys()], n, durations), durations) / ideal;
    assert(ratio <= 1.05, `${ratio}`);
  });
  fc.assert(property, SEEDED);
});

Deno.test("only a file that would unbalance the parts is split", () => {
  const splitFiles = (all: number[][], n: number) => {
    const durations = suiteOf(all);
    const names = partition([...durations.keys()], n, durations)
      .flatMap(({ testIds }) => [...new Set(testIds.map(fileOf))]);
    return [...new Set(names.filter((name, at) => names.indexOf(name) !== at))];
  };
  const file = (tests: number) => Array(tests).fill(100);
  assertEquals(splitFiles([30, 30, 20, 20, 20].map(file), 2), []);
  assertEquals(splitFiles([200, 10, 10, 10, 10].map(file), 3), ["f0.py"]);
  assertEquals(splitFiles([20, 20, 20].map(file), 2).length, 1);
});
