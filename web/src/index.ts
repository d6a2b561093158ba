export { type AnyArray, DeviceArray, RecordArray } from "./array.js";
export { Device } from "./device.js";
export { QuireError } from "./error.js";
export {
  type Bindings,
  type Grid,
  out,
  type Output,
  type RunOptions,
  type Uniform,
} from "./job.js";
export { Kernel, reflect } from "./kernel.js";
export { Mirror, RecordMirror } from "./mirror.js";
export * from "./primitives.js";
export { Sequence } from "./sequence.js";
export { Sampler, Texture } from "./texture.js";
export type * from "./types.js";
