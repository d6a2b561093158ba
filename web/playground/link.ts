// A draft in a URL's fragment, which no server sees: JSON, deflated, in base64url.
import { type Draft, draftFrom } from "./draft.js";

const prefix = "#kernel=";
const maxBytes = 256 << 10;
const tooLarge = `it is over the limit of ${maxBytes >> 10} KiB`;

export const isLink = (hash: string) => hash.startsWith(prefix);

/** Files stay in this browser, so only their names go. */
export async function hashOf(draft: Draft): Promise<string> {
  const shared = draftFrom(draft);
  for (const input of Object.values(shared.inputs)) delete input.fileId;
  const json = new Blob([JSON.stringify(shared)]);
  if (json.size > maxBytes) throw new Error(tooLarge);
  const deflated = json.stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return prefix + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Gives up as soon as the limit is passed, since a short link can inflate a thousandfold. */
async function inflate(base64url: string): Promise<string | undefined> {
  const binary = atob(base64url.replaceAll("-", "+").replaceAll("_", "/"));
  const deflated = new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))]);
  const reader = deflated.stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks = [];
  for (let bytes = 0; bytes <= maxBytes;) {
    const { done, value } = await reader.read();
    if (done) return new Blob(chunks).text();
    chunks.push(value);
    bytes += value.length;
  }
  await reader.cancel();
}

export async function draftIn(hash: string): Promise<Draft> {
  if (hash.length > 2 * maxBytes) throw new Error(tooLarge);
  let given: unknown;
  try {
    const json = await inflate(hash.slice(prefix.length));
    given = json === undefined ? undefined : JSON.parse(json);
  } catch {
    throw new Error("it is damaged, or was cut short");
  }
  if (given === undefined) throw new Error(tooLarge);
  return draftFrom(given);
}
