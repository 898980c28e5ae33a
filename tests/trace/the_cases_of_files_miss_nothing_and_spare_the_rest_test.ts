import { testTogether } from "../support/batch.ts";

testTogether("files", "lean");
