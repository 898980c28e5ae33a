/** Folds text into a 32-bit state, in the manner of MurmurHash3. */
export function mix(state: number, text: string): number {
  for (let index = 0; index < text.length; index++) {
    state = mixNumber(state, text.charCodeAt(index));
  }
  return mixNumber(state, -text.length - 1);
}

/** Folds a 32-bit number into a state. */
export function mixNumber(state: number, value: number): number {
  let block = Math.imul(value, 0xcc9e2d51);
  block = Math.imul(block << 15 | block >>> 17, 0x1b873593);
  state ^= block;
  return Math.imul(state << 13 | state >>> 19, 5) + 0xe6546b64 | 0;
}

/** A 32-bit fingerprint of some texts, from which they cannot be read back. */
export function fingerprint(...parts: readonly string[]): number {
  let state = 0;
  for (const part of parts) state = mix(state, part);
  return state >>> 0;
}
