// A draft's settings as the library's bindings and options. All of its memory is the host's, so
// it can be looked at when the device has gone.
import {
  type Bindings,
  type CompileOptions,
  type Device,
  out,
  type Resource,
  type RunOptions,
} from "../dist/index.js";
import { bufferInput } from "./data/buffers.js";
import type { Elements } from "./data/elements.js";
import { about, type Input, movedTo } from "./data/input.js";
import { type Clock, parseCount, parseNumber, parseSize } from "./data/numbers.js";
import { formatOf, isTexture, isWritable, textureInput } from "./data/textures.js";
import { type Draft, oneOf, sourceName } from "./draft.js";
import { addresses, filters, isSampler, type Signature } from "./signature.js";

interface Bound extends Input {
  resource: Resource;
  /** What the kernel is given. It is `bytes` itself only if nothing can change it. */
  working: Uint8Array<ArrayBuffer>;
}

export async function compileOptionsOf(draft: Draft, signature: Signature) {
  const overrides: [string, number][] = [];
  for (const { name } of signature.overrides) {
    const text = draft.overrides[name];
    if (text) overrides.push([name, await about(`'${name}'`, () => parseNumber(text))]);
  }
  const { entry } = signature;
  return { entry, overrides: Object.fromEntries(overrides), file: sourceName } as CompileOptions;
}

async function runOptionsOf({ job }: Draft, signature: Signature): Promise<RunOptions> {
  const grid = job.grid && (await about("The grid", () => parseSize(job.grid!, 3)));
  const unit = job.unit === "groups" ? "groups" : "over";
  return {
    ...(grid ? { [unit]: grid } : signature.hasDefaultGrid ? {} : { groups: 1 }),
    passes: await about("Passes", () => parseCount(job.passes ?? "1")),
    pingPong: signature.pingPong,
    checked: job.checks === "checked",
    sanitize: job.checks === "sanitize",
  };
}

async function inputsOf(draft: Draft, signature: Signature): Promise<Map<string, Input>> {
  const inputs = new Map<string, Input>();
  const [from, to] = signature.pingPong ?? [];
  let firstImage: Input["image"];
  // Those that are read come first, so that what is written takes a dropped picture's size.
  const { resources } = signature;
  for (const resource of [...resources].sort((a, b) => +isWritable(a) - +isWritable(b))) {
    const { name } = resource;
    if (isTexture(resource)) {
      const format = formatOf(name === from ? resources.find((r) => r.name === to)! : resource);
      const input = await about(`'${name}'`, () =>
        textureInput(resource, draft.inputs[name] ?? {}, format, firstImage),
      );
      firstImage ??= input.image;
      inputs.set(name, input);
    } else if (!isSampler(resource) && !signature.aliases.has(name)) {
      inputs.set(name, await bufferInput(resource, draft.inputs));
    }
  }
  return inputs;
}

export class Job {
  private isFirstFrame = true;

  private constructor(
    private readonly draft: Draft,
    private readonly signature: Signature,
    private readonly bound: Map<string, Bound>,
    readonly options: RunOptions,
  ) {}

  static async of(draft: Draft, signature: Signature): Promise<Job> {
    const options = await runOptionsOf(draft, signature);
    const inputs = await inputsOf(draft, signature);
    const bound = new Map<string, Bound>();
    for (const resource of signature.resources) {
      const input = inputs.get(resource.name);
      if (!input) continue;
      const { bytes, isZero } = input;
      const isFixed = !isWritable(resource) && draft.job.frames !== "animate";
      const working = isFixed ? bytes : isZero ? new Uint8Array(bytes.length) : bytes.slice();
      bound.set(resource.name, { ...input, resource, working });
    }
    return new Job(draft, signature, bound, options);
  }

  /** Every part, as it was before the run. */
  get inputs(): Elements[] {
    return [...this.bound.values()].flatMap(({ parts }) => parts);
  }

  get outputs(): Elements[] {
    return [...this.bound.values()]
      .filter(({ resource }) => isWritable(resource))
      .flatMap(({ parts, working }) => parts.map((part) => movedTo(working, part)));
  }

  /** The caller disposes of them. */
  samplers(gpu: Device) {
    return this.signature.resources.filter(isSampler).map(({ name, type }) => {
      const { filter, address } = this.draft.inputs[name] ?? {};
      const sampler = gpu.sampler({
        filter: oneOf(filters, filter),
        address: oneOf(addresses, address),
        compare: type.name === "sampler_comparison" ? "less" : undefined,
      });
      return [name, sampler] as const;
    });
  }

  /** All but the samplers. */
  get bindings(): Bindings {
    const { aliases } = this.signature;
    const shared = new Set(aliases.values());
    const own = [...this.bound].map(([name, { resource, working, image, isZero }]) => {
      const value = image ? { ...image, data: working } : working;
      const isOutput = isZero && this.isFirstFrame && isWritable(resource) && !shared.has(name);
      return [name, isOutput ? out(value) : value];
    });
    const borrowed = [...aliases].map(([name, owner]) => [name, this.bound.get(owner)!.working]);
    return Object.fromEntries([...own, ...borrowed]);
  }

  /** The next frame starts from what this one wrote. */
  advance(clock: Clock): void {
    this.isFirstFrame = false;
    const [from, to] = (this.signature.pingPong ?? []).map((name) => this.bound.get(name));
    if (from && to) from.working.set(to.working);
    for (const { tick, working } of this.bound.values()) tick?.(working, clock);
  }
}
