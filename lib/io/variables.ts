/** An environment variable that the tool can do without, and so never asks permission for. */
export function optionalVariable(variable: string): string | undefined {
  const { state } = Deno.permissions.querySync({ name: "env", variable });
  return state === "granted" ? Deno.env.get(variable) : undefined;
}
