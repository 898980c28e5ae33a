// JSR refuses imports of bytes, so only the bundle has them. They load when Python is first parsed.
import python from "tree-sitter-python/tree-sitter-python.wasm" with { type: "bytes" };
import runtime from "web-tree-sitter/web-tree-sitter.wasm" with { type: "bytes" };

export { python, runtime };
