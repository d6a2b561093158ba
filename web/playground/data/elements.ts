// The one form in which arrays, single values, textures and files are filled, shown and saved.
import type { Scalar } from "./scalars.js";

/** One scalar of an element. */
export interface Field {
  /** Such as "at.x". The field of a scalar has no name. */
  name: string;
  offset: number;
  scalar: Scalar;
}

export interface Elements {
  name: string;
  typeName: string;
  count: number;
  stride: number;
  fields: Field[];
  memory: DataView<ArrayBuffer>;
  /** Elements in a row, if they are known to have rows. */
  width?: number;
  /** Of a texture: the value of a channel at full brightness. */
  white?: number;
}

export function readerOf({ memory, stride }: Elements, { offset, scalar }: Field) {
  const { get } = scalar;
  return (index: number) => get(memory, index * stride + offset, true);
}

/** `position` counts scalars, in the order of memory. */
export function fill(
  { memory, count, stride, fields }: Elements,
  valueAt: (position: number, scalar: Scalar) => number,
): void {
  for (let index = 0, position = 0; index < count; index++) {
    for (const { offset, scalar } of fields)
      scalar.set(memory, index * stride + offset, valueAt(position++, scalar));
  }
}

export interface Summary {
  /** These three are of the finite values. Without any, `min` is over `max`. */
  min: number;
  max: number;
  mean: number;
  nans: number;
  infinities: number;
  /** The first element that has a NaN or an infinity. */
  firstNonFinite: number;
}

export function summarize(elements: Elements, fields: Field[]): Summary {
  let [min, max, sum, nans, infinities, firstNonFinite] = [Infinity, -Infinity, 0, 0, 0, Infinity];
  for (const field of fields) {
    const read = readerOf(elements, field);
    for (let index = 0; index < elements.count; index++) {
      const value = read(index);
      if (Number.isFinite(value)) {
        if (value < min) min = value;
        if (value > max) max = value;
        sum += value;
        continue;
      }
      if (Number.isNaN(value)) nans++;
      else infinities++;
      firstNonFinite = Math.min(firstNonFinite, index);
    }
  }
  const mean = sum / (elements.count * fields.length - nans - infinities);
  return { min, max, mean, nans, infinities, firstNonFinite };
}

const maxBindingBytes = 1 << 30;

export function allocate(bytes: number): Uint8Array<ArrayBuffer> {
  if (bytes <= maxBindingBytes) return new Uint8Array(bytes);
  const mebibytes = Math.ceil(bytes / 2 ** 20);
  throw new Error(`${mebibytes} MiB are over the playground's limit of 1024 MiB for a binding`);
}
