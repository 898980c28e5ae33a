import globs from "../../fixtures/conformance/globs.json" with { type: "json" };
import hashes from "../../fixtures/conformance/hashes.json" with { type: "json" };
import modes from "../../fixtures/conformance/modes.json" with { type: "json" };
import reports from "../../fixtures/conformance/reports.json" with { type: "json" };
import type { Vector } from "./vector.ts";

/** The vectors that a build must pass. */
export const VECTORS: readonly Vector[] = [...hashes, ...globs, ...modes, ...reports];
