import { testTogether } from "../support/batch.ts";

testTogether("state", "lean");
