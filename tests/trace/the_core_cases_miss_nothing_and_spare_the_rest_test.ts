import { testCases } from "../support/cases.ts";

testCases("core", "lean");
