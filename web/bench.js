// The browser's part of the benchmark, in the format of quire_bench.
/* global quire */
import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { launch } from "./test/chromium.js";

const dist = new URL("dist/", import.meta.url);
const scripts = readdirSync(dist).filter((name) => name.endsWith(".js"));
const bytes = scripts.reduce(
  (sum, name) => sum + gzipSync(readFileSync(new URL(name, dist))).length,
  0,
);
console.log(`browser download\tbytes\t${bytes}`);

async function measure(code) {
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

const chromium = await launch();
const source = readFileSync(new URL("../bench/add.wgsl", import.meta.url), "utf8");
const times = await (await chromium.open()).evaluate(measure, source).finally(chromium.close);
for (const [name, seconds] of Object.entries(times))
  console.log(`browser add 2^24\t${name}\t${seconds}`);
