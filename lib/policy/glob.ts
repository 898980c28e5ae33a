import { excerpt } from "../document/faults.ts";
import { bracketEnd, compileWildcard, hasWildcard } from "./wildcard.ts";

/** The most that one glob may hold: characters, and alternatives once its braces are expanded. */
export const GLOB_LIMITS = { length: 1024, alternatives: 1024 } as const;

/** A whole segment that stands for zero or more folders. */
export const GLOBSTAR = "**";

/** A glob that cannot be used. The message gives the cause. */
export class GlobError extends Error {
  readonly remedy: string;

  constructor(glob: string, cause: string, remedy: string) {
    super(`The glob ${excerpt(glob)} ${cause}`);
    this.remedy = remedy;
  }
}

/** The segments of each alternative that a glob stands for. Throws a `GlobError`. */
export function parseGlob(glob: string): string[][] {
  if (glob.length > GLOB_LIMITS.length) {
    throw new GlobError(glob, `is over the limit of ${GLOB_LIMITS.length} characters`, "Split it");
  }
  if (glob.startsWith("!") && !glob.startsWith("!(")) {
    const remedy = `Put ${excerpt(glob.slice(1))} in the rule's "exclude"`;
    throw new GlobError(glob, 'starts with "!"', remedy);
  }
  const extended = /([?*+@!])\(([^()]*)\)/.exec(glob);
  if (extended) {
    const braces = extended[2]!.includes("|")
      ? `{${extended[2]!.replaceAll("|", ",")}}`
      : extended[2]!;
    const remedy = extended[1] === "!"
      ? `Write "*" there, and put ${
        excerpt(glob.replace(extended[0], () => braces))
      } in the rule's "exclude"`
      : `Write ${
        excerpt(glob.replace(extended[0], () => braces))
      }, or "[(]" for a real parenthesis`;
    throw new GlobError(glob, "is an extended glob", remedy);
  }
  if (glob.includes("\\")) {
    const remedy = `Write ${excerpt(glob.replaceAll("\\", "/"))}; to match a real "*", write "[*]"`;
    throw new GlobError(glob, "holds a backslash", remedy);
  }
  if (glob !== glob.trim()) {
    const remedy = `Write ${excerpt(glob.trim())}, or "[ ]" for a real space`;
    throw new GlobError(glob, "starts or ends with a space", remedy);
  }
  return (/[{}]/.test(glob) ? expandBraces(glob) : [glob]).map((text) => segmentsOf(text, glob));
}

function expandBraces(glob: string): string[] {
  let at = 0;
  const limited = (count: number): void => {
    if (count <= GLOB_LIMITS.alternatives) return;
    const cause = `is over the limit of ${GLOB_LIMITS.alternatives} alternatives`;
    throw new GlobError(glob, cause, 'Use "*" or "[a-z]" in place of some braces');
  };
  const unbalanced = () =>
    new GlobError(glob, "has unbalanced braces", 'Pair them, or write "[{]" for a real brace');
  const group = (): string[] => {
    const start = at;
    const options: string[] = [];
    do {
      at++;
      limited(options.push(...sequence(",}")));
    } while (glob[at] === ",");
    if (glob[at++] !== "}") throw unbalanced();
    if (options.length > 1) return options;
    const cause = `has braces with no comma, ${excerpt(glob.slice(start, at))}`;
    throw new GlobError(
      glob,
      cause,
      'List alternatives as "{a,b}", or write real braces as "[{]a[}]"',
    );
  };
  const sequence = (stops: string): string[] => {
    let texts = [""];
    while (at < glob.length && !stops.includes(glob[at]!)) {
      const end = glob[at] === "[" ? bracketEnd(glob, at) ?? at : at;
      const parts = glob[at] === "{" ? group() : [glob.slice(at, at = end + 1)];
      limited(texts.length * parts.length);
      texts = texts.flatMap((text) => parts.map((part) => text + part));
    }
    return texts;
  };
  const texts = sequence("}");
  if (at < glob.length) throw unbalanced();
  return texts;
}

function segmentsOf(text: string, glob: string): string[] {
  if (/^(\/|[a-z]:\/)/i.test(text)) {
    const remedy = `Globs start at the project's root: write ${
      excerpt(text.replace(/^(.:)?\/+/, "") || "**")
    }`;
    throw new GlobError(glob, "is absolute", remedy);
  }
  const segments: string[] = [];
  for (const segment of (text.endsWith("/") ? text + GLOBSTAR : text).split("/")) {
    const previous = segments.at(-1);
    if (segment === "" || segment === "." || segment === GLOBSTAR && previous === GLOBSTAR) {
      continue;
    }
    if (segment === ".." && previous !== undefined && previous !== "..") {
      throw new GlobError(
        glob,
        'has ".." after a name',
        'Write the direct path; only a leading "../" is allowed',
      );
    }
    if (segment !== GLOBSTAR && hasWildcard(segment)) checkWildcard(segment, text, glob);
    segments.push(segment);
  }
  if (segments.length > 0) return segments;
  throw new GlobError(glob, "names no file", 'Remove it, or write "**" for every file');
}

function checkWildcard(segment: string, text: string, glob: string): void {
  if (segment.includes(GLOBSTAR)) {
    const right = text.replace(/\*{3,}/g, GLOBSTAR).replace(/([^/])\*\*/g, "$1*/**")
      .replace(/\*\*([^/])/g, "**/*$1");
    throw new GlobError(glob, 'has "**" inside a name', `Write ${excerpt(right)}`);
  }
  if (!segment.includes("[")) return;
  if (/\[[!^]?\[:\w+:\]/.test(segment)) {
    throw new GlobError(
      glob,
      "names a character class",
      'Write ranges, such as "[0-9]" or "[a-zA-Z]"',
    );
  }
  try {
    compileWildcard(segment);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new GlobError(glob, error.message, 'Write a set as "[a-z]", or "[[]" for a real bracket');
  }
}
