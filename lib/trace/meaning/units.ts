import * as facts from "../facts.ts";
import type { Fact } from "../facts.ts";
import type { Role } from "../format/model.ts";
import { baseOf, folderOf, isConftest } from "../paths.ts";
import { enclosing, type Module, type Statement, walk } from "../python/module.ts";
import { plainString } from "../python/syntax.ts";
import type { Effects } from "./effects.ts";
import { fixtureCall, isAutouse } from "./names.ts";

/** Names that pytest or unittest look for in a file of tests. */
const TEST_FILE_HOOKS = /^(pytest|set_?up|tear_?down|load_tests$|__test__$|\*$)/i;
const PACKAGE_HOOKS = /^(set_?up|tear_?down)(_?module)?$/i;
/** Names through which Python finds a module's other names. */
const MODULE_HOOKS = /^__(getattr|dir|path)__$/;
const CONFTEST_HOOKS = /^(pytest_|collect_ignore|\*$)/;

/** The fact that a statement at import reads from the one around it, or writes to it. */
export function linkOf(path: string, parent: Statement): Fact {
  return parent.kind === "class"
    ? facts.members(path, parent.name)
    : facts.branch(path, parent.hash);
}

/** Whether a statement's exceptions may be caught by one around it. */
export function isInTry(statement: Statement): boolean {
  for (let outer = statement.parent; outer; outer = outer.parent) {
    if (outer.type === "try_statement" || outer.type === "with_statement") return true;
  }
  return false;
}

/** Whether pytest collects tests from a file. */
export const isCollected = (role: Role): boolean => role === "tests" || role === "shared";

/** Whether a member of a class is a test, which matters to nothing but itself. */
export function isTestMethod(role: Role, { kind, name }: Statement): boolean {
  return isCollected(role) && kind === "def" && name.startsWith("test");
}

/** Where a file's fixtures apply: the file, a conftest's folder, or everywhere. */
export function fixtureScope(path: string, role: Role): string {
  return isConftest(path) ? folderOf(path) : role === "tests" ? path : "";
}

/** What changes when a top-level name is bound anew, including what pytest makes of the name. */
export function nameWrites(path: string, role: Role, name: string): Fact[] {
  const written = facts.rebinding(path, name);
  if (isConftest(path) && CONFTEST_HOOKS.test(name)) written.push(facts.PROCESS);
  if (isCollected(role) && TEST_FILE_HOOKS.test(name)) written.push(facts.under(path));
  if (baseOf(path) === "__init__.py" && PACKAGE_HOOKS.test(name)) {
    written.push(facts.under(folderOf(path)));
  }
  if (MODULE_HOOKS.test(name)) written.push(facts.anyName(path));
  return written;
}

function pytestWrites(effects: Effects, path: string, role: Role, statement: Statement): Fact[] {
  const scope = fixtureScope(path, role);
  const fixture = fixtureCall(statement);
  // One in a class acts on that class's tests alone, which are among its users.
  if (fixture && enclosing(statement) && !isTestMethod(role, statement)) return [];
  if (fixture) {
    const renamed = fixture.keywords.get("name");
    const name = renamed ? plainString(renamed) : statement.name;
    return isAutouse(fixture) || name === undefined
      ? [facts.under(scope)]
      : [facts.fixtureName(scope, name)];
  }
  if (statement.kind === "def") {
    const isHook = role !== "tests" && statement.name.startsWith("pytest_");
    return isHook ? [facts.PROCESS] : [];
  }
  if (!isCollected(role) && !isConftest(path) || statement.kind === "class") return [];
  const { binds, calls } = statement.uses;
  if (calls.some(({ use, name }) => use === "discarded" || name.endsWith("fixture"))) {
    return [facts.under(isConftest(path) ? scope : path)];
  }
  if (statement.inert && statement.values.length === 0) return [];
  // An import or an assignment may bring in a fixture that was defined elsewhere.
  const meaning = statement.imported && effects.names.imported(path, statement.imported);
  if (meaning?.ambient) return [facts.under(scope)];
  return meaning?.module === undefined ? binds.map((name) => facts.fixtureName(scope, name)) : [];
}

/** What changes when a statement at import does, apart from what the code beneath it writes. */
export function unitWrites(
  effects: Effects,
  path: string,
  role: Role,
  statement: Statement,
): Fact[] {
  const owner = enclosing(statement);
  const written = [
    ...owner ? [] : statement.uses.binds.flatMap((name) => nameWrites(path, role, name)),
    ...owner && !isTestMethod(role, statement) ? [linkOf(path, owner)] : [],
    ...effects.writes(path, statement),
    ...effects.writesAtImport(path, statement),
    ...pytestWrites(effects, path, role, statement),
  ];
  if (statement.uses.calls.some(({ use }) => use === "base")) {
    written.push(facts.attribute("__subclasses__"));
  }
  const isBlock = !statement.name && statement.body.length + statement.clauses.length > 0;
  if (isBlock) written.push(linkOf(path, statement));
  for (let outer = statement.parent; outer; outer = outer.parent) {
    // In a loop or a `try`, one statement decides whether the others run.
    const steers = !outer.name && /^(for|while|try|with)_statement$/.test(outer.type);
    if (steers && !statement.inert) written.push(linkOf(path, outer));
  }
  // An import's value cannot make it raise, and the module that it loads answers for itself.
  if (!statement.inert && !statement.imported || isCollected(role)) written.push(facts.loads(path));
  return written;
}

/** What importing a module changes outside itself, given what each of its statements writes. */
export function moduleEffects(
  module: Module,
  writesOf: (unit: Statement) => Iterable<Fact>,
): Fact[] {
  const { path } = module;
  const written = new Set<Fact>();
  const own = [facts.loads(path), facts.anyName(path)];
  walk(module.body, (unit) => {
    for (const fact of writesOf(unit)) written.add(fact);
    own.push(linkOf(path, unit), ...unit.uses.binds.flatMap((name) => facts.rebinding(path, name)));
    return unit.kind !== "def";
  });
  for (const fact of own) written.delete(fact);
  return [...written];
}

/** The same for a module that has not been seen to run, from its source alone. */
export function likelyEffects(effects: Effects, module: Module): Fact[] {
  const { path } = module;
  return moduleEffects(
    module,
    (unit) =>
      unit.forTypes
        ? []
        : [...unitWrites(effects, path, "module", unit), ...effects.writesBeneath(path, unit)],
  );
}
