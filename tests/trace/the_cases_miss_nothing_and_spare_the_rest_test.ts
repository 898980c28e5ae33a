import { BATCHES, testTogether } from "../support/batch.ts";

for (const names of BATCHES) testTogether(names, "lean");
