// Dropped files, which are too large for localStorage. The browser's cache keeps them over a reload.
import type { InputSettings } from "./draft.js";

const inMemory = new Map<string, Blob>();
const openCache = async () => caches.open("quire-playground");
const urlOf = (id: string) => `/files/${encodeURIComponent(id)}`;

/** The file can be used at once. Gives whether it will also outlast the page. */
export async function keepFile(input: InputSettings, file: File): Promise<boolean> {
  forgetFile(input);
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  Object.assign(input, { contents: "file", fileName: file.name, fileId: id });
  inMemory.set(id, file);
  try {
    await (await openCache()).put(urlOf(id), new Response(file));
    return true;
  } catch {
    return false;
  }
}

export function forgetFile({ fileId }: InputSettings): void {
  if (!fileId) return;
  inMemory.delete(fileId);
  openCache()
    .then((cache) => cache.delete(urlOf(fileId)))
    .catch(() => {});
}

export async function fileOf({ fileId = "", fileName }: InputSettings): Promise<Blob> {
  const file =
    inMemory.get(fileId) ??
    (await openCache()
      .then(async (cache) => (await cache.match(urlOf(fileId)))?.blob())
      .catch(() => undefined));
  if (file) return file;
  throw new Error(
    fileName ? `${fileName} is not in this browser; drop it on its row` : "no file is chosen",
  );
}
