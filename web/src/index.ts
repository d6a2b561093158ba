export { DeviceArray } from "./array.js";
export { Device } from "./device.js";
export { QuireError } from "./error.js";
export {
  type Bindings,
  type Grid,
  Kernel,
  out,
  type Output,
  reflect,
  type RunOptions,
  type Uniform,
} from "./kernel.js";
export { Mirror } from "./mirror.js";
export * from "./primitives.js";
export { Sequence } from "./sequence.js";
export type * from "./types.js";
