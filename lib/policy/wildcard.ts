/** One character of a name: a literal, `?`, or a set. `null` is `*`. */
type Token = string | ((character: string) => boolean) | null;

/** One segment of a glob, compiled. */
export interface Wildcard {
  /** Runs of text that every matching name holds. */
  readonly literals: readonly string[];
  matches(name: string): boolean;
}

/** Whether a segment is more than a plain name. */
export function hasWildcard(segment: string): boolean {
  return /[*?[]/.test(segment);
}

/** Where the set that opens at `start` closes. A `]` that comes first is a member. */
export function bracketEnd(text: string, start: number): number | undefined {
  const end = text.indexOf("]", start + ("!^".includes(text[start + 1] ?? "") ? 3 : 2));
  return end < 0 ? undefined : end;
}

/** Compiles a segment with `*`, `?` or sets. Throws a `SyntaxError` for a faulty set. */
export function compileWildcard(segment: string): Wildcard {
  const tokens: Token[] = [];
  const literals = [""];
  for (let at = 0; at < segment.length; at++) {
    const character = String.fromCodePoint(segment.codePointAt(at)!);
    if (character === "[") {
      const end = bracketEnd(segment, at);
      if (end === undefined) throw new SyntaxError('has a "[" that is not closed');
      tokens.push(compileSet(segment.slice(at + 1, end)));
      at = end;
    } else if (character === "*") tokens.push(null);
    else if (character === "?") tokens.push(anyCharacter);
    else {
      tokens.push(character);
      literals[literals.length - 1] += character;
      at += character.length - 1;
      continue;
    }
    literals.push("");
  }
  const first = literals[0]!, last = literals.at(-1)!;
  return {
    literals: literals.filter((literal) => literal !== ""),
    matches: (name) =>
      name.startsWith(first) && name.endsWith(last) && matchTokens(tokens, [...name]),
  };
}

const anyCharacter = (): boolean => true;

function compileSet(body: string): (character: string) => boolean {
  const negated = "!^".includes(body[0]!);
  const ranges = [...body.slice(negated ? 1 : 0).matchAll(/(.)(?:-(.))?/gsu)]
    .map(([, low, high]) => [low!.codePointAt(0)!, (high ?? low!).codePointAt(0)!] as const);
  if (ranges.some(([low, high]) => low > high)) {
    throw new SyntaxError("has a range that runs backwards");
  }
  return (character) => {
    const point = character.codePointAt(0)!;
    return ranges.some(([low, high]) => low <= point && point <= high) !== negated;
  };
}

// Only the latest `*` is ever retried, which bounds the work by tokens times characters.
function matchTokens(tokens: readonly Token[], characters: readonly string[]): boolean {
  let next = 0, star = -1, resume = 0;
  for (let at = 0; at < characters.length;) {
    const token = tokens[next];
    if (token === null) {
      star = next++;
      resume = at;
    } else if (typeof token === "function" ? token(characters[at]!) : token === characters[at]) {
      next++;
      at++;
    } else if (star < 0) return false;
    else {
      next = star + 1;
      at = ++resume;
    }
  }
  while (tokens[next] === null) next++;
  return next === tokens.length;
}
