const LAZY = /(?<=(?:^|[;:])[ \t]*)lazy([ \t]+)(import|from)\b/gm;
const UNPACKING = /(?<=[[({]\s{0,80})\*\*?(?=[^,:\n]{1,200}?\s+for\b)/g;
const TYPE_PARAMETERS = /(?<=\b(?:def|class|type)[ \t]+\w+\[)(?:[^[\]]|\[[^[\]]*\])*/g;

/**
 * Source in which what is newer than the grammar is spelled in a way that it knows, and that nobody
 * writes, with everything else at its offset: lazy imports, unpacking in comprehensions, and the defaults of
 * type parameters.
 */
export function inOlderSyntax(source: string): string {
  return source.replace(LAZY, "$2    $1").replace(UNPACKING, (stars) => "~".repeat(stars.length))
    .replace(TYPE_PARAMETERS, (parameters) => parameters.replaceAll("=", "@"));
}
