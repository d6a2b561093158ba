// A job's bindings and options, in the form that jobs.hpp reads.
import { AnyArray, type DeviceArray } from "./array.js";
import { catching, copyOf, type Lend, sortOf, unwrap } from "./bridge.js";
import type { TextureType } from "./core.js";
import { QuireError } from "./error.js";
import type { Kernel } from "./kernel.js";
import { AnyMirror } from "./mirror.js";
import { checkOptions } from "./options.js";
import {
  copyToTexture,
  formatOf,
  isHostImage,
  isPicture,
  readCanvas,
  unpainted,
} from "./pictures.js";
import { Sampler, Texture } from "./texture.js";
import type { HostImage, Picture } from "./types.js";

/** A number, a vector or matrix as its numbers, an array of values, or a struct by member name. */
export type Uniform =
  | number
  | bigint
  | boolean
  | readonly Uniform[]
  | { readonly [member: string]: Uniform | ArrayBufferView }
  // An `interface` fits no index signature.
  | object;

export class Output<T extends ArrayBufferView | HostImage = ArrayBufferView> {
  constructor(readonly values: T) {}
}

/** A typed array or an image that starts as zeros on the device, which saves uploading it. */
export const out = <T extends ArrayBufferView | HostImage>(values: T): Output<T> =>
  new Output(values);

/** Typed arrays hold the WGSL layout, and read-write ones are read back in place. */
export type Bindings = Record<
  string,
  AnyArray | Texture | Sampler | ArrayBufferView | HostImage | Picture | Output | Uniform
>;

/** A size on up to three axes, or one to three u32 that the device reads just before the dispatch. */
export type Grid = number | readonly number[] | DeviceArray<Uint32Array>;

export interface RunOptions {
  /** Invocations. The default is the length of the first read-write runtime-sized array, or
   * else the size of the first writable texture. */
  over?: Grid;
  /** Workgroups, in place of `over`. */
  groups?: Grid;
  passes?: number;
  /** A read-only and a read-write binding that trade memory after each pass. */
  pingPong?: readonly [from: string, to: string];
  /** Fail at an access out of range. */
  checked?: boolean;
  /** Also fail at a race, any other index out of range, and an integer division by zero. Slow. */
  sanitize?: boolean;
  /** Told the fraction that the device has done. If it throws, the job stops and fails with that. */
  progress?: (fraction: number) => void;
}

/** @internal */
export class Job {
  readonly bindings: object[];
  readonly options: object;
  readonly #kernel: Kernel;
  readonly #lend: Lend | undefined;
  readonly #painters = new Map<Picture, () => void>();

  /** A job that borrows nothing is for a sequence to keep. */
  constructor(kernel: Kernel, bindings: Bindings, options: RunOptions, lend?: Lend) {
    checkOptions.job(options);
    if (Array.isArray(bindings) && bindings.length > 0)
      throw new QuireError("bindings go in an object, by name");
    this.#kernel = kernel;
    this.#lend = lend;
    this.bindings = Object.entries(bindings).map(([name, value]) => ({
      name,
      ...this.#lower(name, value),
    }));
    const grid = (size?: Grid) =>
      size instanceof AnyArray ? size.core : size === undefined ? size : [size].flat();
    const [from, to] = options.pingPong ?? ["", ""];
    const progress = options.progress ? catching(options.progress) : undefined;
    const [over, groups] = [grid(options.over), grid(options.groups)];
    this.options = { ...options, progress, over, groups, from, to };
  }

  get hasCanvases(): boolean {
    return this.#painters.size > 0;
  }

  /** Gives each canvas what the job wrote to it, once it has run. */
  async paintAfter<T>(running: Promise<T>): Promise<T> {
    const painters = [...this.#painters];
    for (const [canvas] of painters) unpainted.add(canvas);
    try {
      const result = await running;
      for (const [, paint] of painters) paint();
      return result;
    } finally {
      for (const [canvas] of painters) unpainted.delete(canvas);
    }
  }

  // Classes are not named by `constructor.name`, since a bundler may have renamed them.
  #lower(name: string, value: unknown): object {
    if (value instanceof AnyArray) return { sort: "DeviceArray", value: value.core };
    if (value instanceof Texture) return { sort: "Texture", value: value.core };
    if (value instanceof Sampler) return { sort: "Sampler", value: value.core };
    if (value instanceof AnyMirror) return { sort: "Mirror" };
    if (value instanceof Output) return { ...this.#lower(name, value.values), out: true };
    if (ArrayBuffer.isView(value)) return { sort: "memory", value: (this.#lend ?? copyOf)(value) };
    const isImage = isHostImage(value) || isPicture(value);
    const type = isImage ? unwrap(this.#kernel.core.texture(name)) : undefined;
    return type ? this.#lowerImage(name, value as object, type) : { sort: sortOf(value), value };
  }

  #lowerImage(name: string, image: HostImage | Picture, type: TextureType): object {
    if (isHostImage(image)) {
      const { width, height = 1, depth = 1 } = image;
      const axes = Math.max(type.axes, depth !== 1 ? 3 : height !== 1 ? 2 : 1);
      const size = [width, height, depth].slice(0, axes);
      return { ...this.#lower(name, image.data), size, format: formatOf(image, type.format) };
    }
    if (!this.#lend)
      throw new QuireError(`a sequence keeps its bindings, so upload '${name}' first`);
    if (!type.isWritten) {
      const value = copyToTexture(this.#kernel.device, image, type.format, `'${name}'`);
      return { sort: "GPUTexture", value, isCopy: true };
    }
    const [pixels, paint] = readCanvas(image, `'${name}'`);
    this.#painters.set(image, paint);
    return this.#lowerImage(name, pixels, type);
  }
}
