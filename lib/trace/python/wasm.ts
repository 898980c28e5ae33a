/** tree-sitter and its Python grammar, compiled to WebAssembly. */
export interface Wasm {
  readonly runtime: Uint8Array;
  readonly python: Uint8Array;
}

let embedded: (() => Promise<Wasm>) | undefined;

/** For a bundle, which carries both files inside itself. */
export function embedWasm(load: () => Promise<Wasm>): void {
  embedded = load;
}

/** Both files, from the bundle or else from their packages. */
export async function readWasm(): Promise<Wasm> {
  if (embedded) return await embedded();
  const [runtime, python] = await Promise.all([
    Deno.readFile(new URL(import.meta.resolve("web-tree-sitter/web-tree-sitter.wasm"))),
    Deno.readFile(new URL(import.meta.resolve("tree-sitter-python/tree-sitter-python.wasm"))),
  ]);
  return { runtime, python };
}
