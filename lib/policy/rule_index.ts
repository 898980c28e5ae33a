import { entryOf } from "../document/sets.ts";
import { GlobIndex, type Matches } from "./glob_index.ts";
import type { Policy, Rule } from "./policy.ts";

/** What a policy says about one path. */
export interface Ruling {
  /** An authority pattern that it matches. */
  readonly authority: string | undefined;
  /** A `from_trace` rule that it matches. */
  readonly traceRule: Rule | undefined;
  /** Another rule that accounts for the file, or for everything in the folder. */
  readonly rule: Rule | undefined;
  readonly matches: Matches;
}

/** Whether a rule's tests are needed for a path. In a folder, what may match counts. */
export function applies(rule: Rule, { some, all }: Matches): boolean {
  return rule.include.some((glob) => some.has(glob)) && !excludes(rule, all);
}

function excludes(rule: Rule, globs: ReadonlySet<string>): boolean {
  return rule.exclude.some((glob) => globs.has(glob));
}

/** A policy's rules and authority patterns, looked up by path. */
export class RuleIndex {
  readonly #globs: GlobIndex;
  readonly #authority: ReadonlySet<string>;
  readonly #plain = new Map<string, Rule[]>();
  readonly #traced = new Map<string, Rule[]>();

  constructor({ rules, authority_patterns }: Pick<Policy, "rules" | "authority_patterns">) {
    this.#authority = new Set(authority_patterns);
    const globs = [...authority_patterns];
    for (const rule of rules) {
      const byGlob = rule.from_trace ? this.#traced : this.#plain;
      for (const glob of rule.include) entryOf(byGlob, glob, () => []).push(rule);
      for (const glob of rule.include.concat(rule.exclude)) globs.push(glob);
    }
    this.#globs = new GlobIndex(globs);
  }

  /** What the policy says about a path; one that ends in `/` is a folder. Ties go by name. */
  lookUp(path: string): Ruling {
    const matches = this.#globs.match(path);
    const { some, all } = matches;
    let authority: string | undefined;
    for (const glob of some) {
      if (this.#authority.has(glob) && (authority === undefined || glob < authority)) {
        authority = glob;
      }
    }
    return {
      authority,
      traceRule: this.#firstRule(this.#traced, some, all),
      rule: this.#firstRule(this.#plain, all, some),
      matches,
    };
  }

  /**
   * Each rule that applies to any of the paths, with the first such path. A rule is dropped from
   * the search once found, so rules times paths is never paid, even if all match all.
   */
  applying(rulings: Iterable<readonly [path: string, ruling: Ruling]>): Map<Rule, string> {
    const found = new Map<Rule, string>();
    const waiting = new Map<string, readonly Rule[]>();
    for (const [path, { matches }] of rulings) {
      for (const glob of matches.some) {
        const rules = waiting.get(glob) ??
          (this.#plain.get(glob) ?? []).concat(this.#traced.get(glob) ?? []);
        waiting.set(
          glob,
          rules.filter((rule) => {
            if (!found.has(rule) && !this.#excludes(rule, matches.all)) found.set(rule, path);
            return !found.has(rule);
          }),
        );
      }
    }
    return found;
  }

  #firstRule(
    byGlob: ReadonlyMap<string, readonly Rule[]>,
    included: ReadonlySet<string>,
    excluded: ReadonlySet<string>,
  ): Rule | undefined {
    let first: Rule | undefined;
    for (const glob of included) {
      const rule = byGlob.get(glob)?.find((rule) => !this.#excludes(rule, excluded));
      if (rule && (first === undefined || rule.rule_id < first.rule_id)) first = rule;
    }
    return first;
  }

  #excludes(rule: Rule, globs: ReadonlySet<string>): boolean {
    this.#globs.effort.spend(rule.exclude.length);
    return excludes(rule, globs);
  }
}
