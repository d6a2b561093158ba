import { call, checkPresent, copyOf, elementOf, Owner, unwrap } from "./bridge.js";
import type { CoreArray, Element, Memory, Result } from "./core.js";
import { QuireError } from "./error.js";
import { checkOptions } from "./options.js";
import { isResource, RecordLayout } from "./records.js";
import type {
  ElementOptions,
  Numbers,
  Page,
  Resource,
  TypedArray,
  TypedArrayType,
} from "./types.js";

/** Up to 2^32 - 1 elements on the device, whatever they are. */
export abstract class AnyArray extends Owner {
  /** The name that `pages` gives to the buffers, for a debugger and for WebGPU's messages. */
  label = "";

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

  /** Where the elements are, once the calls that resize the array have settled. */
  get pages(): Page[] {
    return unwrap(this.core.pages(String(this.label)));
  }

  /** Changes whenever `pages` does. */
  get generation(): number {
    return this.core.generation();
  }

  /** The same memory as another type. */
  view<R = unknown>(resource: Resource): RecordArray<R>;
  view<U extends ArrayBufferView>(
    type: TypedArrayType<U>,
    options?: ElementOptions,
  ): DeviceArray<U>;
  view(type: TypedArrayType<ArrayBufferView> | Resource, options?: ElementOptions): AnyArray {
    return arrayOf(type, options, (element) => this.core.view(element));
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

  /** @internal Another array of the same elements. */
  abstract like(handle: CoreArray): AnyArray;

  /** @internal One element, from its bytes. */
  abstract decode(bytes: Uint8Array<ArrayBuffer>): unknown;

  /** @internal */
  scatterBytes(indices: Indices, values: () => Memory): Promise<void> {
    return call((done) => {
      const list = Array.isArray(indices) ? BigInt64Array.from(indices, BigInt) : indices;
      this.core.scatter(copyOf(list), values(), done);
    });
  }
}

type Indices = Uint32Array | Int32Array | number[];

/** @internal */
export function arrayOf(
  type: TypedArrayType<ArrayBufferView> | Resource,
  options: ElementOptions | undefined,
  make: (element: Element) => Result<CoreArray>,
): AnyArray {
  checkOptions.array(options);
  if (isResource(type)) {
    const layout = new RecordLayout(type);
    return new RecordArray(unwrap(make(layout.element)), layout);
  }
  const { components = 1 } = options ?? {};
  return new DeviceArray(unwrap(make(elementOf(type, components))), type, components);
}

/** @internal */
export function typedArrayOn(type: unknown, buffer: ArrayBuffer): TypedArray {
  return new (type as new (buffer: ArrayBuffer) => TypedArray)(buffer);
}

/** @internal */
export function numberOrVector(type: unknown, bytes: Uint8Array<ArrayBuffer>): unknown {
  const numbers = typedArrayOn(type, bytes.buffer);
  return numbers.length === 1 ? numbers[0] : numbers;
}

/** An array whose elements are each `components` numbers. */
export class DeviceArray<T extends ArrayBufferView = TypedArray> extends AnyArray {
  readonly type: TypedArrayType<T>;
  readonly components: number;

  /** @internal */
  constructor(handle: CoreArray, type: TypedArrayType<T>, components: number) {
    super(handle);
    this.type = type;
    this.components = components;
  }

  /** The same memory: `count` elements from `first` on. */
  slice(first: number, count: number): DeviceArray<T> {
    return this.like(unwrap(this.core.slice(first, count)));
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
  scatter(indices: Indices, values: T): Promise<void> {
    return this.scatterBytes(indices, () => copyOf(this.whole(values), this.components));
  }

  /** @internal */
  like(handle: CoreArray): DeviceArray<T> {
    return new DeviceArray(handle, this.type, this.components);
  }

  /** @internal */
  decode(bytes: Uint8Array<ArrayBuffer>): unknown {
    return numberOrVector(this.type, bytes);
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

/** An array of a resource's elements, which are plain values: objects, lists or numbers. */
export class RecordArray<R = unknown> extends AnyArray {
  readonly #layout: RecordLayout;

  /** @internal */
  constructor(handle: CoreArray, layout: RecordLayout) {
    super(handle);
    this.#layout = layout;
  }

  /** The same memory: `count` elements from `first` on. */
  slice(first: number, count: number): RecordArray<R> {
    return this.like(unwrap(this.core.slice(first, count)));
  }

  copyFrom(source: RecordArray<R>): Promise<void> {
    return call((done) => this.core.copyFrom(source.core, done));
  }

  /** `count` elements from `first` on, or all that are left. */
  async read(first = 0, count = Math.max(this.size - first, 0)): Promise<R[]> {
    if (!Number.isInteger(count) || count < 0 || count > this.size)
      throw new QuireError(`${count} elements cannot be read from an array of ${this.size}`);
    const { element } = this.#layout;
    const bytes = new Uint8Array(count * element.bytes);
    await call<void>((done, lend) => this.core.read(first, { ...lend(bytes), element }, done));
    return this.#layout.unpack(bytes) as R[];
  }

  write(first: number, values: readonly R[]): Promise<void> {
    return call((done) => this.core.write(first, this.#packed(values), done));
  }

  append(values: readonly R[]): Promise<void> {
    return call((done) => this.core.append(this.#packed(values), done));
  }

  fill(value: R): Promise<void> {
    return call((done) => this.core.fill(this.#packed([value]), done));
  }

  /** The last of a repeated index wins. One out of range is refused before anything is written. */
  scatter(indices: Indices, values: readonly R[]): Promise<void> {
    return this.scatterBytes(indices, () => this.#packed(values));
  }

  /** @internal */
  like(handle: CoreArray): RecordArray<R> {
    return new RecordArray(handle, this.#layout);
  }

  /** @internal */
  decode(bytes: Uint8Array): unknown {
    return this.#layout.unpack(bytes)[0];
  }

  #packed(values: readonly R[]): Memory {
    return { element: this.#layout.element, copy: this.#layout.pack(values) };
  }
}
