import { testTogether } from "../support/batch.ts";

const options = { spares: false, on: ", on Python 3.11" };

testTogether("core", "pytest8", options);
// Each plan reads its whole project, so one recording for all would cost more than three.
for (
  const names of [
    "classes files functions habits",
    "imports pytest sharing",
    "narrowings registries state",
  ]
) {
  testTogether(names.split(" "), "pytest8", { ...options, alone: false });
}
