// Fills a texture binding as its settings say.
import type { Resource } from "../../dist/index.js";
import { type InputSettings, oneOf } from "../draft.js";
import { fileOf } from "../files.js";
import { allocate, type Elements, fill } from "./elements.js";
import type { Input } from "./input.js";
import { parseSize } from "./numbers.js";
import { randomFor } from "./random.js";
import { scalarNamed } from "./scalars.js";
import { drawTestCard } from "./test-card.js";

export const isTexture = ({ type }: Resource) =>
  type.kind === "opaque" && type.name.startsWith("texture");

export const isWritable = (resource: Resource) =>
  resource.kind === "read_write" || (isTexture(resource) && /write>$/.test(resource.type.name));

/** The first is the default. */
export const textureContentsFor = (resource: Resource) =>
  isWritable(resource)
    ? (["zeros", "card", "random", "file"] as const)
    : (["card", "zeros", "random", "file"] as const);

/** The one that a storage texture declares, or else one that holds a picture. */
export function formatOf({ type: { name } }: Resource): string {
  if (name.startsWith("texture_storage")) return /<(\w+)/.exec(name)![1];
  if (name.startsWith("texture_depth")) return "depth16unorm";
  return name.endsWith("<u32>") ? "rgba8uint" : name.endsWith("<i32>") ? "rgba8sint" : "rgba8unorm";
}

function texelOf(format: string): Pick<Elements, "fields" | "stride"> & { white: number } {
  const match = /^(r|rg|rgba|bgra|depth)(8|16|32)(unorm|snorm|uint|sint|float)$/.exec(format);
  // The channels of a packed format stay packed in one word.
  const [, channels, bits, kind] = match ?? ["", "r", "32", "uint"];
  const scalar = scalarNamed({ u: "u", s: "i", f: "f" }[kind[0]] + bits);
  const fields = [...channels.replace("depth", "r")]
    .map((name, i) => ({ name, offset: i * scalar.bytes, scalar }))
    .sort((a, b) => "rgba".indexOf(a.name) - "rgba".indexOf(b.name));
  const white = scalar.isFloat ? 1 : kind.endsWith("norm") ? scalar.max : Math.min(scalar.max, 255);
  return { fields, stride: fields.length * scalar.bytes, white };
}

/** Width, height, and depth or layers. What is not given comes from `like`. */
function sizeOf({ type: { name } }: Resource, given: number[], like?: Input["image"]): number[] {
  const [width = like?.width ?? 256, height = given[0] ?? like?.height ?? 256, depth] = given;
  if (name.includes("_1d")) return [width, 1, 1];
  if (name.includes("_cube")) return [width, width, depth ?? 6];
  return [width, height, /_3d|_array/.test(name) ? (depth ?? 4) : 1];
}

async function decode(settings: InputSettings): Promise<ImageBitmap> {
  const file = await fileOf(settings);
  return createImageBitmap(file).catch(() => {
    throw new Error(`${settings.fileName} is not a picture that this browser can read`);
  });
}

function pixelsOf(width: number, height: number, picture?: ImageBitmap): Uint8ClampedArray {
  const context = new OffscreenCanvas(width, height).getContext("2d", {
    willReadFrequently: true,
  })!;
  if (picture) context.drawImage(picture, 0, 0, width, height);
  else drawTestCard(context);
  return context.getImageData(0, 0, width, height).data;
}

/** `like` is an earlier texture of the job, whose size this one takes if it has none. */
export async function textureInput(
  resource: Resource,
  settings: InputSettings,
  format: string,
  like?: Input["image"],
): Promise<Input> {
  const kind = oneOf(textureContentsFor(resource), settings.contents);
  const picture = kind === "file" ? await decode(settings) : undefined;
  const ownSize = picture ? [picture.width, picture.height] : [];
  const given = settings.size ? parseSize(settings.size, 3) : ownSize;
  const [width, height, depth] = sizeOf(resource, given, like);

  const texel = texelOf(format);
  const count = width * height * depth;
  const bytes = allocate(count * texel.stride);
  const memory = new DataView(bytes.buffer);
  const elements = { name: resource.name, typeName: format, count, memory, width, ...texel };
  if (kind !== "zeros") {
    const channels = texel.fields.length;
    const next = randomFor(resource.name);
    const pixels = kind === "random" ? undefined : pixelsOf(width, height, picture);
    fill(elements, (position, { isFloat }) => {
      const [index, channel] = [Math.floor(position / channels), position % channels];
      const pixel = pixels?.[(4 * index + channel) % pixels.length];
      const value = texel.white * (pixel !== undefined ? pixel / 255 : channel === 3 ? 1 : next());
      return isFloat ? value : Math.round(value);
    });
  }
  picture?.close();
  const image = { width, height, depth, format };
  return { bytes, parts: [elements], isZero: kind === "zeros", image };
}
