import { entryOf, sortedSet } from "../document/sets.ts";
import { escapeGlob } from "./glob.ts";
import { GlobIndex } from "./glob_index.ts";
import type { PolicyDocument } from "./schema.ts";

/** Packaging, lock and pytest configuration files, which can change any test's result. */
const AUTHORITY_PATTERNS = [
  "pyproject.toml",
  "setup.py",
  "setup.cfg",
  "MANIFEST.in",
  "*requirements*.{txt,in}",
  "constraints*.txt",
  "requirements/",
  "*.lock",
  "pylock*.toml",
  "Pipfile",
  "environment.{yml,yaml}",
  "{uv,poetry,pdm,hatch,pixi}.toml",
  ".python-version",
  "{,.}pytest.{ini,toml}",
  "tox.{ini,toml}",
  "noxfile.py",
  ".coveragerc",
  "conftest.py",
];

const DOCUMENTATION =
  /^(docs?\/|(README|CHANGE|LICEN[CS]E|NOTICE|AUTHORS|COPYING)[^/]*$|[^/]*\.(md|rst)$)/;

/** The id that stands for the project's whole default suite. */
const SUITE = ".";

const AREAS = ["code", "documentation", "other_files"] as const;

type Area = typeof AREAS[number];

/**
 * A first policy for a project with these files. A layout does not show which tests
 * need which files, so no rule leaves a test out until its owner says so.
 */
export function starterPolicy(name: string, files: readonly string[]): PolicyDocument {
  const index = new GlobIndex(AUTHORITY_PATTERNS);
  const authority = new Set<string>();
  const filesByTop = new Map<string, string[]>();
  for (const file of files) {
    const matched = index.match(file).all;
    for (const glob of matched) authority.add(glob);
    if (matched.size === 0) entryOf(filesByTop, file.replace(/\/.*/s, "/"), () => []).push(file);
  }
  filesByTop.set(".tevprober/", []);
  const areas = new Map<Area, string[]>();
  for (const [top, held] of filesByTop) {
    entryOf(areas, areaOf(top, held), () => []).push(escapeGlob(top));
  }
  return {
    schema: "TEVPROBER_REPOSITORY_POLICY_V1",
    policy_id: name || "project",
    version: "1",
    max_changed_paths: 1000,
    default_test_ids: [],
    authority_patterns: sortedSet(authority),
    rules: AREAS.filter((area) => areas.has(area)).map((area) => ({
      rule_id: area,
      include: sortedSet(areas.get(area)!),
      exclude: [],
      test_ids: [SUITE],
      reasons: [area],
    })),
    exact_campaigns: [],
    metadata: {},
    authority: {
      formal_proof: false,
      execution_policy: false,
      release: false,
      promotion: false,
      merge: false,
      consumer_refactor: false,
    },
  };
}

function areaOf(top: string, held: readonly string[]): Area {
  if (DOCUMENTATION.test(top)) return "documentation";
  return held.some((file) => file.endsWith(".py")) ? "code" : "other_files";
}
