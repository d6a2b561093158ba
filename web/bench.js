// The browser's part of the benchmark, in the format of quire_bench. An argument picks cases.
/* global quire */
import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { launch } from "./test/browser.js";

const dist = new URL("dist/", import.meta.url);
const scripts = readdirSync(dist).filter((name) => name.endsWith(".js"));
const bytes = scripts.reduce(
  (sum, name) => sum + gzipSync(readFileSync(new URL(name, dist))).length,
  0,
);
console.log(`browser download\tbytes\t${bytes}`);

async function measureAdd(code) {
  const n = 2 ** 24;
  const [x, y, z] = [1, 2, 0].map((k) => new Float32Array(n).map((_, i) => (k * i) % 1024));
  const median = async (work) => {
    const seconds = [];
    for (let i = 0; i < 8; i++) {
      z.fill(-1);
      const start = performance.now();
      await work();
      seconds.push((performance.now() - start) / 1000);
      if (!z.every((sum, i) => sum === x[i] + y[i])) throw new Error("the result is wrong");
    }
    return seconds.slice(1).sort((a, b) => a - b)[3];
  };

  const add = await (await quire.Device.open()).compile(code, { entry: "main" });
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({
    layout: "auto",
    compute: { module, entryPoint: "folded" },
  });
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const buffers = [x, y, z].map(() =>
    device.createBuffer({ size: 4 * n, usage: STORAGE | COPY_SRC | COPY_DST }),
  );
  const staging = device.createBuffer({ size: 4 * n, usage: MAP_READ | COPY_DST });
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const plain = async () => {
    [x, y].forEach((values, i) => device.queue.writeBuffer(buffers[i], 0, values));
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(1024, n / 65536);
    pass.end();
    encoder.copyBufferToBuffer(buffers[2], 0, staging, 0, 4 * n);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ);
    z.set(new Float32Array(staging.getMappedRange()));
    staging.unmap();
  };
  return { quire: await median(() => add.run({ x, y, z })), javascript: await median(plain) };
}

/** The time until a frame's work has been submitted. The device then finishes it off the clock. */
async function measureFrame() {
  const [n, edits, frames] = [100_000, 100, 600];
  const code = `
    struct Force { push: vec3f, gain: u32 }
    @group(0) @binding(0) var<uniform> dt: f32;
    @group(0) @binding(1) var<storage, read> forces: array<Force>;
    @group(0) @binding(2) var<storage, read_write> places: array<vec4f>;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
      if id.x >= arrayLength(&places) { return; }
      places[id.x] += vec4f(forces[id.x].push, f32(forces[id.x].gain)) * dt;
    }`;
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const gpu = await quire.Device.open({ device });
  const move = await gpu.compile(code);
  const forces = gpu.mirror(move.resource("forces"), n);
  const places = await gpu.array(Float32Array, n, { components: 4 });
  const withQuire = (changes) => {
    for (const [index, force] of changes) forces.set(index, force);
    return Promise.all([
      forces.flush(),
      move.run({ dt: 1, forces: forces.array, places }),
      gpu.submit(),
    ]);
  };

  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const usage = STORAGE | UNIFORM | COPY_SRC | COPY_DST;
  const buffers = [4, 16 * n, 16 * n].map((size) => device.createBuffer({ size, usage }));
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const floats = new Float32Array(4 * n);
  const words = new Uint32Array(floats.buffer);
  const plain = (changes) => {
    for (const [index, { push, gain }] of changes) {
      floats.set(push, 4 * index);
      words[4 * index + 3] = gain;
      device.queue.writeBuffer(buffers[1], 16 * index, floats, 4 * index, 4);
    }
    device.queue.writeBuffer(buffers[0], 0, Float32Array.of(1));
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(Math.ceil(n / 64));
    pass.end();
    device.queue.submit([encoder.finish()]);
  };

  const times = { quire: [], javascript: [] };
  for (let frame = 0; frame < frames; frame++) {
    const changes = Array.from({ length: edits }, (_, i) => [
      (7919 * (frame * edits + i)) % n,
      { push: [i, frame % 7, 1], gain: 2 },
    ]);
    for (const [name, work] of [
      ["quire", withQuire],
      ["javascript", plain],
    ]) {
      const start = performance.now();
      await work(changes);
      times[name].push((performance.now() - start) / 1000);
      await device.queue.onSubmittedWorkDone();
    }
  }
  const [ours, theirs] = [await places.read(), await gpu.wrap(buffers[2], Float32Array).read()];
  if (ours[3] !== 2 * frames || ours.some((value, i) => value !== theirs[i]))
    throw new Error("the result is wrong");
  const median = (all) => all.slice(frames / 2).sort((a, b) => a - b)[frames / 4];
  return { quire: median(times.quire), javascript: median(times.javascript) };
}

async function measureSet() {
  const [n, count] = [100_000, 100_000];
  const mirror = (await quire.Device.open()).mirror(Float32Array, n);
  const values = new Float32Array(n);
  const indices = Uint32Array.from({ length: count }, (_, i) => (7919 * i) % n);
  const numbers = Float32Array.from(indices, Math.sin);
  const loops = {
    quire() {
      for (let i = 0; i < count; i++) mirror.set(indices[i], numbers[i]);
    },
    javascript() {
      for (let i = 0; i < count; i++) values[indices[i]] = numbers[i];
    },
  };
  const times = { quire: [], javascript: [] };
  for (let round = 0; round < 101; round++) {
    for (const [name, loop] of Object.entries(loops)) {
      const start = performance.now();
      loop();
      times[name].push((performance.now() - start) / 1000 / count);
    }
    await mirror.flush();
    if ((await mirror.array.read()).some((value, i) => value !== values[i]))
      throw new Error("the result is wrong");
  }
  const median = (all) => all.sort((a, b) => a - b)[50];
  return { quire: median(times.quire), javascript: median(times.javascript) };
}

const source = readFileSync(new URL("../bench/add.wgsl", import.meta.url), "utf8");
const cases = { "add 2^24": measureAdd, frame: measureFrame, "mirror set": measureSet };
const browser = await launch();
try {
  for (const [title, measure] of Object.entries(cases)) {
    if (!title.includes(process.argv[2] ?? "")) continue;
    const page = await browser.open();
    for (const [name, seconds] of Object.entries(await page.evaluate(measure, source)))
      console.log(`browser ${title}\t${name}\t${seconds}`);
    await page.close();
  }
} finally {
  await browser.close();
}
