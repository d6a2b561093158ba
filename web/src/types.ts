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

/** The program's own type of that name, if it has declared WebGPU's. */
export type WebGpu<Name extends string> =
  typeof globalThis extends Record<Name, { prototype: infer T }> ? T : object;

/** Some elements of an array, in a buffer that may be used for anything but mapping. */
export interface Page {
  buffer: WebGpu<"GPUBuffer">;
  /** In bytes, of element `first` in the buffer. */
  offset: number;
  first: number;
  count: number;
}

/** Texels in rows without padding, as an `ImageData` has them. */
export interface HostImage {
  readonly data: ArrayBufferView;
  readonly width: number;
  readonly height?: number;
  /** Or layers. */
  readonly depth?: number;
  /** By default the kernel's, or the one that the numbers suggest. */
  readonly format?: string;
}

/** An `ImageBitmap`, a `VideoFrame`, or a canvas, image or video element. */
export type Picture = object;

export interface TextureOptions {
  /** Of a texture with two axes, for an array of them. A cube has 6. */
  layers?: number;
  /** Mip levels, which quire does not fill for you. */
  levels?: number;
}

type Filter = "nearest" | "linear";
type Address = "clamp-to-edge" | "repeat" | "mirror-repeat";

export interface SamplerOptions {
  filter?: Filter;
  address?: Address;
  /** Such as "less", for a `sampler_comparison`. */
  compare?: string;
  /** Without these, `filter` and `address` serve between levels and on the other axes too. */
  mipFilter?: Filter;
  addressV?: Address;
  addressW?: Address;
}

/** `internal` is a fault in quire itself. */
export type ErrorKind = "source" | "job" | "memory" | "lost" | "internal";

export interface LoadOptions {
  /** A copy of `quire/core.wasm`, in place of the one in quire's scripts. The first to load stays. */
  wasmUrl?: string | { readonly href: string };
}

export interface DeviceOptions extends LoadOptions {
  /** The application's `GPUDevice`, which quire uses as it is and never destroys. */
  device?: object;
  /** In place of `navigator.gpu`, such as the `webgpu` package's in Node. */
  gpu?: object;
  /** The most that a page may hold. */
  pageBytes?: number;
  /** The most device memory that pages and textures may take. */
  memoryLimit?: number;
  /** These two make the device act as a smaller one. */
  maxWorkgroups?: number;
  maxStorageBuffers?: number;
  /** Seconds after which a device that has work and finishes none is given up as lost. */
  timeout?: number;
  /** The only one that JavaScript has. */
  backend?: "webgpu";
  /** Told each line that a kernel prints, in place of `console.log`. */
  onPrint?: (line: string) => void;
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
