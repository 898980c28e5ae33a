import { testTogether } from "../support/batch.ts";

testTogether("newest", "lean");
