import { call, Owner, unwrap } from "./bridge.js";
import type { CoreSequence } from "./core.js";
import { QuireError } from "./error.js";
import { type Bindings, Job, type RunOptions } from "./job.js";
import type { Kernel } from "./kernel.js";
import { loadedCore } from "./load.js";

/** Jobs on device arrays, textures and uniforms, recorded once and run many times. */
export class Sequence extends Owner {
  readonly #kernels: Kernel[] = [];

  constructor() {
    super(new (loadedCore().Sequence)());
  }

  /** Gives the number of the step. */
  add(kernel: Kernel, bindings: Bindings, options: RunOptions = {}): number {
    const job = new Job(kernel, bindings, options);
    const step = unwrap(this.live<CoreSequence>().add(kernel.core, job.bindings, job.options));
    this.#kernels.push(kernel);
    return step;
  }

  /** Replaces some of a step's bindings. Its kernel must not have been disposed. */
  set(step: number, bindings: Bindings): void {
    const kernel = this.#kernels[step];
    if (!kernel) {
      throw new QuireError(`there is no step ${step} in a sequence of ${this.#kernels.length}`);
    }
    unwrap(
      this.live<CoreSequence>().set(step, kernel.core, new Job(kernel, bindings, {}).bindings),
    );
  }

  /** Gives a step another kernel. It keeps its options, and the bindings that the kernel declares
   * and `bindings` does not name, but for a uniform whose layout has changed. */
  replace(step: number, kernel: Kernel, bindings: Bindings = {}): void {
    const job = new Job(kernel, bindings, {});
    unwrap(this.live<CoreSequence>().replace(step, kernel.core, job.bindings));
    this.#kernels[step] = kernel;
  }

  run(): Promise<void> {
    return call((done) => this.live<CoreSequence>().run(done));
  }

  /** Runs, and gives the seconds that the device took by its own clock. */
  time(): Promise<number> {
    return call((done) => this.live<CoreSequence>().time(done));
  }

  /** Runs, and gives the seconds that each step took by the device's own clock. */
  timeSteps(): Promise<number[]> {
    return call((done) => this.live<CoreSequence>().timeSteps(done));
  }

  /** As a kernel's, for each step in turn. */
  explain(): Promise<string> {
    return call((done) => this.live<CoreSequence>().explain(done));
  }
}
