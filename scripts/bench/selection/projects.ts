/** The benchmark's projects and peers, and how to run pytest in a copy of a project. */

import { join } from "@std/path/join";

/** A source distribution from PyPI. */
export interface Project {
  /** Its name on PyPI, and its folder in the benchmark's. */
  readonly name: string;
  readonly version: string;
  /** The folder of its package. */
  readonly sources: string;
  /** What its suite needs besides pytest. */
  readonly requirements: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  /** Tests that every tool leaves out, through the project's `addopts`. */
  readonly deselected?: readonly string[];
  /** How many test-breaking faults to find in it. Slow suites get fewer. */
  readonly breaking: number;
  /** Left out of all tuning: it is measured only when named, and reported apart. */
  readonly heldOut?: boolean;
}

export const PROJECTS: readonly Project[] = [
  { name: "click", version: "8.5.1", sources: "src/click", requirements: [], breaking: 55 },
  {
    name: "jinja2",
    version: "3.1.6",
    sources: "src/jinja2",
    requirements: ["markupsafe", "trio"],
    breaking: 90,
  },
  {
    name: "django-tables2",
    version: "3.0.1",
    sources: "django_tables2",
    requirements: [
      "django==6.1.4",
      "pytest-django==4.14.0",
      "django-filter",
      "lxml",
      "openpyxl",
      "psycopg2-binary",
      "pytz",
      "pyyaml",
      "tablib[xls]",
    ],
    env: { DJANGO_SETTINGS_MODULE: "tests.app.settings" },
    breaking: 90,
  },
  {
    name: "pygments",
    version: "2.21.1",
    sources: "pygments",
    requirements: ["wcag-contrast-ratio"],
    breaking: 12,
  },
  {
    name: "sqlglot",
    version: "30.41.0",
    sources: "sqlglot",
    requirements: [
      "duckdb",
      "pandas",
      "python-dateutil",
      "pytz",
      "setuptools",
      "typing-extensions",
    ],
    // These three take more than half of a suite of two minutes, which each fault runs in full.
    deselected: [
      "tests/test_executor.py::TestExecutor::test_execute_tpcds",
      "tests/test_generator.py::TestGenerator::test_generator_memory",
      "tests/test_parser.py::TestParser::test_max_nodes",
    ],
    breaking: 8,
  },
  {
    name: "marshmallow",
    version: "4.4.0",
    sources: "src/marshmallow",
    requirements: ["simplejson", "tzdata"],
    breaking: 25,
    heldOut: true,
  },
];

/** Each peer is installed in a folder of its own, so that only its own runs load it. */
export const PEERS = {
  testmon: "pytest-testmon==2.4.2",
  impacted: "pytest-impacted[fast]==0.36.0",
} as const;

export type Peer = keyof typeof PEERS;

/** A project as it is laid out in the benchmark's folder. */
export interface Prepared extends Project {
  /** The benchmark's folder. */
  readonly bench: string;
  readonly folder: string;
  /** The unpacked distribution, a git repository with one commit. Nothing edits it. */
  readonly source: string;
  readonly pytest: string;
}

export function locate(bench: string, project: Project): Prepared {
  const folder = join(bench, project.name);
  const pytest = join(folder, "env", "bin", "pytest");
  return { ...project, bench, folder, source: join(folder, "source"), pytest };
}

/** The variables with which pytest, started in `copy`, imports that copy's own sources. */
export function variables(project: Prepared, copy: string, peer?: Peer): Record<string, string> {
  const folders = [join(copy, project.sources, "..")];
  if (peer) folders.push(join(project.bench, "peers", peer));
  // Containers often set these, and every run would then compile the whole project again.
  const usual = { PYTHONDONTWRITEBYTECODE: "", PYTHONUNBUFFERED: "" };
  return { ...usual, ...project.env, PYTHONPATH: folders.join(":") };
}
