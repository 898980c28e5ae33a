/** All that any command needs from Deno. Every build and launcher grants exactly these. */
export const PERMISSIONS: readonly string[] = ["read", "write", "env", "run"];

/** The permissions as Deno's flags. */
export const PERMISSION_FLAGS: readonly string[] = PERMISSIONS.map((name) => `--allow-${name}`);

/** The words that start this same program again. */
export function ownCommand(): string[] {
  // Deno 1 has no `standalone`, and runs this code only as the offline build.
  if (Deno.build.standalone ?? true) return [Deno.execPath()];
  // Only a checkout needs its deno.json. Any other that Deno found would be the user's.
  const isCheckout = /^file:.*\.ts$/.test(Deno.mainModule);
  const config = isCheckout ? [] : ["--no-config"];
  return [Deno.execPath(), "run", "--no-prompt", ...config, ...PERMISSION_FLAGS, Deno.mainModule];
}
