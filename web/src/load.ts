// The one wasm module of a page or a worker.
import instantiate, { type Core } from "./core.js";
import { QuireError } from "./error.js";
import type { LoadOptions } from "./types.js";

async function embedded(): Promise<ArrayBuffer> {
  const text = atob((await import("./embedded.js")).default);
  const gzipped = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  const stream = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).arrayBuffer();
}

async function fetched(url: string): Promise<ArrayBuffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.arrayBuffer();
}

async function load({ wasmUrl }: LoadOptions): Promise<Core> {
  const url = typeof wasmUrl === "object" ? wasmUrl?.href : wasmUrl;
  try {
    const wasmBinary = await (url ? fetched(url) : embedded());
    return await instantiate({ wasmBinary, locateFile: String });
  } catch (error) {
    const message = `quire's wasm could not be loaded${url ? ` from ${url}` : ""}: ${(error as Error).message}`;
    throw new QuireError(message, 0, 0, "lost");
  }
}

let loading: Promise<Core> | undefined;
let core: Core | undefined;

/** @internal After a failure, the next call tries again. */
export async function loadCore(options: LoadOptions): Promise<Core> {
  loading ??= load(options).catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return (core = await loading);
}

/** @internal */
export function loadedCore(): Core {
  if (!core) throw new QuireError("open a device first");
  return core;
}
