import { call, copyOf, Owner, unwrap } from "./bridge.js";
import type { CoreSequence } from "./core.js";
import { QuireError } from "./error.js";
import { type Bindings, type Kernel, lower, type RunOptions } from "./kernel.js";
import { loadedCore } from "./load.js";

/** Jobs on device arrays and uniforms, recorded once and run many times. */
export class Sequence extends Owner {
  readonly #kernels: Kernel[] = [];

  constructor() {
    super(new (loadedCore().Sequence)());
  }

  /** Gives the number of the step. */
  add(kernel: Kernel, bindings: Bindings, options: RunOptions = {}): number {
    const job = lower(bindings, options, copyOf);
    const step = unwrap(this.live<CoreSequence>().add(kernel.core, ...job));
    this.#kernels.push(kernel);
    return step;
  }

  /** Replaces some of a step's bindings. Its kernel must not have been disposed. */
  set(step: number, bindings: Bindings): void {
    const kernel = this.#kernels[step];
    if (!kernel) {
      throw new QuireError(`there is no step ${step} in a sequence of ${this.#kernels.length}`);
    }
    unwrap(this.live<CoreSequence>().set(step, kernel.core, lower(bindings, {}, copyOf)[0]));
  }

  run(): Promise<void> {
    return call((done) => this.live<CoreSequence>().run(done));
  }

  /** Runs, and gives the seconds that the device took by its own clock. */
  time(): Promise<number> {
    return call((done) => this.live<CoreSequence>().time(done));
  }
}
