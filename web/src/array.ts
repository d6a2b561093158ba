import { call, checkPresent, copyOf, elementOf, Owner, unwrap } from "./bridge.js";
import type { CoreArray } from "./core.js";
import { QuireError } from "./error.js";
import { checkOptions } from "./options.js";
import type { ElementOptions, Numbers, TypedArray, TypedArrayType } from "./types.js";

/** Up to 2^32 - 1 elements on the device, each of `components` numbers. */
export class DeviceArray<T extends ArrayBufferView = TypedArray> extends Owner {
  readonly type: TypedArrayType<T>;
  readonly components: number;

  /** @internal */
  constructor(handle: CoreArray, type: TypedArrayType<T>, components: number) {
    super(handle);
    this.type = type;
    this.components = components;
  }

  /** @internal */
  get core(): CoreArray {
    return this.live();
  }

  /** The number of elements once the calls made so far have succeeded. */
  get size(): number {
    return this.core.size();
  }

  get capacity(): number {
    return this.core.capacity();
  }

  get pageCount(): number {
    return this.core.pageCount();
  }

  /** The same memory as another type. */
  view<U extends ArrayBufferView>(
    type: TypedArrayType<U>,
    options: ElementOptions = {},
  ): DeviceArray<U> {
    checkOptions.array(options);
    const { components = 1 } = options;
    return new DeviceArray(unwrap(this.core.view(elementOf(type, components))), type, components);
  }

  /** The same memory: `count` elements from `first` on. */
  slice(first: number, count: number): DeviceArray<T> {
    return this.like(unwrap(this.core.slice(first, count)));
  }

  /** New elements are zero. Full pages never move, and a failure leaves the array as it was. */
  resize(count: number): Promise<void> {
    return call((done) => this.core.resize(count, done));
  }

  reserve(count: number): Promise<void> {
    return call((done) => this.core.reserve(count, done));
  }

  shrinkToFit(): Promise<void> {
    return call((done) => this.core.shrinkToFit(done));
  }

  copyFrom(source: DeviceArray<T>): Promise<void> {
    return call((done) => this.core.copyFrom(source.core, done));
  }

  /** A new typed array of the elements from `first` on, or `into`, filled with them. */
  async read(first = 0, into?: T): Promise<T> {
    const values = into ?? new this.type(Math.max(this.size - first, 0) * this.components);
    await call<void>((done, lend) => this.core.read(first, lend(values, this.components), done));
    return values;
  }

  write(first: number, values: T): Promise<void> {
    return call((done, lend) =>
      this.core.write(first, lend(this.whole(values), this.components), done),
    );
  }

  append(values: T): Promise<void> {
    return call((done, lend) => this.core.append(lend(this.whole(values), this.components), done));
  }

  fill(value: Numbers): Promise<void> {
    return call((done) => this.core.fill(copyOf(this.element(value), this.components), done));
  }

  /** The last of a repeated index wins. One out of range is refused before anything is written. */
  scatter(indices: Uint32Array | Int32Array | number[], values: T): Promise<void> {
    return call((done) => {
      const list = Array.isArray(indices) ? BigInt64Array.from(indices, BigInt) : indices;
      this.core.scatter(copyOf(list), copyOf(this.whole(values), this.components), done);
    });
  }

  /** @internal */
  like(handle: CoreArray): DeviceArray<T> {
    return new DeviceArray(handle, this.type, this.components);
  }

  /** @internal One number stands for every component. */
  element(value: Numbers): T {
    if (ArrayBuffer.isView(value)) checkPresent(value);
    const numbers = typeof value === "object" ? value : Array(this.components).fill(value);
    return this.type.from(numbers as never);
  }

  /** @internal */
  whole(values: T): T {
    checkPresent(values);
    if (values.byteLength % (this.type.BYTES_PER_ELEMENT * this.components) > 0) {
      throw new QuireError(
        `${values.byteLength} bytes are not whole elements of ${this.components} numbers`,
      );
    }
    return values;
  }
}
