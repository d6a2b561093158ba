// Floats are ordered -inf < ... < -0 < +0 < ... < +inf < NaN. Integer sums wrap.
import { DeviceArray } from "./array.js";
import { call, checkPresent } from "./bridge.js";
import type { CoreArray, CoreDevice } from "./core.js";
import { Device } from "./device.js";
import { QuireError } from "./error.js";
import { checkOptions } from "./options.js";

type Words = Uint32Array | Int32Array | Float32Array;

/** For a typed array, which may be of any size. */
interface HostOptions {
  /** The device that it streams through. */
  device: Device;
}

interface HostScanOptions<T extends Words> extends HostOptions {
  /** Takes the sums, in place of a new array. It may be the values themselves. */
  out?: T;
}

type Options = Partial<HostScanOptions<Words>>;

function onDevice(values: DeviceArray<Words>, options?: Options): CoreArray {
  if (options?.device || options?.out)
    throw new QuireError("device and out are for typed arrays, and this is a device array");
  return values.core;
}

function workerFor(values: Words, options?: Options): CoreDevice {
  checkPresent(values);
  if (!(options?.device instanceof Device))
    throw new QuireError("a typed array needs { device }, the Device that is to do the work");
  return options.device.core;
}

/** Zeros, in an array of the same class. */
function zerosLike(values: Words, bytes: number): Words {
  return new (values.constructor as new (buffer: ArrayBuffer) => Words)(new ArrayBuffer(bytes));
}

async function reduce(
  values: DeviceArray<Words> | Words,
  reduction: number,
  options?: Options,
): Promise<number> {
  checkOptions.reduction(options);
  const bits = await call<number>((done, lend) =>
    values instanceof DeviceArray
      ? onDevice(values, options).reduce(reduction, done)
      : workerFor(values, options).reduce(lend(values), reduction, done),
  );
  const result = values instanceof DeviceArray ? new values.type(1) : zerosLike(values, 4);
  new Uint32Array(result.buffer)[0] = bits;
  return result[0];
}

async function scan(
  values: DeviceArray<Words> | Words,
  kind: number,
  options?: Options,
): Promise<DeviceArray<Words> | Words> {
  checkOptions.scan(options);
  if (values instanceof DeviceArray)
    return values.like(await call<CoreArray>((done) => onDevice(values, options).scan(kind, done)));
  const device = workerFor(values, options);
  const out = options?.out ?? zerosLike(values, values.byteLength);
  await call<void>((done, lend) => device.scan(lend(values), lend(out), kind, done));
  return out;
}

export function sum(values: Words, options: HostOptions): Promise<number>;
export function sum(values: DeviceArray<Words>): Promise<number>;
export function sum(values: DeviceArray<Words> | Words, options?: Options): Promise<number> {
  return reduce(values, 0, options);
}

export function min(values: Words, options: HostOptions): Promise<number>;
export function min(values: DeviceArray<Words>): Promise<number>;
export function min(values: DeviceArray<Words> | Words, options?: Options): Promise<number> {
  return reduce(values, 1, options);
}

export function max(values: Words, options: HostOptions): Promise<number>;
export function max(values: DeviceArray<Words>): Promise<number>;
export function max(values: DeviceArray<Words> | Words, options?: Options): Promise<number> {
  return reduce(values, 2, options);
}

export function inclusiveScan<T extends Words>(values: T, options: HostScanOptions<T>): Promise<T>;
export function inclusiveScan<T extends Words>(values: DeviceArray<T>): Promise<DeviceArray<T>>;
export function inclusiveScan(
  values: DeviceArray<Words> | Words,
  options?: Options,
): Promise<unknown> {
  return scan(values, 0, options);
}

export function exclusiveScan<T extends Words>(values: T, options: HostScanOptions<T>): Promise<T>;
export function exclusiveScan<T extends Words>(values: DeviceArray<T>): Promise<DeviceArray<T>>;
export function exclusiveScan(
  values: DeviceArray<Words> | Words,
  options?: Options,
): Promise<unknown> {
  return scan(values, 1, options);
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
