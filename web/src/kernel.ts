import { DeviceArray } from "./array.js";
import { call, type Lend, Owner, QuireError } from "./bridge.js";
import type { CoreKernel } from "./core.js";
import type { EntryPoint, Reflection } from "./types.js";

/** A number, a vector or matrix as its numbers, an array of values, or a struct by member name. */
export type Uniform =
  number | boolean | readonly Uniform[] | { readonly [member: string]: Uniform | ArrayBufferView };

export class Output {
  constructor(readonly values: ArrayBufferView) {}
}

/** A typed array that starts as zeros on the device, which saves uploading it. */
export const out = (values: ArrayBufferView): Output => new Output(values);

/** Typed arrays hold the WGSL layout, and read-write ones are read back in place. */
export type Bindings = Record<
  string,
  DeviceArray<ArrayBufferView> | ArrayBufferView | Output | Uniform
>;

/** A size on up to three axes, or one to three u32 that the device reads just before the dispatch. */
export type Grid = number | readonly number[] | DeviceArray<Uint32Array>;

export interface RunOptions {
  /** Invocations. The default is the length of the first read-write runtime-sized array. */
  over?: Grid;
  /** Workgroups, in place of `over`. */
  groups?: Grid;
  passes?: number;
  /** A read-only and a read-write binding that trade memory after each pass. */
  pingPong?: readonly [from: string, to: string];
  /** Fail at an access out of range. */
  checked?: boolean;
}

function members(path: string, value: unknown): [string, number[]][] {
  const isNumber = (item: unknown) => typeof item === "number" || typeof item === "boolean";
  const list = ArrayBuffer.isView(value)
    ? Array.from(value as Float32Array)
    : [value].flat(Infinity);
  if (list.every(isNumber)) return [[path, list.map(Number)]];
  if (typeof value !== "object" || value === null) {
    throw new QuireError(
      `'${path}' must be a typed array, a device array, numbers or an object of them`,
    );
  }
  return Object.entries(value).flatMap(([name, part]) => members(`${path}.${name}`, part));
}

function lower(bindings: Bindings, options: RunOptions, lend: Lend): [object[], object] {
  const all = Object.entries(bindings).map(([name, value]) => {
    if (value instanceof DeviceArray) return { name, array: value.core };
    if (value instanceof Output) return { name, memory: lend(value.values), out: true };
    if (ArrayBuffer.isView(value)) return { name, memory: lend(value) };
    return { name, members: members(name, value) };
  });
  const grid = (size?: Grid) =>
    size instanceof DeviceArray ? size.core : size === undefined ? size : [size].flat();
  const [from, to] = options.pingPong ?? ["", ""];
  return [all, { ...options, over: grid(options.over), groups: grid(options.groups), from, to }];
}

/** One compute entry point, ready to run on one device. */
export class Kernel extends Owner {
  /** The whole source's declarations. */
  get reflection(): Reflection {
    return this.live<CoreKernel>().reflection();
  }

  get entryPoint(): EntryPoint {
    return this.live<CoreKernel>().entryPoint();
  }

  /** Leave typed arrays alone until it settles. Calls take effect in the order they were made. */
  run(bindings: Bindings, options: RunOptions = {}): Promise<void> {
    return call((done, lend) =>
      this.live<CoreKernel>().run(...lower(bindings, options, lend), done),
    );
  }

  /** Runs, and gives the seconds that the device took by its own clock. */
  time(bindings: Bindings, options: RunOptions = {}): Promise<number> {
    return call((done, lend) =>
      this.live<CoreKernel>().time(...lower(bindings, options, lend), done),
    );
  }

  /** How `run` would do the job and why, with the WGSL that it would compile. */
  explain(bindings: Bindings, options: RunOptions = {}): Promise<string> {
    return call((done, lend) =>
      this.live<CoreKernel>().explain(...lower(bindings, options, lend), done),
    );
  }
}
