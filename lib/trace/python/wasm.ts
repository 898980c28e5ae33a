/** tree-sitter and its Python grammar, compiled to WebAssembly. */
export interface Wasm {
  readonly runtime: Uint8Array;
  readonly python: Uint8Array;
}

let load = readFromPackages;

async function readFromPackages(): Promise<Wasm> {
  // Run from JSR, Deno fetches and resolves only the packages that something imports.
  await import("tree-sitter-python/package.json", { with: { type: "json" } });
  // The import map is not published, so these repeat the versions in deno.json.
  const read = (file: string) => Deno.readFile(new URL(import.meta.resolve(file)));
  const [runtime, python] = await Promise.all([
    read("npm:web-tree-sitter@0.27.3/web-tree-sitter.wasm"),
    read("npm:tree-sitter-python@0.25.0/tree-sitter-python.wasm"),
  ]);
  return { runtime, python };
}

/** For a bundle, which carries both files inside itself and decodes them only when needed. */
export function embedWasm(loadEmbedded: () => Promise<Wasm>): void {
  load = loadEmbedded;
}

/** Both files, from the bundle or else from their packages. */
export function readWasm(): Promise<Wasm> {
  return load();
}
