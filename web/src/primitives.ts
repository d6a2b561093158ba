// Floats are ordered -inf < ... < -0 < +0 < ... < +inf < NaN. Integer sums wrap.
import { AnyArray, DeviceArray, numberOrVector, type RecordArray, typedArrayOn } from "./array.js";
import { call, checkPresent } from "./bridge.js";
import type { CoreArray, Fold } from "./core.js";
import { Device } from "./device.js";
import { QuireError } from "./error.js";
import { loadedCore } from "./load.js";
import { checkOptions } from "./options.js";

/** For a typed array, which may be of any size. */
export interface HostOptions {
  /** The device that it streams through. */
  device: Device;
  /** The numbers in each element, by default 1. */
  components?: number;
}

export interface HostScanOptions<T> extends HostOptions {
  /** Takes the results, in place of a new array. It may be the values themselves. */
  out?: T;
}

/** The elements have this shape, in row-major order. A negative axis counts from the last. */
export interface AxisOptions {
  shape: readonly number[];
  axis: number;
}

export interface ScanOptions {
  /** Starts with the source's `identity`, and leaves each element itself out. */
  exclusive?: boolean;
}

type Host = ArrayBufferView;
type Flags = DeviceArray<Uint32Array | Int32Array>;
type MaybeAxis = AxisOptions | { shape?: undefined; axis?: undefined };
type Options = Partial<HostScanOptions<Host> & AxisOptions & ScanOptions>;
type NumberIn<T> = T extends BigInt64Array | BigUint64Array ? bigint : number;

/** `Source` is what comes between the values and the options. A vector's result is a typed array. */
interface Reduction<Source extends unknown[] = []> {
  <T extends Host>(values: T, ...rest: [...Source, HostOptions & AxisOptions]): Promise<T>;
  <T extends Host>(
    values: T,
    ...rest: [...Source, HostOptions & { components?: 1 }]
  ): Promise<NumberIn<T>>;
  <T extends Host>(values: T, ...rest: [...Source, HostOptions]): Promise<T>;
  <A extends AnyArray>(values: A, ...rest: [...Source, AxisOptions]): Promise<A>;
  <R>(values: RecordArray<R>, ...rest: Source): Promise<R>;
  <T extends Host, R = NumberIn<T>>(values: DeviceArray<T>, ...rest: Source): Promise<R>;
}

interface Position {
  (values: Host, options: HostOptions & AxisOptions): Promise<Uint32Array>;
  (values: Host, options: HostOptions & { components?: 1 }): Promise<number>;
  (values: Host, options: HostOptions): Promise<Uint32Array>;
  (values: DeviceArray<Host>, options: AxisOptions): Promise<DeviceArray<Uint32Array>>;
  <R = number>(values: DeviceArray<Host>): Promise<R>;
}

interface Scan<Source extends unknown[] = [], More = unknown> {
  <T extends Host>(
    values: T,
    ...rest: [...Source, HostScanOptions<T> & MaybeAxis & More]
  ): Promise<T>;
  <T extends Host>(
    values: DeviceArray<T>,
    ...rest: [...Source, (MaybeAxis & More)?]
  ): Promise<DeviceArray<T>>;
  <R>(values: RecordArray<R>, ...rest: [...Source, (MaybeAxis & More)?]): Promise<RecordArray<R>>;
}

const [SUM, MIN, MAX, ARGMIN, ARGMAX] = [0, 1, 2, 3, 4];
const [INCLUSIVE, EXCLUSIVE] = [0, 1];

function coreOf(array: AnyArray): CoreArray {
  if (!(array instanceof AnyArray)) throw new QuireError("expected a device array");
  return array.core;
}

async function onDevice(values: AnyArray, fold: Omit<Fold, "values">): Promise<unknown> {
  const findsPosition = fold.operation === ARGMIN || fold.operation === ARGMAX;
  if (findsPosition && !(values instanceof DeviceArray))
    throw new QuireError("argmin and argmax take numbers; view the records as a typed array's");
  const result = await call((done) => loadedCore().fold({ ...fold, values: values.core }, done));
  if (result instanceof Uint8Array) {
    const bytes = result as Uint8Array<ArrayBuffer>;
    return findsPosition ? numberOrVector(Uint32Array, bytes) : values.decode(bytes);
  }
  return findsPosition
    ? new DeviceArray(result as CoreArray, Uint32Array, (values as DeviceArray).components)
    : values.like(result as CoreArray);
}

async function onHost(
  values: Host,
  fold: Omit<Fold, "values">,
  options: Options,
): Promise<unknown> {
  checkPresent(values);
  const { device, components } = options;
  if (!(device instanceof Device))
    throw new QuireError("a typed array needs { device }, the Device that is to do the work");
  const findsPosition = fold.operation === ARGMIN || fold.operation === ARGMAX;
  const type = findsPosition ? Uint32Array : values.constructor;
  const out =
    fold.scan === undefined
      ? undefined
      : (options.out ?? typedArrayOn(type, new ArrayBuffer(values.byteLength)));
  const bytes = (await call<unknown>((done, lend) => {
    const memory = { values: lend(values, components), out: out && lend(out, components) };
    loadedCore().fold({ ...fold, ...memory, device: device.core }, done);
  })) as Uint8Array<ArrayBuffer>;
  return (
    out ??
    (fold.axis === undefined ? numberOrVector(type, bytes) : typedArrayOn(type, bytes.buffer))
  );
}

async function fold(
  values: AnyArray | Host,
  operation: number | string,
  scan: number | undefined,
  options: Options,
): Promise<unknown> {
  const { shape, axis } = options;
  if ((shape ?? axis) !== undefined && !(Array.isArray(shape) && axis === (axis! | 0)))
    throw new QuireError("shape and axis go together, as a list of lengths and a whole number");
  const request = { operation, scan, shape, axis };
  if (!(values instanceof AnyArray)) return onHost(values, request, options);
  if (options.device || options.out)
    throw new QuireError("device and out are for typed arrays, and this is a device array");
  return onDevice(values, request);
}

function reduction<Signatures>(operation: number): Signatures {
  return ((values: AnyArray | Host, options?: Options) => {
    checkOptions.reduction(options);
    return fold(values, operation, undefined, options ?? {});
  }) as Signatures;
}

function prefixSums(kind: number): Scan {
  return ((values: AnyArray | Host, options?: Options) => {
    checkOptions.sums(options);
    return fold(values, SUM, kind, options ?? {});
  }) as Scan;
}

export const sum = reduction<Reduction>(SUM);
export const min = reduction<Reduction>(MIN);
export const max = reduction<Reduction>(MAX);
/** The index of the first NaN, or else of the first minimum. */
export const argmin = reduction<Position>(ARGMIN);
export const argmax = reduction<Position>(ARGMAX);
export const inclusiveScan = prefixSums(INCLUSIVE);
export const exclusiveScan = prefixSums(EXCLUSIVE);

/** Combines the values in order. The WGSL declares their `Element`, and an associative `combine`. */
export const reduce = ((values: AnyArray | Host, source: string, options?: Options) => {
  checkOptions.reduction(options);
  return fold(values, String(source), undefined, options ?? {});
}) as Reduction<[source: string]>;

/** As `reduce`, up to each element. */
export const scan = ((values: AnyArray | Host, source: string, options?: Options) => {
  checkOptions.scan(options);
  return fold(values, String(source), options?.exclusive ? EXCLUSIVE : INCLUSIVE, options ?? {});
}) as Scan<[source: string], ScanOptions>;

/** A new array of the values whose flag is not zero. */
export function compact<T extends Host>(
  values: DeviceArray<T>,
  flags: Flags,
): Promise<DeviceArray<T>>;
export function compact<R>(values: RecordArray<R>, flags: Flags): Promise<RecordArray<R>>;
export async function compact(values: AnyArray, flags: Flags): Promise<AnyArray> {
  const kept = await call<CoreArray>((done) =>
    loadedCore().compact(coreOf(values), coreOf(flags), done),
  );
  return values.like(kept);
}

/** In place, ascending and stable. */
export function sort(keys: DeviceArray<Host>): Promise<void> {
  return call((done) => loadedCore().sort(coreOf(keys), done));
}

export function sortByKey(keys: DeviceArray<Host>, values: AnyArray): Promise<void> {
  return call((done) => loadedCore().sortByKey(coreOf(keys), coreOf(values), done));
}

/** The indices that would sort the keys, which are left alone. */
export async function argsort(keys: DeviceArray<Host>): Promise<DeviceArray<Uint32Array>> {
  const order = await call<CoreArray>((done) => loadedCore().argsort(coreOf(keys), done));
  return new DeviceArray(order, Uint32Array, 1);
}
