/* global quire, aToB */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";

import { launch } from "./browser.js";

const browser = await launch();
const page = await browser.open();
after(browser.close);
const hasSubgroups = await page.evaluate(async () =>
  (await navigator.gpu.requestAdapter()).features.has("subgroups"),
);

for (const job of JSON.parse(readFileSync(new URL("../../tests/jobs.json", import.meta.url)))) {
  const skip = job.wgsl[0] === "enable subgroups;" && !hasSubgroups && "there are no subgroups";
  test(job.name, { skip }, async () => {
    for (const options of [{}, { pageBytes: 16, maxStorageBuffers: 8 }]) {
      const outcome = await page.evaluate(
        async ([job, options]) => {
          globalThis.printed = [];
          const onPrint = (line) => globalThis.printed.push(line);
          const gpu = await quire.Device.open({ ...options, onPrint });
          const arrays = {};
          for (const [name, given] of Object.entries(job.given)) {
            arrays[name] = typeof given === "string" ? arrays[given] : Uint32Array.from(given);
          }
          try {
            const kernel = await gpu.compile(job.wgsl.join("\n") + "\n", {
              overrides: job.overrides,
            });
            const bindings = { ...arrays };
            for (const name of job.raw ?? []) bindings[name] = new Uint8Array(arrays[name].buffer);
            for (const [name, image] of Object.entries(job.images ?? {}))
              bindings[name] = { ...image, data: new Uint8Array(arrays[name].buffer) };
            for (const [name, sampler] of Object.entries(job.samplers ?? {}))
              bindings[name] = gpu.sampler(sampler);
            await kernel.run(bindings, job.options).finally(() => kernel.dispose());
            return Object.fromEntries(
              Object.keys(job.want).map((name) => [name, [...arrays[name]]]),
            );
          } catch (error) {
            return error.message;
          } finally {
            gpu.dispose();
          }
        },
        [job, options],
      );
      if (outcome !== job.orError) assert.deepEqual(outcome, job.error ?? job.want);
      assert.deepEqual(await page.evaluate(() => globalThis.printed), job.printed ?? []);
    }
  });
}

test("arrays grow and take sparse updates, in the order of calls that nobody awaits", async () => {
  const values = await page.evaluate(async () => {
    const gpu = await quire.Device.open({ pageBytes: 16 });
    const kernel = await gpu.compile(
      aToB(
        "b[i] = a[i] * p.gain + p.shift[1].y;",
        "struct P { gain: u32, shift: array<vec4u, 2> } @group(1) @binding(0) var<uniform> p: P;",
      ),
    );
    const array = await gpu.upload(Uint32Array.of(1, 2, 3));
    array.append(Uint32Array.of(4, 5));
    array.resize(7);
    array.scatter([0, 6, 0], Uint32Array.of(8, 9, 7));
    array.slice(1, 2).fill(6);
    for (const gain of [2, 5])
      kernel.run({
        a: array,
        b: array,
        p: {
          gain,
          shift: [
            [0, 0, 0, 0],
            [0, 1, 0, 0],
          ],
        },
      });
    const reading = array.read();
    for (const object of [array, kernel, gpu]) object.dispose();
    return [[...(await reading)], await array.read().catch((error) => error.message)];
  });
  assert.deepEqual(values, [[76, 66, 66, 46, 56, 6, 96], "this object has been disposed"]);
});

test("a sequence runs on what a mirror sends", async () => {
  const outcome = await page.evaluate(async () => {
    const gpu = await quire.Device.open({ pageBytes: 16 });
    const source = aToB("b[i] += a[i] * gain;", "@group(1) @binding(0) var<uniform> gain: u32;");
    const kernel = await gpu.compile(source);
    await kernel.check({ pages: 2 });
    const mirror = gpu.mirror(Uint32Array, 3);
    mirror.append(Uint32Array.of(4, 5));
    mirror.set(1, 7);
    const b = await gpu.array(Uint32Array, 5);
    const sequence = new quire.Sequence();
    const seen = [];
    const step = sequence.add(
      kernel,
      { a: mirror.array, b, gain: 1 },
      { progress: (done) => seen.push(done) },
    );
    for (const gain of [1, 10]) {
      mirror.set(0, gain);
      await mirror.flush();
      sequence.set(step, { gain });
      await sequence.run();
    }
    const { resources } = await quire.reflect(source);
    return [
      [...(await b.read())],
      [...mirror.get(4)],
      seen,
      resources[2].kind,
      kernel.resource("a").array.stride,
      kernel.workgroupSize,
    ];
  });
  assert.deepEqual(outcome, [[101, 77, 0, 44, 55], [5], [1, 1], "uniform", 4, [64, 1, 1]]);
});

test("sizes past 32 bits, and kernels at the limits, are handled in wasm32", async () => {
  const messages = await page.evaluate(async () => {
    const gpu = await quire.Device.open({ memoryLimit: 1 << 20 });
    const array = await gpu.upload(Uint32Array.of(1, 2));
    const calls = [
      () => array.resize(2 ** 30 + 1),
      () => array.resize(2 ** 32 + 1),
      () => array.read(2 ** 30, new Uint32Array(1)),
      () => array.slice(2 ** 32, 1),
      () => gpu.mirror(Uint32Array, 2 ** 30 + 1),
      () => gpu.mirror(Uint32Array, 2 ** 30 - 1),
      () => gpu.compile(aToB(`b[i] = i${" + a[i]".repeat(500)};`)),
      () => gpu.compile(aToB(`b[i] = i${" + a[i]".repeat(50_000)};`)),
      () => gpu.compile(aToB(`b[i] = ${"a[".repeat(90)}i${"]".repeat(90)};`)),
      () => gpu.compile(aToB("{".repeat(50_000))),
      () => gpu.compile(aToB("var t: array<vec4f, 0x10000001>;")),
    ];
    const messages = [];
    for (const call of calls)
      messages.push(
        await (async () => call())().then(
          () => "ok",
          (error) => error.message,
        ),
      );
    return [...messages, String(await array.read())];
  });
  const wanted = [
    /4 GiB more is needed/,
    /limit of 4294967295/,
    /out of range/,
    /out of range/,
    /host memory/,
    /host memory/,
    /^ok$/,
    /limit of 512/,
    /^ok$/,
    /limit of 140/,
    /4294967312 bytes/,
    /^1,2$/,
  ];
  wanted.forEach((words, i) => assert.match(messages[i], words));
});

test("errors have their place in the author's source, also when Tint finds them", async () => {
  const errors = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const place = (error) => [error instanceof Error, error.line, error.message];
    const copy = await gpu.compile(aToB("b[i] = a[i];"));
    return [
      await gpu.compile(aToB("\nif i > 0 { workgroupBarrier(); }")).catch(place),
      await copy.run({ a: new Float32Array(1), b: new Uint32Array(1) }).catch(place),
    ];
  });
  assert.deepEqual(errors[0].slice(0, 2), [true, 6]);
  assert.match(errors[0][2], /uniform control flow/);
  assert.match(errors[1][2], /'a' was given f32/);
});

test("no WebGPU, and a lost device, are explained", async () => {
  const messages = await page.evaluate(async () => {
    const message = (error) => error.message;
    let device;
    const adapter = await navigator.gpu.requestAdapter();
    const request = adapter.requestDevice.bind(adapter);
    adapter.requestDevice = async (wanted) => (device = await request(wanted));
    const gpu = await quire.Device.open({ gpu: { requestAdapter: () => adapter } });
    const array = await gpu.upload(Uint32Array.of(1));
    device.destroy();
    const lost = [await array.read().catch(message), await array.fill(1).catch(message)];
    Object.defineProperty(navigator, "gpu", { value: undefined, configurable: true });
    const absent = await quire.Device.open().catch(message);
    delete navigator.gpu;
    return [...lost, absent];
  });
  assert.match(messages[0], /the device is lost/);
  assert.match(messages[1], /the device is lost/);
  assert.match(messages[2], /WebGPU is not available/);
});

test("with WebGPU's default limits, arrays go past one binding", async () => {
  const outcome = await page.evaluate(async () => {
    const adapter = await navigator.gpu.requestAdapter();
    const request = adapter.requestDevice.bind(adapter);
    adapter.requestDevice = () => request();
    const gpu = await quire.Device.open({ gpu: { requestAdapter: () => adapter } });
    const n = 2 ** 27;
    const [a, c, b] = [0, 1, 2].map(() => new Uint32Array(n));
    for (let i = 0; i < n; i++) [a[i], c[i]] = [i, 2 * i];
    const add = await gpu.compile(
      aToB("b[i] = a[i] + c[i];", "@group(0) @binding(2) var<storage> c: array<u32>;"),
    );
    await add.run({ a, b: quire.out(b), c });

    const pages = await gpu.upload(a.subarray(0, 70_000_000));
    const gathered = new Uint32Array(1000);
    await (
      await gpu.compile(aToB("b[i] = a[i * 70000u + 1u + b[i]];"))
    ).run({ a: pages, b: gathered });
    const { pageBytes, maxStorageBuffers } = gpu.limits;
    return [
      pageBytes,
      maxStorageBuffers,
      b.every((sum, i) => sum === 3 * i),
      pages.pageCount,
      gathered.every((value, i) => value === i * 70_000 + 1),
    ];
  });
  assert.deepEqual(outcome, [128 << 20, 8, true, 3, true]);
});

test("a stencil with its width in a uniform runs over two arrays of 1 GiB", async () => {
  const outcome = await page.evaluate(async () => {
    const adapter = await navigator.gpu.requestAdapter();
    const request = adapter.requestDevice.bind(adapter);
    adapter.requestDevice = () => request();
    const gpu = await quire.Device.open({ gpu: { requestAdapter: () => adapter } });
    const [width, height] = [16_000, 16_778];
    const n = width * height;
    const [a, b] = [await gpu.array(Uint32Array, n), await gpu.array(Uint32Array, n)];
    await (await gpu.compile(aToB("b[i] = i * i;"))).run({ b: a });
    const stencil = await gpu.compile(`
      @group(0) @binding(0) var<storage, read> a: array<u32>;
      @group(0) @binding(1) var<storage, read_write> b: array<u32>;
      @group(0) @binding(2) var<uniform> width: u32;
      @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
        let i = id.y * width + id.x;
        b[i] = a[i - width] + 2 * a[i - 1] + 3 * a[i + 1] + 4 * a[i + width];
      }`);
    await stencil.run({ a, b, width }, { over: [width, height] });

    const at = (i) => (i >= 0 && i < n ? Math.imul(i, i) : 0);
    const wanted = (i) => (at(i - width) + 2 * at(i - 1) + 3 * at(i + 1) + 4 * at(i + width)) >>> 0;
    const part = new Uint32Array(n / 16);
    let right = 0;
    for (let first = 0; first < n; first += part.length) {
      await b.read(first, part);
      for (let k = 0; k < part.length; k++) right += Number(part[k] === wanted(first + k));
    }
    const seen = [gpu.limits.maxStorageBuffers, a.pageCount, n - right];
    gpu.dispose();
    return seen;
  });
  assert.deepEqual(outcome, [8, 9, 0]);
});

test("the primitives agree with JavaScript's own", async () => {
  const wrong = await page.evaluate(async () => {
    const gpu = await quire.Device.open({ pageBytes: 32 << 10, maxStorageBuffers: 8 });
    const wrong = [];
    let seed = 1;
    for (const length of [0, 1, 4095, 4096, 4097, 8191, 8192, 8193, 20_001]) {
      const expect = (name, got, want) =>
        String(got) === String(want) || wrong.push([name, length]);
      const values = new Int32Array(length).map(
        () => (seed = Math.imul(seed, 1103515245) + 12345) >> 12,
      );
      const array = await gpu.upload(values);
      let total = 0;
      expect(
        "scan",
        await (await quire.inclusiveScan(array)).read(),
        values.map((value) => (total += value)),
      );
      expect("sum", await quire.sum(array), total | 0);
      if (length > 0) expect("min", await quire.min(array), Math.min(...values));
      const odd = await quire.compact(array, await gpu.upload(values.map((value) => value & 1)));
      expect(
        "compact",
        await odd.read(),
        values.filter((value) => value & 1),
      );
      const order = values.map((_, i) => i);
      const moved = await gpu.upload(order);
      await quire.sortByKey(array, moved);
      expect(
        "sort",
        await moved.read(),
        order.sort((i, j) => values[i] - values[j] || i - j),
      );
    }
    return wrong;
  });
  assert.deepEqual(wrong, []);
});

test("it works in a worker", async () => {
  const values = await page.evaluate(() => {
    const script = `import { Device } from "${location.origin}/web/dist/index.js";
      const array = await (await Device.open()).upload(Float32Array.of(1, 2));
      postMessage([...(await array.read())]);`;
    const worker = new Worker(
      URL.createObjectURL(new Blob([script], { type: "text/javascript" })),
      { type: "module" },
    );
    return new Promise(
      (resolve) => (worker.onmessage = worker.onerror = (event) => resolve(event.data)),
    );
  });
  assert.deepEqual(values, [1, 2]);
});

test("the portable C++ example runs", async () => {
  const line = await page.evaluate(async () => {
    const { default: start } = await import("/build/web/bin/portable.js");
    return new Promise((print) => start({ print }));
  });
  assert.equal(line, "the first 1000 odd numbers add up to 1000000");
});
