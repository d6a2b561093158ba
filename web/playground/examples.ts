import type { Bindings, Device, DeviceArray, DeviceOptions, RunOptions } from "../dist/index.js";

export interface Job {
  bindings: Bindings;
  options?: RunOptions;
  result: DeviceArray<Float32Array | Uint32Array>;
}

export interface Example {
  name: string;
  about: string;
  source: string;
  device?: DeviceOptions;
  /** With it, the result is a picture this many cells wide. */
  width?: number;
  prepare(gpu: Device): Promise<Job>;
}

const wave = (count: number, turns: number, height: number) =>
  new Float32Array(count).map((_, i) => height * Math.sin((2 * Math.PI * turns * i) / count));

const kernel = (bindings: string[], body: string, size = "64") =>
  bindings.map((text, i) => `@group(0) @binding(${i}) var${text};\n`).join("") +
  `\n@compute @workgroup_size(${size})\nfn main(@builtin(global_invocation_id) id: vec3u) {\n${body}\n}\n`;

const floats = (name: string, access = "read") => `<storage, ${access}> ${name}: array<f32>`;

export const examples: Example[] = [
  {
    name: "Vector add",
    about:
      "Two waves of 100,000 numbers, x and y. No bounds guard is needed: a write out of range is dropped.",
    source: kernel(
      [floats("x"), floats("y"), floats("z", "read_write")],
      "  z[id.x] = x[id.x] + y[id.x];",
    ),
    async prepare(gpu) {
      const z = await gpu.array(Float32Array, 100_000);
      return { bindings: { x: wave(z.size, 2, 1), y: wave(z.size, 23, 0.25), z }, result: z };
    },
  },
  {
    name: "Past one buffer",
    about:
      "40 million numbers are 153 MiB, more than the 128 MiB that one binding holds by default. The kernel sees one array.",
    source: kernel(
      [floats("z", "read_write")],
      "  let t = f32(id.x) / f32(arrayLength(&z));\n  z[id.x] = sin(60.0 * t * t) * (1.0 - t);",
    ),
    device: { pageBytes: 128 << 20 },
    async prepare(gpu) {
      const z = await gpu.array(Float32Array, 40_000_000);
      return { bindings: { z }, result: z };
    },
  },
  {
    name: "Sparse update",
    about:
      "x is a million zeros on the device. Only 12 changed elements are sent, and the kernel gives each a tail.",
    source: kernel(
      [floats("x"), floats("z", "read_write")],
      "  let nearest = id.x - id.x % 20000u;\n  z[id.x] = x[nearest] * exp(-f32(id.x - nearest) / 4000.0);",
    ),
    async prepare(gpu) {
      const [x, z] = await Promise.all([0, 1].map(() => gpu.array(Float32Array, 1_000_000)));
      const indices = Uint32Array.from({ length: 12 }, (_, k) => 20_000 * ((k * k + 3 * k) % 49));
      await x.scatter(
        indices,
        Float32Array.from(indices, (_, k) => 1 + (k % 5)),
      );
      return { bindings: { x, z }, result: z };
    },
  },
  {
    name: "In place",
    about:
      "One array is bound as both before and after. As in NumPy, reads see it as it was before the dispatch.",
    source: kernel(
      [floats("before"), floats("after", "read_write"), "<uniform> gain: f32"],
      "  let i = id.x;\n  let mirrored = arrayLength(&before) - 1u - i;\n  after[i] = before[i] + gain * before[mirrored];",
    ),
    async prepare(gpu) {
      const both = await gpu.upload(
        wave(100_000, 12, 1).map((value, i) => value * Math.exp(-i / 15_000)),
      );
      return { bindings: { before: both, after: both, gain: 0.5 }, result: both };
    },
  },
  {
    name: "Game of life",
    about: "120 generations on a 192 by 96 torus. The two bindings trade memory after each pass.",
    source: kernel(
      ["<storage, read> now: array<u32>", "<storage, read_write> next: array<u32>"],
      `  let size = vec2u(192, 96);
  var alive = 0u;
  for (var k = 0u; k < 9u; k++) {
    let at = (id.xy + size + vec2u(k % 3u, k / 3u) - 1u) % size;
    alive += now[at.y * size.x + at.x];
  }
  let i = id.y * size.x + id.x;
  next[i] = u32(alive == 3u || (alive == 4u && now[i] == 1u));`,
      "8, 8",
    ),
    width: 192,
    async prepare(gpu) {
      const now = new Uint32Array(192 * 96).map(() => Number(Math.random() < 0.3));
      const next = await gpu.array(Uint32Array, now.length);
      return {
        bindings: { now, next },
        options: { over: [192, 96], passes: 120, pingPong: ["now", "next"] },
        result: next,
      };
    },
  },
];
