import { testTogether } from "../support/batch.ts";

testTogether("pytest", "lean");
