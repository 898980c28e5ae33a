import { testCases } from "../support/cases.ts";

testCases("core", "pytest8", { spares: false, on: ", on Python 3.11" });
