/** A test id or prefix without the last slash that a folder may have. */
export function bareId(id: string): string {
  return id.endsWith("/") && !id.includes("::") ? id.slice(0, -1) : id;
}

/** Every bare id that would select a test: `.`, its folders, file, classes, function and itself. */
export function prefixesOf(id: string): string[] {
  const prefixes = ["."];
  const names = id.includes("::") ? id.indexOf("::") : id.length;
  const parameters = id.includes("[", names) ? id.indexOf("[", names) : id.length;
  for (let at = 0; at < parameters; at++) {
    if (at < names ? id[at] === "/" : id.startsWith("::", at)) prefixes.push(id.slice(0, at));
  }
  if (parameters < id.length) prefixes.push(id.slice(0, parameters));
  return [...prefixes, bareId(id)];
}

/** Whether naming `prefix` selects `id`, and everything under it. */
export function selects(prefix: string, id: string): boolean {
  return prefixesOf(id).includes(bareId(prefix));
}
