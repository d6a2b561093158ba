// Each run opens a device of its own, so one that is lost or stopped leaves nothing to repair.
import { Device, reflect } from "../dist/index.js";
import { type Draft, sourceName } from "./draft.js";
import { compileOptionsOf, Job } from "./job.js";
import { signatureOf } from "./signature.js";

export class NoDeviceError extends Error {}

/** None of these is called once the run has been stopped. */
export interface Watcher {
  prepared(job: Job): void;
  planned(adapterName: string, explanation: string): void;
  progressed(fraction: number): void;
  /** All the lines of a frame, even of one that fails. */
  printed(lines: string[]): void;
  ran(job: Job, frame: number, milliseconds: number): void;
}

/** WebGPU's default limit for a binding, so that a plan is the same on every device. */
const pageBytes = 128 << 20;
const timeoutSeconds = 60;

/** Settles after the one frame, or for an animation, when it fails or is stopped. */
export async function run(draft: Draft, watcher: Watcher, signal: AbortSignal): Promise<void> {
  const unlessStopped = async <T>(work: Promise<T>) => {
    const result = await work;
    signal.throwIfAborted();
    return result;
  };
  const owned: { dispose(): void }[] = [];
  const own = <T extends { dispose(): void }>(object: T) => (owned.push(object), object);
  const lines: string[] = [];
  const onPrint = (line: string) => void lines.push(line);
  const progress = (fraction: number) => {
    signal.throwIfAborted();
    watcher.progressed(fraction);
  };

  try {
    const signature = signatureOf(await reflect(draft.source, { file: sourceName }), draft);
    const compileOptions = await compileOptionsOf(draft, signature);
    const job = await unlessStopped(Job.of(draft, signature));
    watcher.prepared(job);

    const gpu = await unlessStopped(
      Device.open({ pageBytes, timeout: timeoutSeconds, onPrint }).then(own, (error: Error) => {
        throw new NoDeviceError(error.message);
      }),
    );
    const kernel = await unlessStopped(gpu.compile(draft.source, compileOptions).then(own));
    const samplers = Object.fromEntries(job.samplers(gpu));
    Object.values(samplers).forEach(own);
    const bindings = () => ({ ...job.bindings, ...samplers });
    watcher.planned(gpu.adapter.name, await unlessStopped(kernel.explain(bindings(), job.options)));
    await unlessStopped(kernel.prepare(bindings(), job.options));

    const firstStart = performance.now();
    for (let frame = 0; ; frame++) {
      const start = performance.now();
      if (frame > 0) job.advance({ frame, time: (start - firstStart) / 1000 });
      try {
        await unlessStopped(kernel.run(bindings(), { ...job.options, progress }));
      } finally {
        if (!signal.aborted) watcher.printed(lines.splice(0));
      }
      watcher.ran(job, frame, performance.now() - start);
      if (draft.job.frames !== "animate") return;
      await unlessStopped(new Promise(requestAnimationFrame));
    }
  } finally {
    for (const object of owned) object.dispose();
  }
}
