import { type Bindings, Job, type RunOptions } from "./job.js";
import { call, Owner, unwrap } from "./bridge.js";
import type { CoreKernel, Done } from "./core.js";
import { loadCore } from "./load.js";
import { checkOptions } from "./options.js";
import type { EntryPoint, LoadOptions, Reflection, Resource } from "./types.js";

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
  /** @internal The GPUDevice. */
  readonly device: object;

  /** @internal */
  constructor(handle: CoreKernel, device: object) {
    super(handle);
    this.device = device;
  }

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
    return this.#start("run", bindings, options);
  }

  /** Builds the pipelines that such a job needs, and runs nothing. Later calls do not wait for it. */
  prepare(bindings: Bindings, options: RunOptions = {}): Promise<void> {
    return this.#start("prepare", bindings, options);
  }

  /** Runs, and gives the seconds that the device took by its own clock. */
  time(bindings: Bindings, options: RunOptions = {}): Promise<number> {
    return this.#start("time", bindings, options);
  }

  /** How `run` would do the job and why, with the WGSL that it would compile. */
  explain(bindings: Bindings, options: RunOptions = {}): Promise<string> {
    return this.#start("explain", bindings, options);
  }

  #start<T>(
    method: "run" | "prepare" | "time" | "explain",
    bindings: Bindings,
    options: RunOptions,
  ): Promise<T> {
    let job: Job | undefined;
    const running = call<T>((done, lend) => {
      job = new Job(this, bindings, options, lend);
      this.core[method](job.bindings, job.options, done as Done<unknown>);
    });
    const runs = method === "run" || method === "time";
    return runs && job?.hasCanvases ? job.paintAfter(running) : running;
  }
}
