// The entry point of the bundle, which the executable and the wheel both hold.
import { main } from "../../lib/cli/main.ts";
import { embedWasm } from "../../lib/trace/python/wasm.ts";

embedWasm(() => import("./packed_parser.ts"));
Deno.exit(await main(Deno.args));
