import { type AnyArray, arrayOf, type DeviceArray, type RecordArray } from "./array.js";
import { catching, call, elementOf, Owner, sortOf, unwrap } from "./bridge.js";
import type { CoreDevice, CoreKernel, CoreTexture } from "./core.js";
import { QuireError } from "./error.js";
import { Kernel } from "./kernel.js";
import { loadCore } from "./load.js";
import { type AnyMirror, Mirror, RecordMirror } from "./mirror.js";
import { checkOptions } from "./options.js";
import { isResource, RecordLayout } from "./records.js";
import { Sampler, Texture } from "./texture.js";
import type {
  Adapter,
  CompileOptions,
  DeviceOptions,
  ElementOptions,
  Limits,
  MirrorOptions,
  Resource,
  SamplerOptions,
  Stats,
  TextureOptions,
  TypedArrayType,
  WebGpu,
} from "./types.js";

type ElementType = TypedArrayType<ArrayBufferView> | Resource;

/** A GPU. It stays open while any of its arrays or kernels is not disposed. */
export class Device extends Owner {
  /** The application may use it too. If quire opened it, it is destroyed when this closes. */
  readonly device: WebGpu<"GPUDevice">;

  /** @internal */
  constructor(handle: CoreDevice, device: object) {
    super(handle);
    this.device = device as WebGpu<"GPUDevice">;
  }

  static async open(options: DeviceOptions = {}): Promise<Device> {
    checkOptions.device(options);
    if (options.device !== undefined && sortOf(options.device) !== "GPUDevice")
      throw new QuireError(`'device' takes a GPUDevice, not ${sortOf(options.device)}`);
    const core = await loadCore(options);
    const request = (core.quireGlue.request = { gpu: options.gpu, device: options.device });
    const timeout = Number(options.timeout ?? 0);
    const backend = String(options.backend ?? "");
    const onPrint = catching<string>(options.onPrint ?? ((line) => console.log(line)));
    const handle = await call<CoreDevice>((done) =>
      core.Device.open({ ...options, timeout, backend, onPrint }, done),
    );
    return new Device(handle, request.device!);
  }

  /** @internal */
  get core(): CoreDevice {
    return this.live();
  }

  get adapter(): Adapter {
    return this.core.adapter();
  }

  get limits(): Limits {
    return this.core.limits();
  }

  get stats(): Stats {
    return this.core.stats();
  }

  async compile(source: string, options: CompileOptions = {}): Promise<Kernel> {
    checkOptions.compile(options);
    const { entry = "", overrides = {}, file = "kernel.wgsl", strict = false } = options;
    const values = Object.entries(overrides).map(([name, value]): [string, number] => [
      name,
      Number(value),
    ]);
    return new Kernel(
      await call<CoreKernel>((done) =>
        this.core.compile(source, entry, values, file, strict, done),
      ),
      this.device,
    );
  }

  /** An array of zeros, whose elements are numbers or else those of a kernel's resource. */
  array<R = unknown>(resource: Resource, count?: number): Promise<RecordArray<R>>;
  array<T extends ArrayBufferView>(
    type: TypedArrayType<T>,
    count?: number,
    options?: ElementOptions,
  ): Promise<DeviceArray<T>>;
  async array(type: ElementType, count = 0, options?: ElementOptions): Promise<AnyArray> {
    const array = arrayOf(type, options, (element) => this.core.array(element));
    await array.resize(count);
    return array;
  }

  async upload<T extends ArrayBufferView>(
    values: T,
    options: ElementOptions = {},
  ): Promise<DeviceArray<T>> {
    const type = values.constructor as unknown as TypedArrayType<T>;
    const array = arrayOf(type, options, (element) => this.core.array(element)) as DeviceArray<T>;
    await array.append(values);
    return array;
  }

  /** A host copy of a device array, of zeros. */
  mirror<R = unknown>(
    resource: Resource,
    count?: number,
    options?: Pick<MirrorOptions, "blockElements">,
  ): RecordMirror<R>;
  mirror<T extends ArrayBufferView>(
    type: TypedArrayType<T>,
    count?: number,
    options?: MirrorOptions,
  ): Mirror<T>;
  mirror(type: ElementType, count = 0, options: MirrorOptions = {}): AnyMirror {
    const { components = 1, blockElements = 1 } = options;
    if (isResource(type)) {
      checkOptions.records(options);
      const layout = new RecordLayout(type);
      return new RecordMirror(
        unwrap(this.core.mirror(layout.element, count, blockElements)),
        layout,
      );
    }
    checkOptions.mirror(options);
    const element = elementOf(type, components);
    return new Mirror(unwrap(this.core.mirror(element, count, blockElements)), type, components);
  }

  /** A texture of zeros: `[width]`, `[width, height]` or `[width, height, depth]`. */
  async texture(
    size: readonly number[],
    format: string,
    options: TextureOptions = {},
  ): Promise<Texture> {
    checkOptions.texture(options);
    const { layers = 1, levels = 1 } = options;
    const handle = await call<CoreTexture>((done) =>
      this.core.texture([size].flat(), String(format), layers, levels, done),
    );
    return new Texture(handle, this.device);
  }

  sampler(options: SamplerOptions = {}): Sampler {
    return new Sampler(options);
  }

  /** The application's buffer or texture, which quire never destroys. A buffer keeps its size. */
  wrap<T extends ArrayBufferView>(
    buffer: WebGpu<"GPUBuffer">,
    type: TypedArrayType<T>,
    options?: ElementOptions,
  ): DeviceArray<T>;
  wrap<R = unknown>(buffer: WebGpu<"GPUBuffer">, resource: Resource): RecordArray<R>;
  wrap(texture: WebGpu<"GPUTexture">): Texture;
  wrap(object: object, type?: ElementType, options?: ElementOptions): AnyArray | Texture {
    const sort = sortOf(object);
    if (sort === "GPUTexture")
      return new Texture(unwrap(this.core.wrapTexture(object)), this.device);
    if (sort !== "GPUBuffer")
      throw new QuireError(`wrap takes a GPUBuffer or a GPUTexture, not ${sort}`);
    if (!type) throw new QuireError("a buffer needs an element type, such as Float32Array");
    return arrayOf(type, options, (element) => this.core.wrapBuffer(object, element));
  }

  /** Settles when the device has been handed all the work called for so far, so that what the
   * application submits next comes after it. */
  submit(): Promise<void> {
    return call((done) => this.core.submit(done));
  }

  /** Settles when all the work called for so far is done. */
  wait(): Promise<void> {
    return call((done) => this.core.wait(done));
  }
}
