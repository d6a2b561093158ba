// Floats are ordered -inf < ... < -0 < +0 < ... < +inf < NaN. Integer sums wrap.
import type { DeviceArray } from "./array.js";
import { call } from "./bridge.js";
import type { CoreArray } from "./core.js";

type Words = Uint32Array | Int32Array | Float32Array;

async function reduce(values: DeviceArray<Words>, reduction: number): Promise<number> {
  const bits = await call<number>((done) => values.core.reduce(reduction, done));
  const result = new values.type(1);
  new Uint32Array(result.buffer)[0] = bits;
  return result[0];
}

export const sum = (values: DeviceArray<Words>): Promise<number> => reduce(values, 0);
export const min = (values: DeviceArray<Words>): Promise<number> => reduce(values, 1);
export const max = (values: DeviceArray<Words>): Promise<number> => reduce(values, 2);

export async function inclusiveScan<T extends Words>(
  values: DeviceArray<T>,
): Promise<DeviceArray<T>> {
  return values.like(await call<CoreArray>((done) => values.core.scan(0, done)));
}

export async function exclusiveScan<T extends Words>(
  values: DeviceArray<T>,
): Promise<DeviceArray<T>> {
  return values.like(await call<CoreArray>((done) => values.core.scan(1, done)));
}

/** A new array of the values whose flag is not zero. */
export async function compact<T extends Words>(
  values: DeviceArray<T>,
  flags: DeviceArray<Uint32Array | Int32Array>,
): Promise<DeviceArray<T>> {
  return values.like(await call<CoreArray>((done) => values.core.compact(flags.core, done)));
}

/** In place, ascending and stable. */
export function sort(keys: DeviceArray<Words>): Promise<void> {
  return call((done) => keys.core.sort(done));
}

export function sortByKey(keys: DeviceArray<Words>, values: DeviceArray<Words>): Promise<void> {
  return call((done) => keys.core.sortByKey(values.core, done));
}
