import { DeviceArray } from "./array.js";
import { bytesOf, call, Owner, unwrap } from "./bridge.js";
import type { CoreMirror } from "./core.js";
import { QuireError } from "./error.js";
import type { Numbers, TypedArray, TypedArrayType } from "./types.js";

/** A host copy of a device array that remembers what changed. It lives in the wasm heap. */
export class Mirror<T extends ArrayBufferView = TypedArray> extends Owner {
  /** For kernels to read: a flush may resend any element. */
  readonly array: DeviceArray<T>;
  #flushes = 0;

  /** @internal */
  constructor(handle: CoreMirror, type: TypedArrayType<T>, components: number) {
    super(handle);
    this.array = new DeviceArray(handle.array(), type, components);
  }

  get size(): number {
    return this.live<CoreMirror>().size();
  }

  /** A copy of one element's components. */
  get(index: number): T {
    const element = this.array.element(0);
    bytesOf(element).set(unwrap(this.live<CoreMirror>().peek(index, 1)));
    return element;
  }

  set(index: number, value: Numbers): void {
    const bytes = bytesOf(this.array.element(value));
    if (this.countOf(bytes) !== 1) {
      throw new QuireError(`an element has ${this.array.components} numbers`);
    }
    unwrap(this.atRest().edit(index, 1)).set(bytes);
  }

  append(values: T): void {
    if (!(values instanceof this.array.type)) {
      throw new QuireError(`the mirror takes a ${this.array.type.name}`);
    }
    const [first, count] = [this.size, this.countOf(this.array.whole(values))];
    this.resize(first + count);
    unwrap(this.atRest().edit(first, count)).set(bytesOf(values));
  }

  /** New elements are zero. */
  resize(count: number): void {
    unwrap(this.atRest().resize(count));
  }

  /** Makes `array` as long as the mirror, and sends what has changed. */
  async flush(): Promise<void> {
    this.#flushes++;
    try {
      await call<void>((done) => this.live<CoreMirror>().flush(done));
    } finally {
      this.#flushes--;
    }
  }

  override dispose(): void {
    this.array.dispose();
    super.dispose();
  }

  private countOf(values: ArrayBufferView): number {
    return values.byteLength / (this.array.type.BYTES_PER_ELEMENT * this.array.components);
  }

  private atRest(): CoreMirror {
    if (this.#flushes > 0) throw new QuireError("a mirror cannot change until its flush settles");
    return this.live();
  }
}
