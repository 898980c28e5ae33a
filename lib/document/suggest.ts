import { levenshteinDistance } from "@std/text/levenshtein-distance";

/** The candidate that `word` is most likely a slip for, or `undefined` if none is close. */
export function didYouMean(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.toLowerCase();
  let best: string | undefined;
  let limit = Math.min(typed.length - 1, Math.max(2, Math.floor(typed.length / 3)));
  let completion: string | undefined;
  for (const candidate of candidates) {
    const known = candidate.toLowerCase();
    if (typed.length >= 3 && known.startsWith(typed)) completion ??= candidate;
    if (Math.abs(known.length - typed.length) > limit) continue;
    const distance = levenshteinDistance(typed, known);
    if (distance > limit) continue;
    best = candidate;
    limit = distance - 1;
  }
  return best ?? completion;
}
