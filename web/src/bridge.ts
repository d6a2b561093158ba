/// <reference lib="esnext.disposable" preserve="true" />
// Results, handles and memory between JavaScript and the wasm module.
import type { Done, Element, Handle, Memory, Result } from "./core.js";
import { QuireError } from "./error.js";
import { loadedCore } from "./load.js";
import type { TypedArrayType } from "./types.js";

/** @internal */
export function unwrap<T>(result: Result<T>): T {
  const { value, error } = result;
  if ("thrown" in result) throw result.thrown;
  if (error) throw new QuireError(error.message, error.line, error.column, error.kind);
  return value;
}

const scalars: Record<string, string> = {
  Float16Array: "f16",
  Float32Array: "f32",
  Float64Array: "f64",
  Int8Array: "i8",
  Int16Array: "i16",
  Int32Array: "i32",
  Uint16Array: "u16",
  Uint32Array: "u32",
  BigInt64Array: "i64",
  BigUint64Array: "u64",
};

/** @internal A `Uint8Array` or a `DataView` is raw bytes. */
export function elementOf(
  type: { name: string; BYTES_PER_ELEMENT?: number },
  components = 1,
): Element {
  return {
    bytes: (type.BYTES_PER_ELEMENT ?? 1) * components,
    scalar: scalars[type.name] ?? "none",
  };
}

/** @internal */
export function typedArrayFor(scalar: string): TypedArrayType<ArrayBufferView> {
  const name = Object.keys(scalars).find((type) => scalars[type] === scalar) ?? "Uint8Array";
  const type = Reflect.get(globalThis, name) as TypedArrayType | undefined;
  if (!type) throw new QuireError(`this JavaScript has no ${name}; pass a Uint8Array to fill`);
  return type;
}

/** @internal The name of its class, even if it comes from another frame. */
export function sortOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** @internal A typed array whose memory has gone would pass for an empty one. */
export function checkPresent(view: ArrayBufferView): void {
  if (!ArrayBuffer.isView(view))
    throw new QuireError(`expected a typed array, not ${sortOf(view)}`);
  try {
    if (view.byteLength === 0) (view as Partial<Uint8Array>).at?.(0);
  } catch {
    throw new QuireError("a typed array's buffer has been transferred, or made too small for it");
  }
}

/** @internal */
export function bytesOf(view: ArrayBufferView): Uint8Array {
  checkPresent(view);
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** @internal For the little that C++ has to look at. */
export function copyOf(view: ArrayBufferView, components = 1): Memory {
  return { element: elementOf(view.constructor, components), copy: bytesOf(view) };
}

/** @internal */
export type Lend = (view: ArrayBufferView, components?: number) => Memory;

// Views of one buffer are in one space, which is how the runtime sees that they overlap.
const loans = new WeakMap<ArrayBufferLike, { space: number; count: number }>();
let lastSpace = 0;

/** @internal Starts a call at once. Memory that it borrows stays reachable until it settles. */
export async function call<T>(start: (done: Done<T>, lend: Lend) => void): Promise<T> {
  const { spaces } = loadedCore().quireGlue;
  const lent: { space: number; count: number }[] = [];
  const lend: Lend = (view, components) => {
    checkPresent(view);
    const loan = loans.get(view.buffer) ?? { space: ++lastSpace, count: 0 };
    loans.set(view.buffer, loan);
    spaces.set(loan.space, view.buffer);
    loan.count++;
    lent.push(loan);
    const element = elementOf(view.constructor, components);
    return { element, space: loan.space, address: view.byteOffset, bytes: view.byteLength };
  };
  try {
    return unwrap(await new Promise<Result<T>>((done) => start(done, lend)));
  } finally {
    for (const loan of lent) if (--loan.count === 0) spaces.delete(loan.space);
  }
}

const collector = new FinalizationRegistry<Handle>((handle) => handle.delete());

/** Holds device memory until it is disposed, or else until it is collected. */
export class Owner implements Disposable {
  #handle: Handle | undefined;

  /** @internal */
  constructor(handle: Handle) {
    this.#handle = handle;
    collector.register(this, handle, this);
  }

  /** @internal */
  protected live<T extends Handle>(): T {
    if (!this.#handle) throw new QuireError("this object has been disposed");
    return this.#handle as T;
  }

  /** Calls that are under way still finish. */
  dispose(): void {
    collector.unregister(this);
    this.#handle?.delete();
    this.#handle = undefined;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** @internal No exception may pass through the runtime, so the core is handed it as a value. */
export function catching<T>(listener: (told: T) => void): (told: T) => object | undefined {
  return (told) => {
    try {
      return void listener(told);
    } catch (thrown) {
      return { thrown };
    }
  };
}
