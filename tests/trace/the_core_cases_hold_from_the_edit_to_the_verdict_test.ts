import { testRuns } from "../support/batch.ts";

testRuns("core", "python313", ", on Python 3.13");
