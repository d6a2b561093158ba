import { DeviceArray } from "./array.js";
import { call, type Lend, Owner, unwrap } from "./bridge.js";
import type { CoreKernel } from "./core.js";
import { loadCore } from "./load.js";
import { Mirror } from "./mirror.js";
import { checkOptions } from "./options.js";
import type { EntryPoint, LoadOptions, Reflection, Resource } from "./types.js";

/** A number, a vector or matrix as its numbers, an array of values, or a struct by member name. */
export type Uniform =
  | number
  | bigint
  | boolean
  | readonly Uniform[]
  | { readonly [member: string]: Uniform | ArrayBufferView }
  // An `interface` fits no index signature.
  | object;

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
  /** Told the fraction that the device has done. If it throws, the job stops and fails with that. */
  progress?: (fraction: number) => void;
}

/** No exception may pass through the runtime, so the core is handed it as a value. */
function catching(progress: (fraction: number) => void): (fraction: number) => object | undefined {
  return (fraction) => {
    try {
      return void progress(fraction);
    } catch (thrown) {
      return { thrown };
    }
  };
}

function sortOf(value: unknown): string {
  // A bundler may have renamed the class.
  if (value instanceof Mirror) return "Mirror";
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** @internal */
export function lower(bindings: Bindings, options: RunOptions, lend: Lend): [object[], object] {
  checkOptions.job(options);
  const all = Object.entries(bindings).map(([name, value]) => {
    if (value instanceof DeviceArray) return { name, array: value.core };
    if (value instanceof Output) return { name, memory: lend(value.values), out: true };
    if (ArrayBuffer.isView(value)) return { name, memory: lend(value) };
    return { name, value, sort: sortOf(value) };
  });
  const grid = (size?: Grid) =>
    size instanceof DeviceArray ? size.core : size === undefined ? size : [size].flat();
  const [from, to] = options.pingPong ?? ["", ""];
  const progress = options.progress ? catching(options.progress) : undefined;
  return [
    all,
    { ...options, progress, over: grid(options.over), groups: grid(options.groups), from, to },
  ];
}

/** What a WGSL file declares. It needs no device. */
export async function reflect(
  source: string,
  options: LoadOptions & { file?: string } = {},
): Promise<Reflection> {
  checkOptions.reflect(options);
  return unwrap((await loadCore(options)).reflect(source, options.file ?? "kernel.wgsl"));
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
  check(options: { pages?: number } = {}): Promise<void> {
    checkOptions.check(options);
    const { pages = 1 } = options;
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
