// Apart from path.ts, so that no other system spends its start-up on these.

export { basename } from "@std/path/windows/basename";
export { dirname } from "@std/path/windows/dirname";
export { isAbsolute } from "@std/path/windows/is-absolute";
export { join } from "@std/path/windows/join";
export { relative } from "@std/path/windows/relative";
export { resolve } from "@std/path/windows/resolve";
