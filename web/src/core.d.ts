// The wasm module, as bindings.cpp defines it.
import type {
  Adapter,
  EntryPoint,
  ErrorKind,
  Limits,
  Reflection,
  Resource,
  Stats,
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
  reduce(reduction: number, done: Done<number>): void;
  scan(scan: number, done: Done<CoreArray>): void;
  compact(flags: CoreArray, done: Done<CoreArray>): void;
  sort(done: Done): void;
  sortByKey(values: CoreArray, done: Done): void;
}

export interface CoreKernel extends Handle {
  reflection(): Reflection;
  entryPoint(): EntryPoint;
  resource(name: string): Result<Resource>;
  check(pages: number, done: Done): void;
  run(bindings: object[], options: object, done: Done): void;
  time(bindings: object[], options: object, done: Done<number>): void;
  explain(bindings: object[], options: object, done: Done<string>): void;
}

export interface CoreSequence extends Handle {
  add(kernel: CoreKernel, bindings: object[], options: object): Result<number>;
  set(step: number, kernel: CoreKernel, bindings: object[]): Result<void>;
  run(done: Done): void;
  time(done: Done<number>): void;
}

export interface CoreMirror extends Handle {
  size(): number;
  array(): CoreArray;
  resize(count: number): Result<void>;
  peek(first: number, count: number): Result<Uint8Array>;
  edit(first: number, count: number): Result<Uint8Array>;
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
  reduce(values: Memory, reduction: number, done: Done<number>): void;
  scan(values: Memory, out: Memory, scan: number, done: Done): void;
  submit(done: Done): void;
  wait(done: Done): void;
}

export interface Core {
  Device: { open(options: object, done: Done<CoreDevice>): void };
  Sequence: new () => CoreSequence;
  reflect(source: string, file: string): Result<Reflection>;
  quireGlue: { gpu?: object; spaces: Map<number, ArrayBufferLike> };
}

/** Without `locateFile` it makes a URL for the file, even when it has the binary. */
export default function instantiate(options: {
  wasmBinary: ArrayBuffer;
  locateFile(name: string): string;
}): Promise<Core>;
