import { testTogether } from "../support/batch.ts";

testTogether("imports", "lean");
