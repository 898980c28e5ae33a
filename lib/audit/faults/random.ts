/** A stream of choices that is the same for the same seed and name, on any machine. */
export class Random {
  #state: number;

  constructor(seed: number, name: string) {
    this.#state = seed >>> 0;
    for (const letter of name) {
      this.#state = (this.#next() * 2 ** 32 + letter.codePointAt(0)!) >>> 0;
    }
  }

  /** SplitMix32, scaled to lie from 0 up to 1. */
  #next(): number {
    let mixed = this.#state = (this.#state + 0x9e3779b9) >>> 0;
    mixed = Math.imul(mixed ^ mixed >>> 16, 0x21f0aaad);
    mixed = Math.imul(mixed ^ mixed >>> 15, 0x735a2d97);
    return ((mixed ^ mixed >>> 15) >>> 0) / 2 ** 32;
  }

  /** Removes one item from a list and returns it. The chance of each goes by its weight. */
  take<Item>(items: Item[], weight: (item: Item) => number = () => 1): Item | undefined {
    const chosen = this.pick(items, weight);
    return chosen === undefined ? undefined : items.splice(items.indexOf(chosen), 1)[0];
  }

  /** One of the items, if there are any. The chance of each goes by its weight. */
  pick<Item>(items: readonly Item[], weight: (item: Item) => number = () => 1): Item | undefined {
    let left = this.#next() * items.reduce((sum, item) => sum + weight(item), 0);
    return items.find((item) => (left -= weight(item)) < 0) ?? items.at(-1);
  }
}
