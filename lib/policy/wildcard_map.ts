import { entryOf } from "../document/sets.ts";
import { compileWildcard, type Wildcard } from "./wildcard.ts";

interface Entry<T> {
  readonly wildcard: Wildcard;
  readonly value: T;
}

/** Up to this many wildcards, trying each is quicker than looking them up. */
const FEW = 8;

/** Values keyed by wildcard segments, found by name without trying every wildcard. */
export class WildcardMap<T> {
  readonly #entries = new Map<string, Entry<T>>();
  #index: { byLiteral: Map<string, Entry<T>[]>; lengths: number[] } | undefined;

  /** The value under `segment`, which `create` supplies on first use. */
  entry(segment: string, create: () => T): T {
    this.#index = undefined;
    const make = () => ({ wildcard: compileWildcard(segment), value: create() });
    return entryOf(this.#entries, segment, make).value;
  }

  values(): T[] {
    return Array.from(this.#entries.values(), ({ value }) => value);
  }

  /** Visits the value of each wildcard that matches `name`, and says how many it tried. */
  forEachMatch(name: string, visit: (value: T) => void): number {
    let tried = 0;
    for (const entries of this.#candidates(name)) {
      for (const { wildcard, value } of entries) {
        tried++;
        if (wildcard.matches(name)) visit(value);
      }
    }
    return tried;
  }

  #candidates(name: string): Iterable<Iterable<Entry<T>>> {
    if (this.#entries.size <= FEW) return [this.#entries.values()];
    const { byLiteral, lengths } = this.#index ??= indexByRarestLiteral([
      ...this.#entries.values(),
    ]);
    const candidates = new Set<Entry<T>[]>();
    for (const length of lengths) {
      for (let at = 0; at + length <= name.length; at++) {
        const entries = byLiteral.get(name.slice(at, at + length));
        if (entries) candidates.add(entries);
      }
    }
    return candidates;
  }
}

// The rarest literal, not the longest: thousands of wildcards may share "test_" and ".py".
function indexByRarestLiteral<T>(entries: readonly Entry<T>[]) {
  const uses = new Map<string, number>();
  for (const { wildcard } of entries) {
    for (const literal of wildcard.literals) uses.set(literal, (uses.get(literal) ?? 0) + 1);
  }
  const byLiteral = new Map<string, Entry<T>[]>();
  for (const entry of entries) {
    const [first = "", ...others] = entry.wildcard.literals;
    const rarest = others.reduce((a, b) => uses.get(b)! < uses.get(a)! ? b : a, first);
    entryOf(byLiteral, rarest, () => []).push(entry);
  }
  return { byLiteral, lengths: [...new Set(Array.from(byLiteral.keys(), (key) => key.length))] };
}
