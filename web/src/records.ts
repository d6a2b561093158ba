// A resource's elements as plain values. The core's `pack` has the rules and the messages, and is
// too slow for a frame, so values that plainly fit are written here.
import { sortOf, unwrap } from "./bridge.js";
import type { Element } from "./core.js";
import { QuireError } from "./error.js";
import { loadedCore } from "./load.js";
import type { Resource, Type } from "./types.js";

interface Codec {
  read(view: DataView, at: number): unknown;
  /** Gives false, perhaps having written a part, if the value is for the core to judge. */
  write(view: DataView, at: number, value: unknown): boolean;
}

function scalar(name: string, fits: (value: unknown) => boolean): Codec {
  const get = DataView.prototype[`get${name}` as "getInt32"];
  const set = DataView.prototype[`set${name}` as "setInt32"];
  return {
    read: (view, at) => get.call(view, at, true),
    write: (view, at, value) => fits(value) && (set.call(view, at, value as number, true), true),
  };
}

/** Not every JavaScript has `getFloat16`. */
function readHalf(view: DataView, at: number): number {
  const bits = view.getUint16(at, true);
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? 2 ** (exponent - 15) * (1 + fraction) : 2 ** -14 * fraction);
}

const scalars: Record<string, () => Codec> = {
  f32: () => ({
    read: (view, at) => view.getFloat32(at, true),
    write: (view, at, value) =>
      typeof value === "number" &&
      Math.abs(value) < 3e38 &&
      (view.setFloat32(at, value, true), true),
  }),
  u32: () => scalar("Uint32", (value) => typeof value === "number" && value >>> 0 === value),
  i32: () => scalar("Int32", (value) => typeof value === "number" && (value | 0) === value),
  f16: () => ({ read: readHalf, write: () => false }),
  f64: () => scalar("Float64", (value) => typeof value === "number"),
  u64: () => scalar("BigUint64", () => false),
  i64: () => scalar("BigInt64", () => false),
};

function list({ element, count, stride }: Type): Codec {
  const part = codecOf(element!);
  return {
    read: (view, at) => Array.from({ length: count }, (_, i) => part.read(view, at + i * stride)),
    write(view, at, value) {
      const parts = value as ArrayLike<unknown> | undefined;
      if (!(Array.isArray(value) || ArrayBuffer.isView(value)) || parts?.length !== count)
        return false;
      for (let i = 0; i < count; i++)
        if (!part.write(view, at + i * stride, parts[i])) return false;
      return true;
    },
  };
}

function structure(type: Type): Codec {
  const members = type.members.map(({ name, offset, type }) => ({
    name,
    offset,
    codec: codecOf(type),
    isOptional: loadedCore().isPadding(name),
  }));
  return {
    read: (view, at) =>
      Object.fromEntries(
        members.map(({ name, offset, codec }) => [name, codec.read(view, at + offset)]),
      ),
    write(view, at, value) {
      if (typeof value !== "object" || value === null) return false;
      let unused = Object.keys(value).length;
      for (const { name, offset, codec, isOptional } of members) {
        if (isOptional && !(name in value)) continue;
        if (!codec.write(view, at + offset, (value as Record<string, unknown>)[name])) return false;
        unused--;
      }
      return unused <= 0;
    },
  };
}

function codecOf(type: Type): Codec {
  if (type.kind === "scalar") return scalars[type.scalar]();
  return type.kind === "structure" ? structure(type) : list(type);
}

/** @internal As against `Float32Array` and the like. */
export function isResource(type: object): type is Resource {
  if (typeof type === "function") return false;
  if (typeof (type as Partial<Resource> | undefined)?.binding === "number") return true;
  throw new QuireError(
    `an element type is a typed array's class or a kernel's resource, not ${sortOf(type)}`,
  );
}

/** @internal The element of a resource that is an array, or else all of it. */
export class RecordLayout {
  readonly element: Element;
  readonly #name: string;
  readonly #type: Type;
  readonly #codec: Codec;

  constructor({ name, type, array, kind }: Resource) {
    if (kind === "opaque") throw new QuireError(`'${name}' is ${type.name}, which has no elements`);
    if (array && type.kind !== "array")
      throw new QuireError(
        `'${name}' is ${type.name}, a struct that ends in an array, so it has no one element; use a typed array`,
      );
    const isArray = type.kind === "array";
    this.#name = name;
    this.#type = isArray ? type.element! : type;
    this.#codec = codecOf(this.#type);
    this.element = { bytes: isArray ? type.stride : type.bytes, scalar: this.#type.scalar };
  }

  /** `view` has zeros there. */
  packOne(view: DataView, at: number, value: unknown): void {
    if (this.#codec.write(view, at, value)) return;
    const bytes = unwrap(loadedCore().pack(this.#name, this.#type, value));
    new Uint8Array(view.buffer, view.byteOffset + at).set(bytes);
  }

  pack(values: readonly unknown[]): Uint8Array {
    if (!Array.isArray(values))
      throw new QuireError(`expected a list of ${this.#type.name}, not ${sortOf(values)}`);
    const view = new DataView(new ArrayBuffer(values.length * this.element.bytes));
    for (let i = 0; i < values.length; i++) this.packOne(view, i * this.element.bytes, values[i]);
    return new Uint8Array(view.buffer);
  }

  unpack(bytes: Uint8Array): unknown[] {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const stride = this.element.bytes;
    return Array.from({ length: bytes.length / stride }, (_, i) =>
      this.#codec.read(view, i * stride),
    );
  }
}
