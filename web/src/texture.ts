import { call, Owner, typedArrayFor, unwrap } from "./bridge.js";
import type { CoreTexture, Handle, TextureShape } from "./core.js";
import { QuireError } from "./error.js";
import { loadedCore } from "./load.js";
import { checkOptions } from "./options.js";
import { copyToTexture, formatOf, isHostImage, isPicture } from "./pictures.js";
import type { HostImage, Picture, SamplerOptions, TypedArray, WebGpu } from "./types.js";

/** Texels on the device, in one piece. A transfer takes its first level, in all of its layers. */
export class Texture extends Owner {
  /** As many lengths as it has axes, the width first. */
  readonly size: readonly number[];
  readonly layers: number;
  readonly levels: number;
  readonly format: string;
  readonly #shape: TextureShape;
  readonly #device: object;

  /** @internal */
  constructor(handle: CoreTexture, device: object) {
    super(handle);
    this.#device = device;
    this.#shape = handle.shape();
    ({
      size: this.size,
      layers: this.layers,
      levels: this.levels,
      format: this.format,
    } = this.#shape);
  }

  /** @internal */
  get core(): CoreTexture {
    return this.live();
  }

  /** All of the texture that this is, or is part of, for the application to sample or copy. */
  get texture(): WebGpu<"GPUTexture"> {
    return unwrap(this.core.object());
  }

  /** The same memory: `count` levels from `first` on. */
  level(first: number, count = 1): Texture {
    return new Texture(unwrap(this.core.level(first, count)), this.#device);
  }

  layer(first: number, count = 1): Texture {
    return new Texture(unwrap(this.core.layer(first, count)), this.#device);
  }

  /** A new typed array of the format's numbers, in rows without padding, or `into`, filled. */
  async read<T extends ArrayBufferView = TypedArray>(into?: T): Promise<T> {
    const texels = into ?? (this.#blank() as T);
    await call<void>((done, lend) => this.core.read(lend(texels), done));
    return texels;
  }

  write(texels: ArrayBufferView | HostImage | Picture): Promise<void> {
    return call((done, lend) => {
      if (isPicture(texels))
        return this.core.takeCopy(copyToTexture(this.#device, texels, this.format, "write"), done);
      if (!isHostImage(texels)) return this.core.write(lend(texels as ArrayBufferView), done);
      const { width, height = 1 } = texels;
      const format = formatOf(texels, this.format);
      if (width !== this.size[0] || height !== (this.size[1] ?? 1) || format !== this.format) {
        throw new QuireError(
          `a texture of ${this.size.join(" x ")} of ${this.format} cannot take an image of ` +
            `${width} x ${height} of ${format}`,
        );
      }
      this.core.write(lend(texels.data), done);
    });
  }

  /** Copies the first level of `source`, which has the same size and format. */
  copyFrom(source: Texture): Promise<void> {
    return call((done) => this.core.copyFrom(source.core, done));
  }

  #blank(): ArrayBufferView {
    const type = typedArrayFor(this.#shape.scalar);
    return new type(this.#shape.bytes / type.BYTES_PER_ELEMENT);
  }
}

/** How a kernel samples textures. It may be used on any device. */
export class Sampler extends Owner {
  /** @internal */
  constructor(options: SamplerOptions) {
    checkOptions.sampler(options);
    const { filter = "nearest", address = "clamp-to-edge" } = options;
    const all = [
      filter,
      address,
      options.compare,
      options.mipFilter,
      options.addressV,
      options.addressW,
    ];
    super(unwrap(loadedCore().Sampler.of(all.map((value) => String(value ?? "")))));
  }

  /** @internal */
  get core(): Handle {
    return this.live();
  }
}
