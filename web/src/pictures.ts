// What a page has for images: ImageData, and pictures that only the browser can read.
import { sortOf } from "./bridge.js";
import { QuireError } from "./error.js";
import type { HostImage, Picture } from "./types.js";

/** The members that have the width and the height of each. */
const sizes: Record<string, [string, string] | undefined> = {
  ImageBitmap: ["width", "height"],
  OffscreenCanvas: ["width", "height"],
  HTMLCanvasElement: ["width", "height"],
  HTMLImageElement: ["naturalWidth", "naturalHeight"],
  HTMLVideoElement: ["videoWidth", "videoHeight"],
  VideoFrame: ["displayWidth", "displayHeight"],
};

/** The little of a GPUDevice that is used here. */
interface Copier {
  pushErrorScope(filter: string): void;
  popErrorScope(): Promise<unknown>;
  createTexture(descriptor: object): { destroy(): void };
  queue: { copyExternalImageToTexture(from: object, to: object, size: number[]): void };
}

/** @internal */
export function isHostImage(value: unknown): value is HostImage {
  const image = value as Partial<HostImage> | undefined;
  return typeof image?.width === "number" && ArrayBuffer.isView(image.data);
}

/** @internal */
export function isPicture(value: unknown): boolean {
  return typeof value === "object" && sizes[sortOf(value)] !== undefined;
}

/** @internal What an image says that it is, where that is not to be taken for `wanted`. */
export function formatOf({ data, format }: HostImage, wanted: string): string {
  // An ImageData's bytes are not raw: they are red, green, blue and alpha.
  const isOther = sortOf(data) === "Uint8ClampedArray" && !/^(rgba8u|$)/.test(wanted);
  return String(format ?? (isOther ? "rgba8unorm" : wanted));
}

/** @internal The canvases that a run has yet to paint. */
export const unpainted = new WeakSet<Picture>();

function sizeOf(picture: Picture, what: string): number[] {
  if (unpainted.has(picture))
    throw new QuireError(`${what} was given a canvas that a run is to paint; await that first`);
  const size = sizes[sortOf(picture)]!.map((member) => Reflect.get(picture, member) as number);
  if (size.includes(0))
    throw new QuireError(
      `${what} was given ${sortOf(picture)} that is empty, closed or not yet loaded`,
    );
  return size;
}

/** @internal A new GPUTexture of the picture as it is now, in that format if WebGPU can do it. */
export function copyToTexture(
  device: object,
  picture: Picture,
  wanted: string,
  what: string,
): object {
  const size = sizeOf(picture, what);
  // The copy counts an image's own pixels, of which one from a `srcset` may have more.
  const { src, currentSrc, srcset } = picture as Record<string, unknown>;
  if (sortOf(picture) === "HTMLImageElement" && (srcset || src !== currentSrc)) {
    const canvas = new OffscreenCanvas(size[0], size[1]);
    canvas.getContext("2d")!.drawImage(picture as ImageBitmap, 0, 0, size[0], size[1]);
    picture = canvas;
  }
  const isPossible = /^(r|rg|rgba|bgra)(8unorm(-srgb)?|16float|32float)$/.test(wanted);
  const format = isPossible ? wanted : "rgba8unorm";
  // Every use, with STORAGE_BINDING where all devices have it. WebGPU draws to make the copy.
  const usage = /^rgba(8unorm|16float)$|32float/.test(format) ? 0x1f : 0x17;
  const copier = device as Copier;
  // A size past the device's limit is for the core to refuse.
  copier.pushErrorScope("validation");
  const texture = copier.createTexture({ label: "quire", size, format, usage });
  try {
    copier.queue.copyExternalImageToTexture({ source: picture }, { texture }, size);
    return texture;
  } catch (error) {
    texture.destroy();
    throw new QuireError(`${what} cannot read its ${sortOf(picture)}: ${(error as Error).message}`);
  } finally {
    void copier.popErrorScope().catch(() => {});
  }
}

/** @internal Gives a 2D canvas's pixels, and what puts them back. */
export function readCanvas(picture: Picture, what: string): [HostImage, () => void] {
  const [width, height] = sizeOf(picture, what);
  const context = (picture as Partial<OffscreenCanvas>).getContext?.("2d");
  if (!context) {
    throw new QuireError(
      `${what} is writable, and its ${sortOf(picture)} is not; bind a texture, an ImageData or a 2D canvas`,
    );
  }
  const pixels = context.getImageData(0, 0, width, height);
  return [pixels, () => context.putImageData(pixels, 0, 0)];
}
