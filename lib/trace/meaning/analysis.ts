import type { Statement } from "../python/module.ts";
import { Effects } from "./effects.ts";
import { ImportGraph } from "./imports.ts";
import type { Project } from "./names.ts";

/** All that is worked out from a project's source, each part when it is first asked for. */
export interface Analysis {
  readonly project: Project;
  readonly effects: Effects;
  readonly imports: ImportGraph;
}

/** Starts an analysis. Where a recording says so, `ran` tells the statements at import that did. */
export function analysisOf(
  project: Project,
  ran: (path: string, unit: Statement) => boolean = () => true,
): Analysis {
  const effects = new Effects(project);
  return { project, effects, imports: new ImportGraph(project, effects, ran) };
}
