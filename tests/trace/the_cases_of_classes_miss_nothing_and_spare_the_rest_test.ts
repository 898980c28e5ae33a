import { testTogether } from "../support/batch.ts";

testTogether("classes", "lean");
