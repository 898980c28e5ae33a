/** The file of a test id, or the id itself if it names a file or folder. */
export function fileOf(id: string): string {
  const end = id.indexOf("::");
  return end < 0 ? id : id.slice(0, end);
}

/** A named id as {@link prefixesOf} spells it: no `./`, no final slash, and the root `.`. */
export function asPrefix(id: string): string {
  const file = fileOf(id);
  const names = file.split("/").filter((name) => name !== "" && name !== ".");
  return (names.join("/") || ".") + id.slice(file.length);
}

/** Every id that names a test: the root, its folders, file, classes and function, and itself. */
export function prefixesOf(id: string): string[] {
  const file = fileOf(id);
  const prefixes = ["."];
  for (let end = file.indexOf("/"); end >= 0; end = file.indexOf("/", end + 1)) {
    prefixes.push(file.slice(0, end));
  }
  const bracket = id.indexOf("[", file.length);
  const bare = bracket < 0 ? id : id.slice(0, bracket);
  for (let end = bare.indexOf("::"); end >= 0; end = bare.indexOf("::", end + 2)) {
    prefixes.push(bare.slice(0, end));
  }
  prefixes.push(bare);
  if (bare !== id) prefixes.push(id);
  return prefixes;
}

/** Whether naming `prefix` selects `id`, and everything under it. */
export function selects(prefix: string, id: string): boolean {
  return prefixesOf(asPrefix(id)).includes(asPrefix(prefix));
}
