import type { Members } from "../trace/format/model.ts";
import { mixNumber } from "../trace/hash.ts";

/** No context at all. */
export const NOBODY: Members = [];

/** Makes sets of contexts, so that equal ones are the same array. */
export class MemberSets {
  readonly #byHash = new Map<number, Members[]>();
  readonly #stamps: Uint32Array;
  #stamp = 0;

  constructor(contextCount: number) {
    this.#stamps = new Uint32Array(contextCount);
  }

  /** The one array with these members, which must be in ascending order. */
  intern(members: Members): Members {
    if (members.length === 0) return NOBODY;
    const hash = members.reduce(mixNumber, 0);
    const alike = this.#byHash.get(hash);
    const known = alike?.find((each) =>
      each.length === members.length && each.every((member, at) => member === members[at])
    );
    if (known) return known;
    if (alike) alike.push(members);
    else this.#byHash.set(hash, [members]);
    return members;
  }

  /** Everyone in any of some sets that `intern` gave. */
  union(sets: Iterable<Members>): Members {
    const distinct = [...new Set(sets)].filter((set) => set.length > 0);
    if (distinct.length <= 1) return distinct[0] ?? NOBODY;
    const stamp = ++this.#stamp;
    const all: number[] = [];
    for (const set of distinct) {
      for (const member of set) {
        if (this.#stamps[member] === stamp) continue;
        this.#stamps[member] = stamp;
        all.push(member);
      }
    }
    return distinct.find((set) => set.length === all.length) ??
      this.intern(Array.from(Uint32Array.from(all).sort()));
  }
}
