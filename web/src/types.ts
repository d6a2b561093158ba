export type TypedArray =
  | Float32Array
  | Uint32Array
  | Int32Array
  | Uint8Array
  | Uint16Array
  | Float64Array
  | BigInt64Array
  | BigUint64Array;

/** The components of one element, or one number for all of them. */
export type Numbers = number | bigint | ArrayLike<number | bigint>;

/** `Float32Array` and the like. */
export interface TypedArrayType<T extends ArrayBufferView = TypedArray> {
  new (length: number): T;
  from(values: never): T;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

/** `internal` is a fault in quire itself. */
export type ErrorKind = "source" | "job" | "memory" | "lost" | "internal";

export interface LoadOptions {
  /** A copy of `quire/core.wasm`, in place of the one in quire's scripts. The first to load stays. */
  wasmUrl?: string | { readonly href: string };
}

export interface DeviceOptions extends LoadOptions {
  /** In place of `navigator.gpu`, such as the `webgpu` package's in Node. */
  gpu?: object;
  /** The most that a page may hold. */
  pageBytes?: number;
  /** The most device memory that pages may take. */
  memoryLimit?: number;
  /** These two make the device act as a smaller one. */
  maxWorkgroups?: number;
  maxStorageBuffers?: number;
  /** Seconds after which a device that has work and finishes none is given up as lost. */
  timeout?: number;
  /** The only one that JavaScript has. */
  backend?: "webgpu";
}

export interface CompileOptions {
  /** May be left out where the source has one compute entry point. */
  entry?: string;
  /** By name or by id. */
  overrides?: Record<string, number | boolean>;
  /** The name that diagnostics give. */
  file?: string;
  /** Take only the specification's WGSL, and let no fault off with a warning. */
  strict?: boolean;
}

export interface ElementOptions {
  /** Numbers in one element: 4 for `vec4f`, or with `Uint8Array`, the bytes of a record. */
  components?: number;
}

export interface MirrorOptions extends ElementOptions {
  /** Changes are tracked, and sent, in blocks of this many elements: a power of two. */
  blockElements?: number;
}

export interface Adapter {
  name: string;
  driver: string;
  kind: "discrete" | "integrated" | "other" | "cpu";
  features: string[];
  backend: "webgpu";
}

export interface Limits {
  pageBytes: number;
  memoryLimit: number;
  maxWorkgroups: number;
  maxStorageBuffers: number;
  maxWorkgroupInvocations: number;
  maxWorkgroupBytes: number;
}

export interface Stats {
  bytesUploaded: number;
  bytesDownloaded: number;
  bytesCopied: number;
  bytesAllocated: number;
  peakBytesAllocated: number;
  stagingBytes: number;
  dispatches: number;
  pipelinesCompiled: number;
}

/** A WGSL type and its layout. A runtime-sized array has a count of 0. */
export interface Type {
  kind: "scalar" | "vector" | "matrix" | "array" | "structure" | "opaque";
  name: string;
  scalar: string;
  bytes: number;
  alignment: number;
  element?: Type;
  count: number;
  stride: number;
  members: { name: string; offset: number; type: Type }[];
}

export interface Resource {
  name: string;
  group: number;
  binding: number;
  kind: "uniform" | "read" | "read_write" | "opaque";
  type: Type;
  /** The runtime-sized array that `type` is or ends in, and the bytes before it. */
  array?: Type;
  headerBytes: number;
}

export interface EntryPoint {
  name: string;
  workgroupSize: [number, number, number];
  workgroupBytes: number;
  resources: string[];
  overrides: string[];
}

export interface Override {
  name: string;
  id?: number;
  scalar: string;
  value?: number;
}

export interface Reflection {
  entryPoints: EntryPoint[];
  resources: Resource[];
  overrides: Override[];
}
