import { DeviceArray } from "./array.js";
import { call, type Lend, loadCore, Owner, QuireError, unwrap } from "./bridge.js";
import type { CoreKernel } from "./core.js";
import type { EntryPoint, Reflection, Resource } from "./types.js";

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
  /** Told the fraction done of a long job. */
  progress?: (fraction: number) => void;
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

/** @internal */
export function lower(bindings: Bindings, options: RunOptions, lend: Lend): [object[], object] {
  const all = Object.entries(bindings).map(([name, value]) => {
    if (value instanceof DeviceArray) return { name, array: value.core };
    if (value instanceof Output) return { name, memory: lend(value.values), out: true };
    if (ArrayBuffer.isView(value)) return { name, memory: lend(value) };
    return { name, members: members(name, value) };
  });
  const grid = (size?: Grid) =>
    size instanceof DeviceArray ? size.core : size === undefined ? size : [size].flat();
  const [from, to] = options.pingPong ?? ["", ""];
  const told = options.progress;
  // Later, so that it can neither throw through the runtime nor call into it.
  const progress = told && ((fraction: number) => void Promise.resolve(fraction).then(told));
  return [
    all,
    { ...options, progress, over: grid(options.over), groups: grid(options.groups), from, to },
  ];
}

/** What a WGSL file declares. It needs no device. */
export async function reflect(
  source: string,
  { file = "kernel.wgsl" }: { file?: string } = {},
): Promise<Reflection> {
  return unwrap((await loadCore()).reflect(source, file));
}

/** One compute entry point, ready to run on one device. */
export class Kernel extends Owner {
  /** @internal */
  get core(): CoreKernel {
    return this.live();
  }

  /** The whole source's declarations. */
  get reflection(): Reflection {
    return this.core.reflection();
  }

  get entryPoint(): EntryPoint {
    return this.core.entryPoint();
  }

  get workgroupSize(): [number, number, number] {
    return this.entryPoint.workgroupSize;
  }

  /** Throws, listing the right names, if the source has no such resource. */
  resource(name: string): Resource {
    return unwrap(this.core.resource(name));
  }

  /** Builds the pipeline as if each runtime-sized array had `pages` pages. */
  check({ pages = 1 }: { pages?: number } = {}): Promise<void> {
    return call((done) => this.core.check(pages, done));
  }

  /** Leave typed arrays alone until it settles. Calls take effect in the order they were made. */
  run(bindings: Bindings, options: RunOptions = {}): Promise<void> {
    return call((done, lend) => this.core.run(...lower(bindings, options, lend), done));
  }

  /** Runs, and gives the seconds that the device took by its own clock. */
  time(bindings: Bindings, options: RunOptions = {}): Promise<number> {
    return call((done, lend) => this.core.time(...lower(bindings, options, lend), done));
  }

  /** How `run` would do the job and why, with the WGSL that it would compile. */
  explain(bindings: Bindings, options: RunOptions = {}): Promise<string> {
    return call((done, lend) => this.core.explain(...lower(bindings, options, lend), done));
  }
}
