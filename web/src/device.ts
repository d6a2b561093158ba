import { DeviceArray } from "./array.js";
import { call, elementOf, Owner, unwrap } from "./bridge.js";
import type { CoreDevice, CoreKernel } from "./core.js";
import { Kernel } from "./kernel.js";
import { loadCore } from "./load.js";
import { Mirror } from "./mirror.js";
import { checkOptions } from "./options.js";
import type {
  Adapter,
  CompileOptions,
  DeviceOptions,
  ElementOptions,
  Limits,
  MirrorOptions,
  Stats,
  TypedArrayType,
} from "./types.js";

/** A GPU. It stays open while any of its arrays or kernels is not disposed. */
export class Device extends Owner {
  static async open(options: DeviceOptions = {}): Promise<Device> {
    checkOptions.device(options);
    const core = await loadCore(options);
    core.quireGlue.gpu = options.gpu;
    const timeout = Number(options.timeout ?? 0);
    const backend = String(options.backend ?? "");
    return new Device(
      await call<CoreDevice>((done) => core.Device.open({ ...options, timeout, backend }, done)),
    );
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
    );
  }

  /** An array of zeros. */
  async array<T extends ArrayBufferView>(
    type: TypedArrayType<T>,
    count = 0,
    options: ElementOptions = {},
  ): Promise<DeviceArray<T>> {
    const array = this.empty(type, options);
    await array.resize(count);
    return array;
  }

  async upload<T extends ArrayBufferView>(
    values: T,
    options: ElementOptions = {},
  ): Promise<DeviceArray<T>> {
    const array = this.empty(values.constructor as unknown as TypedArrayType<T>, options);
    await array.append(values);
    return array;
  }

  /** A host copy of a device array, of zeros. */
  mirror<T extends ArrayBufferView>(
    type: TypedArrayType<T>,
    count = 0,
    options: MirrorOptions = {},
  ): Mirror<T> {
    checkOptions.mirror(options);
    const { components = 1, blockElements = 1 } = options;
    const element = elementOf(type, components);
    return new Mirror(unwrap(this.core.mirror(element, count, blockElements)), type, components);
  }

  /** Settles when the device has been handed all the work called for so far. */
  submit(): Promise<void> {
    return call((done) => this.core.submit(done));
  }

  /** Settles when all the work called for so far is done. */
  wait(): Promise<void> {
    return call((done) => this.core.wait(done));
  }

  private empty<T extends ArrayBufferView>(
    type: TypedArrayType<T>,
    options: ElementOptions,
  ): DeviceArray<T> {
    checkOptions.array(options);
    const { components = 1 } = options;
    return new DeviceArray(unwrap(this.core.array(elementOf(type, components))), type, components);
  }
}
