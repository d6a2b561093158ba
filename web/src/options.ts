// Without a type checker, a misspelt option would be passed over in silence.
import type { RunOptions } from "./job.js";
import type { AxisOptions, HostOptions, HostScanOptions, ScanOptions } from "./primitives.js";
import type {
  CompileOptions,
  DeviceOptions,
  ElementOptions,
  LoadOptions,
  MirrorOptions,
  SamplerOptions,
  TextureOptions,
} from "./types.js";

type Check = (options: object | undefined) => void;

/** `known` is a record so that the compiler refuses one that lacks an option. */
function checker<T>(owner: string, known: Record<keyof T, 1>): Check {
  const warned = new Set<string>();
  return (options) => {
    for (const name of Object.keys(options ?? {})) {
      if (Object.hasOwn(known, name) || warned.has(name)) continue;
      warned.add(name);
      console.warn(
        `quire: ${owner} has no option '${name}', only ${Object.keys(known).join(", ")}`,
      );
    }
  };
}

const reductionOptions = { device: 1, components: 1, shape: 1, axis: 1 } as const;

/** @internal Each warns once of a name that it does not know. */
export const checkOptions = {
  device: checker<DeviceOptions>("a device", {
    device: 1,
    gpu: 1,
    wasmUrl: 1,
    pageBytes: 1,
    memoryLimit: 1,
    maxWorkgroups: 1,
    maxStorageBuffers: 1,
    timeout: 1,
    backend: 1,
    onPrint: 1,
  }),
  compile: checker<CompileOptions>("compile", { entry: 1, overrides: 1, file: 1, strict: 1 }),
  reflect: checker<LoadOptions & { file: string }>("reflect", { file: 1, wasmUrl: 1 }),
  check: checker<{ pages: number }>("check", { pages: 1 }),
  job: checker<RunOptions>("a job", {
    over: 1,
    groups: 1,
    passes: 1,
    pingPong: 1,
    checked: 1,
    sanitize: 1,
    progress: 1,
  }),
  array: checker<ElementOptions>("an array", { components: 1 }),
  mirror: checker<MirrorOptions>("a mirror", { components: 1, blockElements: 1 }),
  records: checker<{ blockElements: number }>("a mirror of records", { blockElements: 1 }),
  texture: checker<TextureOptions>("a texture", { layers: 1, levels: 1 }),
  sampler: checker<SamplerOptions>("a sampler", {
    filter: 1,
    address: 1,
    compare: 1,
    mipFilter: 1,
    addressV: 1,
    addressW: 1,
  }),
  reduction: checker<HostOptions & AxisOptions>("a reduction", reductionOptions),
  sums: checker<HostScanOptions<never> & AxisOptions>("a scan", { ...reductionOptions, out: 1 }),
  scan: checker<HostScanOptions<never> & AxisOptions & ScanOptions>("a scan", {
    ...reductionOptions,
    out: 1,
    exclusive: 1,
  }),
};
