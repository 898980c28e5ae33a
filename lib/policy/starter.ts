import { sortedSet } from "../document/sets.ts";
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
];

/** What only people and other tools read, unless a recording shows a test reading it. */
const TEST_FREE = {
  documentation: [
    "{doc,docs}/",
    "*.{md,rst}",
    "{README,CHANGE,LICEN,NOTICE,AUTHORS,COPYING,CONTRIBUTING}*",
    "{changes,changelog,changelog.d,newsfragments}/",
    "**/README.{md,rst}",
    "{.readthedocs,mkdocs}.{yml,yaml}",
  ],
  samples: ["{example,examples}/", "{benchmark,benchmarks}/"],
  stubs: ["**/*.pyi"],
  translations: ["**/*.{po,pot,mo}"],
  tooling: [
    ".{github,gitlab,circleci,devcontainer,vscode,idea}/",
    ".{gitignore,editorconfig,mailmap,git-blame-ignore-revs,flake8,gitlab-ci.yml}",
    ".pre-commit-config.yaml",
    "{,.}{ruff.toml,mypy.ini,pylintrc,codecov.yml,codecov.yaml}",
    ".{dockerignore,isort.cfg,yamllint,prettierrc,prettierignore}",
    "{CODEOWNERS,CITATION.cff,pyrightconfig.json,renovate.json,renovate.json5}",
  ],
};

/** The ways from the root to itself and to each folder above it that holds one of the files. */
function levelsOf(files: readonly string[]): string[] {
  return sortedSet(["", ...files.map((file) => /^(\.\.\/)*/.exec(file)![0])]);
}

/** Those of some globs that match a file. A file that is not there yet gives FULL when it comes. */
function matching(globs: readonly string[], files: readonly string[]): string[] {
  const index = new GlobIndex(levelsOf(files).flatMap((up) => globs.map((glob) => up + glob)));
  return sortedSet(files.flatMap((file) => [...index.match(file).all]));
}

/**
 * A first policy for a repository with these files, those above the root included: a trace decides,
 * except where it cannot know.
 */
export function starterPolicy(name: string, files: readonly string[]): PolicyDocument {
  const rule = (id: string, include: string[]) => ({
    rule_id: id,
    include,
    exclude: [],
    test_ids: [],
    reasons: [id],
  });
  const testFree = Object.entries(TEST_FREE).map(([id, globs]) => rule(id, matching(globs, files)));
  return {
    schema: "TEVPROBER_REPOSITORY_POLICY_V1",
    policy_id: name || "project",
    version: "1",
    max_changed_paths: 1000,
    default_test_ids: [],
    authority_patterns: matching(AUTHORITY_PATTERNS, files),
    rules: [
      {
        ...rule("traced", levelsOf(files).map((up) => `${up}**`)),
        reasons: ["trace"],
        from_trace: true,
      },
      ...testFree.filter(({ include }) => include.length > 0),
    ],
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
