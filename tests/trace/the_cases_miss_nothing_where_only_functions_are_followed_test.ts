import { BATCHES, testTogether } from "../support/batch.ts";

for (const names of BATCHES) {
  const alone = names.includes("core");
  testTogether(names, "pytest8", { spares: false, alone, on: ", on Python 3.11" });
}
