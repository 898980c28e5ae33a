/**
 * Runs `work` with a signal that Ctrl-C or a request to terminate aborts, so that it can clean up
 * and report. With `interactive`, Ctrl-C is left to the program that has the terminal.
 */
export async function withInterrupt<T>(
  work: (signal: AbortSignal) => Promise<T>,
  interactive = false,
): Promise<T> {
  const controller = new AbortController();
  const names: Deno.Signal[] = Deno.build.os === "windows"
    ? ["SIGINT", "SIGBREAK"]
    : ["SIGINT", "SIGTERM"];
  const listeners = names.map((name) => {
    const listener = () => interactive && name === "SIGINT" || controller.abort();
    Deno.addSignalListener(name, listener);
    return () => Deno.removeSignalListener(name, listener);
  });
  try {
    return await work(controller.signal);
  } finally {
    for (const remove of listeners) remove();
  }
}
