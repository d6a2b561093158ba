import { type AnyArray, DeviceArray, RecordArray } from "./array.js";
import { bytesOf, call, Owner, unwrap } from "./bridge.js";
import type { CoreMirror } from "./core.js";
import { QuireError } from "./error.js";
import type { RecordLayout } from "./records.js";
import type { Numbers, TypedArray, TypedArrayType } from "./types.js";

type Slots = { [index: number]: number; readonly length: number };
type SlotsType = {
  new (buffer: ArrayBufferLike, offset: number, length: number): Slots;
  readonly BYTES_PER_ELEMENT: number;
};

const cast = (type: SlotsType, { buffer, byteOffset, length }: Uint8Array): Slots =>
  new type(buffer, byteOffset, length / type.BYTES_PER_ELEMENT);

/** A mirror's memory in the wasm heap, where an edit costs far less than a call to the core would.
 * Its views are empty once the heap has grown, so an index that is in range is also safe. */
class Window {
  // A field that never held `undefined` keeps its type, which saves V8 a check at each use.
  declare readonly numbers: Slots;
  declare readonly changed: Slots;
  declare readonly summary: Slots;
  declare readonly blockShift: number;

  constructor(type: SlotsType, core?: CoreMirror) {
    const none = new Uint8Array();
    const memory = core && unwrap(core.expose());
    this.numbers = cast(type, memory?.elements ?? none);
    this.changed = cast(Int32Array, memory?.changed ?? none);
    this.summary = cast(Int32Array, memory?.summary ?? none);
    this.blockShift = memory?.blockShift ?? 0;
  }

  /** The core's words have 64 bits, and these 32. */
  mark(index: number): void {
    const block = index >>> this.blockShift;
    const word = this.changed[block >>> 5];
    this.changed[block >>> 5] = word | (1 << block);
    if (word === 0) this.summary[block >>> 11] |= 1 << (block >>> 6);
  }
}

/** A host copy of a device array that remembers what changed. It lives in the wasm heap. */
export abstract class AnyMirror extends Owner {
  /** For kernels to read: a flush may resend any element. */
  abstract readonly array: AnyArray;
  /** @internal Open from the first edit until a resize, or a flush that borrows the memory. */
  declare protected window: Window;
  readonly #type: SlotsType;
  readonly #shut: Window;

  /** @internal */
  constructor(handle: CoreMirror, type: unknown) {
    super(handle);
    this.#type = type as SlotsType;
    this.window = this.#shut = new Window(this.#type);
  }

  /** @internal */
  protected get core(): CoreMirror {
    return this.live();
  }

  get size(): number {
    return this.core.size();
  }

  /** New elements are zero. */
  resize(count: number): void {
    this.window = this.#shut;
    unwrap(this.core.resize(count));
  }

  /** Makes `array` as long as the mirror, and sends what has changed up to this call. */
  flush(): Promise<void> {
    return call((done) => {
      this.core.flush(done);
      if (this.core.isLent()) this.window = this.#shut;
    });
  }

  override dispose(): void {
    this.window = this.#shut;
    this.array.dispose();
    super.dispose();
  }

  /** @internal The slow way, which refuses what is out of range, and opens the window. */
  protected edit(first: number, count: number, bytes: Uint8Array): void {
    unwrap(this.core.edit(first, count)).set(bytes);
    if (this.window.numbers.length === 0) this.window = new Window(this.#type, this.core);
  }

  /** @internal */
  protected extend(count: number, bytes: Uint8Array): void {
    const first = this.size;
    this.resize(first + count);
    unwrap(this.core.edit(first, count)).set(bytes);
  }
}

/** A mirror whose elements are each `components` numbers. */
export class Mirror<T extends ArrayBufferView = TypedArray> extends AnyMirror {
  readonly array: DeviceArray<T>;
  readonly #components: number;

  /** @internal */
  constructor(handle: CoreMirror, type: TypedArrayType<T>, components: number) {
    super(handle, type);
    this.array = new DeviceArray(handle.array(), type, components);
    this.#components = components;
  }

  /** A copy of one element's components. */
  get(index: number): T {
    return this.read(index, 1);
  }

  set(index: number, value: Numbers): void {
    const { window } = this;
    const isPlain = typeof value === "number" && this.#components === 1;
    if (isPlain && index >>> 0 === index && index < window.numbers.length) {
      window.mark(index);
      window.numbers[index] = value;
    } else {
      this.#setComponents(index, value);
    }
  }

  /** A copy of `count` elements from `first` on, or of all that are left. */
  read(first = 0, count = Math.max(this.size - first, 0)): T {
    const bytes = unwrap(this.core.peek(first, count));
    const values = new this.array.type(count * this.#components);
    bytesOf(values).set(bytes);
    return values;
  }

  write(first: number, values: T): void {
    this.edit(first, this.#countOf(values), bytesOf(values));
  }

  append(values: T): void {
    this.extend(this.#countOf(values), bytesOf(values));
  }

  #setComponents(index: number, value: Numbers): void {
    const { numbers } = this.window;
    const count = this.#components;
    const parts = value as ArrayLike<number> | undefined;
    let isPlain =
      parts?.length === count && index >>> 0 === index && index * count < numbers.length;
    for (let i = 0; isPlain && i < count; i++) isPlain = typeof parts![i] === "number";
    if (isPlain) {
      for (let i = 0; i < count; i++) numbers[index * count + i] = parts![i];
      return this.window.mark(index);
    }
    const bytes = bytesOf(this.array.element(value));
    if (bytes.length !== count * this.array.type.BYTES_PER_ELEMENT)
      throw new QuireError(`an element has ${count} numbers`);
    this.edit(index, 1, bytes);
  }

  #countOf(values: T): number {
    const { type } = this.array;
    if (!(values instanceof type)) throw new QuireError(`the mirror takes a ${type.name}`);
    return this.array.whole(values).byteLength / (type.BYTES_PER_ELEMENT * this.#components);
  }
}

/** A mirror of a resource's elements, which are plain values: objects, lists or numbers. */
export class RecordMirror<R = unknown> extends AnyMirror {
  readonly array: RecordArray<R>;
  readonly #layout: RecordLayout;
  /** One element, so that a value that is refused changes nothing. */
  readonly #draft: Uint16Array;
  readonly #draftView: DataView;

  /** @internal Every WGSL type is made of whole 16-bit numbers. */
  constructor(handle: CoreMirror, layout: RecordLayout) {
    super(handle, Uint16Array);
    this.array = new RecordArray(handle.array(), layout);
    this.#layout = layout;
    this.#draft = new Uint16Array(layout.element.bytes / 2);
    this.#draftView = new DataView(this.#draft.buffer);
  }

  /** A copy of one element. */
  get(index: number): R {
    return this.read(index, 1)[0];
  }

  set(index: number, value: R): void {
    const draft = this.#draft.fill(0);
    this.#layout.packOne(this.#draftView, 0, value);
    const { numbers } = this.window;
    if (index >>> 0 !== index || index * draft.length >= numbers.length)
      return this.edit(index, 1, bytesOf(draft));
    for (let i = 0; i < draft.length; i++) numbers[index * draft.length + i] = draft[i];
    this.window.mark(index);
  }

  /** A copy of `count` elements from `first` on, or of all that are left. */
  read(first = 0, count = Math.max(this.size - first, 0)): R[] {
    return this.#layout.unpack(unwrap(this.core.peek(first, count))) as R[];
  }

  write(first: number, values: readonly R[]): void {
    const bytes = this.#layout.pack(values);
    this.edit(first, values.length, bytes);
  }

  append(values: readonly R[]): void {
    const bytes = this.#layout.pack(values);
    this.extend(values.length, bytes);
  }
}
