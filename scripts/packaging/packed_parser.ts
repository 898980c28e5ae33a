// The Python parser inside the bundle. An executable checks all its bytes each time it starts, so
// these are compressed. bundle.ts puts them in place of the two marks.

async function unpack(base64: string): Promise<Uint8Array> {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

export const runtime: Uint8Array = await unpack("@packed:runtime");
export const python: Uint8Array = await unpack("@packed:python");
