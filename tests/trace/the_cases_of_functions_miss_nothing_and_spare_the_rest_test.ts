import { testTogether } from "../support/batch.ts";

testTogether("functions", "lean");
