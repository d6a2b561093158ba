// The wasm module, as bindings.cpp defines it.
import type {
  Adapter,
  EntryPoint,
  ErrorKind,
  Limits,
  Page,
  Reflection,
  Resource,
  Stats,
  Type,
  WebGpu,
} from "./types.js";

export interface Result<T> {
  value: T;
  error?: { message: string; line: number; column: number; kind: ErrorKind };
  /** By a callback of the user's. */
  thrown?: unknown;
}
export type Done<T = void> = (result: Result<T>) => void;

export interface Element {
  bytes: number;
  scalar: string;
}
export type Memory =
  | { element: Element; space: number; address: number; bytes: number }
  | { element: Element; copy: Uint8Array };

export interface Handle {
  delete(): void;
}

export interface CoreArray extends Handle {
  size(): number;
  capacity(): number;
  pageCount(): number;
  generation(): number;
  pages(label: string): Result<Page[]>;
  view(element: Element): Result<CoreArray>;
  slice(first: number, count: number): Result<CoreArray>;
  resize(count: number, done: Done): void;
  reserve(count: number, done: Done): void;
  shrinkToFit(done: Done): void;
  copyFrom(source: CoreArray, done: Done): void;
  read(first: number, into: Memory, done: Done): void;
  write(first: number, values: Memory, done: Done): void;
  append(values: Memory, done: Done): void;
  fill(value: Memory, done: Done): void;
  scatter(indices: Memory, values: Memory, done: Done): void;
}

/** A reduction or a scan. The numbers are those of C++'s `Reduction` and `Scan`. */
export interface Fold {
  operation: number | string;
  scan?: number;
  shape?: readonly number[];
  axis?: number;
  values: CoreArray | Memory;
  /** These two are for host memory. */
  device?: CoreDevice;
  out?: Memory;
}

export interface TextureShape {
  size: number[];
  layers: number;
  levels: number;
  format: string;
  bytes: number;
  scalar: string;
}

export interface CoreTexture extends Handle {
  shape(): TextureShape;
  object(): Result<WebGpu<"GPUTexture">>;
  level(first: number, count: number): Result<CoreTexture>;
  layer(first: number, count: number): Result<CoreTexture>;
  read(into: Memory, done: Done): void;
  write(texels: Memory, done: Done): void;
  copyFrom(source: CoreTexture, done: Done): void;
  /** It destroys the GPUTexture afterwards. */
  takeCopy(copy: object, done: Done): void;
}

/** What a kernel declares. The format is empty unless it is a storage texture. */
export interface TextureType {
  isWritten: boolean;
  axes: number;
  format: string;
}

export interface CoreKernel extends Handle {
  reflection(): Reflection;
  entryPoint(): EntryPoint;
  resource(name: string): Result<Resource>;
  texture(name: string): Result<TextureType | undefined>;
  check(pages: number, done: Done): void;
  run(bindings: object[], options: object, done: Done): void;
  prepare(bindings: object[], options: object, done: Done): void;
  time(bindings: object[], options: object, done: Done<number>): void;
  explain(bindings: object[], options: object, done: Done<string>): void;
}

export interface CoreSequence extends Handle {
  add(kernel: CoreKernel, bindings: object[], options: object): Result<number>;
  set(step: number, kernel: CoreKernel, bindings: object[]): Result<void>;
  replace(step: number, kernel: CoreKernel, bindings: object[]): Result<void>;
  run(done: Done): void;
  time(done: Done<number>): void;
  timeSteps(done: Done<number[]>): void;
  explain(done: Done<string>): void;
}

/** Views of the wasm heap, as `MirrorMemory` describes them. */
export interface MirrorMemory {
  elements: Uint8Array;
  changed: Uint8Array;
  summary: Uint8Array;
  blockShift: number;
}

export interface CoreMirror extends Handle {
  size(): number;
  array(): CoreArray;
  resize(count: number): Result<void>;
  peek(first: number, count: number): Result<Uint8Array>;
  edit(first: number, count: number): Result<Uint8Array>;
  expose(): Result<MirrorMemory>;
  isLent(): boolean;
  flush(done: Done): void;
}

export interface CoreDevice extends Handle {
  adapter(): Adapter;
  limits(): Limits;
  stats(): Stats;
  compile(
    source: string,
    entry: string,
    overrides: [string, number][],
    file: string,
    strict: boolean,
    done: Done<CoreKernel>,
  ): void;
  array(element: Element): Result<CoreArray>;
  mirror(element: Element, count: number, blockElements: number): Result<CoreMirror>;
  texture(
    size: number[],
    format: string,
    layers: number,
    levels: number,
    done: Done<CoreTexture>,
  ): void;
  wrapBuffer(buffer: object, element: Element): Result<CoreArray>;
  wrapTexture(texture: object): Result<CoreTexture>;
  submit(done: Done): void;
  wait(done: Done): void;
}

export interface Core {
  Device: { open(options: object, done: Done<CoreDevice>): void };
  Sequence: new () => CoreSequence;
  reflect(source: string, file: string): Result<Reflection>;
  /** The members of C++'s `SamplerOptions`, in order. */
  Sampler: { of(options: string[]): Result<Handle> };
  /** A reduction gives bytes, unless it is of a device array and along an axis. */
  fold(fold: Fold, done: Done<CoreArray | Uint8Array<ArrayBuffer> | undefined>): void;
  compact(values: CoreArray, flags: CoreArray, done: Done<CoreArray>): void;
  sort(keys: CoreArray, done: Done): void;
  sortByKey(keys: CoreArray, values: CoreArray, done: Done): void;
  argsort(keys: CoreArray, done: Done<CoreArray>): void;
  isPadding(member: string): boolean;
  pack(name: string, type: Type, value: unknown): Result<Uint8Array>;
  quireGlue: { request: { gpu?: object; device?: object }; spaces: Map<number, ArrayBufferLike> };
}

/** Without `locateFile` it makes a URL for the file, even when it has the binary. */
export default function instantiate(options: {
  wasmBinary: ArrayBuffer;
  locateFile(name: string): string;
}): Promise<Core>;
