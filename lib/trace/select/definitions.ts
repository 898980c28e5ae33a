import { entryOf } from "../../document/sets.ts";
import { align, type Pair, walkRecorded } from "../align.ts";
import * as facts from "../facts.ts";
import type { Fact } from "../facts.ts";
import type { Members, Recorded } from "../format/model.ts";
import { ownStores } from "../meaning/methods.ts";
import { isSpecial } from "../meaning/names.ts";
import { isCollected, isTestMethod, linkOf, nameWrites, unitWrites } from "../meaning/units.ts";
import { isConftest } from "../paths.ts";
import { enclosing, type Statement, walk } from "../python/module.ts";
import type { Step } from "../steps.ts";
import type { Comparison } from "./comparison.ts";
import { compareFunction, type Gap, gapsIn, lineOf, stateWrittenBy } from "./functions.ts";
import { Holders, isLookedUpOutside } from "./members.ts";
import type { Seed } from "./reach.ts";

/** The statement around a block, then and now, and the class that the block's names belong to. */
interface Around {
  readonly before?: Recorded;
  readonly after?: Statement;
  readonly owner?: Recorded | undefined;
}

/** Methods that run as other classes are defined. */
const CLASS_HOOKS = /^__(init_subclass|set_name)__$/;

/** The contexts of some recorded statements and of all those inside them that run at import. */
export function contextsOf(statements: readonly Recorded[]): number[] {
  const contexts: number[] = [];
  walkRecorded(statements, ({ context, dormant, kind }) => {
    if (context >= 0 && !dormant) contexts.push(context);
    return kind !== "def";
  });
  return contexts;
}

/** Compares the statements that run when a module is imported, and sows what has changed. */
export class DefinitionComparer {
  readonly #comparison: Comparison;
  readonly #path: string;
  readonly #holders = new Map<Recorded, Holders>();

  constructor(comparison: Comparison) {
    this.#comparison = comparison;
    this.#path = comparison.module.path;
  }

  #holdersOf(definition: Recorded): Holders {
    return entryOf(
      this.#holders,
      definition,
      () => new Holders(this.#comparison.trace, this.#path, contextsOf([definition])),
    );
  }

  /** A new name also appears in every module that takes all of this one's. */
  #starred(name: string): Fact[] {
    const { trace } = this.#comparison;
    const takers = new Set([this.#path]);
    for (const path of takers) {
      for (const next of trace.module(path)?.starredBy ?? []) takers.add(next);
    }
    return [...takers].slice(1).flatMap((path) => {
      const { role } = trace.module(path)!;
      return [...nameWrites(path, role, name), ...isCollected(role) ? [facts.loads(path)] : []];
    });
  }

  /** Whether anything was seen to change the value of one of the module's names. */
  #isChanged(name: string): boolean {
    const { trace } = this.#comparison;
    const fact = facts.name(this.#path, name);
    return trace.readers(fact).some((reader) =>
      reader >= trace.index.tests.length && trace.context(reader).writes.includes(fact)
    );
  }

  /** Whether a new function may run with no new call: a test, a fixture, or an old class's method. */
  #runsUnasked(definition: Statement, isAlone: boolean): boolean {
    const { trace, role } = this.#comparison;
    if (isCollected(role) || isConftest(this.#path)) return true;
    if (!isAlone || !enclosing(definition)) return false;
    return isSpecial(definition.name) || trace.readers(facts.attribute(definition.name)).length > 0;
  }

  /** What a new statement changes. `deep` adds the statements inside it. */
  #writesOf(statement: Statement, deep: boolean): Fact[] {
    const comparison = this.#comparison;
    const { analysis: { effects }, role } = comparison;
    const path = this.#path;
    const written = [facts.namespace(path)];
    walk([statement], (unit) => {
      if (unit.forTypes) return false;
      written.push(...unitWrites(effects, path, role, unit), ...effects.writesBeneath(path, unit));
      if (!unit.inert) written.push(facts.loads(path));
      const aliased = effects.aliasedBy(path, unit);
      if (aliased.length > 0 && unit.uses.binds.some((name) => this.#isChanged(name))) {
        written.push(...aliased);
      }
      if (!enclosing(unit)) written.push(...unit.uses.binds.flatMap((name) => this.#starred(name)));
      if (deep && unit.kind === "def" && this.#runsUnasked(unit, unit === statement)) {
        written.push(...stateWrittenBy(comparison, unit.body, CLASS_HOOKS.test(unit.name)));
      }
      return deep && unit.kind !== "def";
    });
    return written;
  }

  /** Those who can tell that a method has come, gone or changed, if that is fewer than its class's users. */
  #memberUsers(
    { owner }: Around,
    before: Recorded | undefined,
    after: Statement | undefined,
  ): Members[] | undefined {
    const { trace, role } = this.#comparison;
    if (!owner) return undefined;
    const member = after ? facts.attribute(after.name) : before!.name;
    if (after && isTestMethod(role, after)) {
      // It may take the place of an inherited test, under the same id.
      const holders = this.#holdersOf(owner);
      const named = trace.index.tests.flatMap((id, test) =>
        id.includes(`::${after.name}`) ? test : []
      );
      return [named.filter((test) => holders.has(test)), ...holders.reading([member])];
    }
    const { names } = this.#comparison.analysis.effects;
    const isPlain = (before?.plain ?? true) && (!after || names.isPlain(this.#path, after));
    if (!isPlain || isLookedUpOutside(trace, member)) return undefined;
    const users = this.#holdersOf(owner).reading([
      member,
      facts.assigned(member),
      facts.lookedUp(member),
      facts.REFLECTS,
    ]);
    return after ? [...users, this.#shadowed(owner, after.name)] : users;
  }

  /** The annotations and the members of a class that spell a name, which a method can take over. */
  #shadowed(owner: Recorded, name: string): Members {
    const { trace } = this.#comparison;
    const members = new Set(contextsOf(owner.body));
    return trace.readers(facts.name(this.#path, name)).filter((reader) =>
      members.has(reader) ||
      reader >= trace.index.tests.length && trace.context(reader).kind === "hints"
    );
  }

  /** The collection of each file in which pytest finds a class, or one that inherits from it. */
  #showers(owner: Recorded): Fact[] {
    const { trace } = this.#comparison;
    return this.#holdersOf(owner).reading([facts.SHOWS_CLASS]).flat()
      .map((context) => facts.loads(trace.context(context).path));
  }

  /** A seed for one statement that has come, gone, or kept its name and changed its header. */
  #seed(
    around: Around,
    line: number,
    before: Recorded | undefined,
    after: Statement | undefined,
  ): Seed {
    const path = this.#path;
    const origin = (step: Step) => ({ path, line, step });
    if (this.#comparison.role === "script") {
      return { origin: origin("module"), facts: [facts.namespace(path)] };
    }
    const users = this.#memberUsers(around, before, after);
    const gone = before && !after ? [facts.loads(path), facts.namespace(path)] : [];
    const written = after ? this.#writesOf(after, !before) : [];
    if (users) {
      const link = linkOf(path, (around.after!.name ? around.after : enclosing(around.after!))!);
      // Its old context holds only what decorators did, and leads to the class if it is not a test.
      const old = before && after && !before.plain ? [before.context] : [];
      return {
        origin: origin("member"),
        contexts: [before?.ran ?? [], old, ...users],
        facts: [...gone, ...written, ...before ? [] : this.#showers(around.owner!)].filter((fact) =>
          fact !== link && fact !== facts.namespace(path)
        ),
        keepsKeys: true,
      };
    }
    const old = !before ? [] : after ? [before.context] : contextsOf([before]);
    return {
      origin: origin(around.owner || (after ?? before)!.kind === "class" ? "class" : "name"),
      contexts: [old],
      facts: [...gone, ...written],
    };
  }

  /** For a definition whose docstring or annotations alone have changed. */
  #notesSeed(around: Around, before: Recorded, after: Statement): Seed {
    const { trace, role, analysis } = this.#comparison;
    const path = this.#path;
    const isOpen = (each: Statement | undefined) =>
      each && analysis.effects.names.openness(path, each);
    const isTest = isTestMethod(role, after);
    if (role === "script" || isOpen(after) || !isTest && isOpen(enclosing(after))) {
      return this.#seed(
        isTest ? around : { ...around, owner: undefined },
        after.line,
        before,
        after,
      );
    }
    const lookers = after.kind === "class" || isSpecial(after.name) ? [facts.INTROSPECTS] : [
      facts.handled(after.name),
      ...around.owner ? [facts.REFLECTS, facts.lookedUp(before.name)] : [facts.SEARCHES_MODULES],
    ];
    const introspects = new Set(isTest ? trace.readers(facts.INTROSPECTS) : []);
    return {
      origin: { path, line: after.line, step: around.owner ? "member" : "name" },
      contexts: [
        ...this.#holdersOf(around.owner ?? before).reading(lookers),
        before.ran.filter((context) => introspects.has(context)),
      ],
      facts: [facts.signature(path, after.name), ...after.inert ? [] : [facts.loads(path)]],
      keepsKeys: true,
    };
  }

  /** For a function whose parameters have changed, if only its calls and inspections can tell. */
  #callsSeed(around: Around, before: Recorded, after: Statement): Seed | undefined {
    const { trace, role } = this.#comparison;
    const path = this.#path;
    const isHook = role !== "module" || isConftest(path) || after.name.startsWith("pytest_");
    if (isHook || !before.binding || before.binding !== after.binding) return undefined;
    if (trace.readers(facts.COARSE).length > 0) return undefined;
    const notes = before.notes === after.notes ? undefined : this.#notesSeed(around, before, after);
    const misfits = this.#holdersOf(around.owner ?? before).reading([facts.MISFITS]);
    return {
      origin: { path, line: after.line, step: "function" },
      contexts: [before.ran, ...misfits, ...notes?.contexts ?? []],
      facts: [
        facts.signature(path, after.name),
        ...after.inert ? [] : [facts.loads(path)],
        ...notes?.facts ?? [],
      ],
    };
  }

  #sow(seed: Seed, dormant: boolean, { after }: Around): void {
    if (!dormant) return void this.#comparison.seeds.push(seed);
    const wakers = [];
    for (let outer = after; outer; outer = outer.parent) {
      if (!outer.name) wakers.push(linkOf(this.#path, outer));
    }
    this.#comparison.asleep.push({ wakers, seed });
  }

  /** Sows what a new test changes inside the attributes that its class may share. */
  #sowSpoils({ body, line }: Statement): void {
    const shared: Fact[] = [];
    walk(body, (statement) => {
      for (const { target: { names: [, name] } } of ownStores(statement)) {
        if (name) shared.push(facts.sharedAttribute(name));
      }
    });
    const origin = { path: this.#path, line, step: "state" } as const;
    if (shared.length > 0) {
      this.#comparison.seeds.push({ origin, facts: shared, afterImport: true });
    }
  }

  #gap(gap: Gap, pairs: readonly Pair[], around: Around, dormant: boolean): void {
    const { removed, inserted } = gap;
    const fills = around.owner !== undefined && inserted.length > 0 &&
      inserted.every(({ literal, kind }) => literal === "collection" || kind === "def");
    const sow = (seed: Seed, asleep: boolean) =>
      this.#sow(fills ? { ...seed, keepsKeys: true } : seed, asleep, around);
    for (const after of inserted) {
      if (after.forTypes) continue;
      sow(this.#seed(around, after.line, undefined, after), dormant);
      if (around.owner && isTestMethod(this.#comparison.role, after)) this.#sowSpoils(after);
    }
    const line = lineOf(gap, pairs, around.after);
    for (const before of removed) {
      // What never ran can go unnoticed: it could only have done more.
      if (!before.dormant) sow(this.#seed(around, line, before, undefined), false);
    }
  }

  /** Compares one block. */
  block(
    before: readonly Recorded[],
    after: readonly Statement[],
    around: Around = {},
    areClauses = false,
  ): void {
    const pairs = align(before, after);
    const dormant = around.before !== undefined &&
      (around.before.dormant ||
        !areClauses && !around.before.name && before.every((each) => each.dormant));
    for (const gap of gapsIn(pairs)) this.#gap(gap, pairs, around, dormant);
    const moved = pairs.flatMap(([, now]) => now ?? []).find((now, place) => now !== after[place]);
    if (moved) {
      // Only a circular import, or whoever lists the module's names, can tell.
      const origin = { path: this.#path, line: moved.line, step: "name" } as const;
      const written = [facts.loads(this.#path), facts.namespace(this.#path)];
      this.#comparison.seeds.push({ origin, facts: written });
    }
    for (const [old, now] of pairs) {
      if (!old || !now || old.text !== 0 && old.text === now.text) continue;
      if (old.hash !== now.hash) {
        const seed = this.#callsSeed(around, old, now) ?? this.#seed(around, now.line, old, now);
        this.#sow(seed, old.dormant, around);
      } else if (old.notes !== now.notes) {
        this.#sow(this.#notesSeed(around, old, now), old.dormant, around);
      }
      const inner = { before: old, after: now, owner: now.kind === "class" ? old : around.owner };
      if (now.kind === "def") compareFunction(this.#comparison, old, now);
      else {
        this.block(old.body, now.body, inner);
        this.block(old.clauses, now.clauses, inner, true);
      }
    }
  }
}
