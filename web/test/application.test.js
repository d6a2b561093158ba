// quire beside an application that has the same GPUDevice.
/* global quire, aToB, application */
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { drawingFlags, launch } from "./browser.js";

const browser = await launch(drawingFlags);
const page = await browser.open();
after(browser.close);

await page.evaluate(() => {
  globalThis.application = async (options) => {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const errors = [];
    device.addEventListener("uncapturederror", (event) => errors.push(event.error.message));
    const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const submit = (record) => {
      const encoder = device.createCommandEncoder();
      record(encoder);
      device.queue.submit([encoder.finish()]);
    };
    return {
      device,
      errors,
      submit,
      gpu: await quire.Device.open({ device, ...options }),
      buffer(words, usage = STORAGE | COPY_SRC | COPY_DST) {
        const buffer = device.createBuffer({
          size: 4 * words.length,
          usage,
          mappedAtCreation: true,
        });
        new Uint32Array(buffer.getMappedRange()).set(words);
        buffer.unmap();
        return buffer;
      },
      async words(buffer, offset = 0, count = buffer.size / 4) {
        const staging = device.createBuffer({ size: 4 * count, usage: MAP_READ | COPY_DST });
        submit((encoder) => encoder.copyBufferToBuffer(buffer, offset, staging, 0, 4 * count));
        await staging.mapAsync(GPUMapMode.READ);
        return [...new Uint32Array(staging.getMappedRange())];
      },
    };
  };
});

test("the application's work and quire's take turns at each submit", async () => {
  const outcome = await page.evaluate(async () => {
    const { gpu, device, buffer, words, errors } = await application();
    const kernel = await gpu.compile(aToB("b[i] = 10 * b[i] + a[i];"));
    const [a, b] = [buffer([0, 0]), buffer([0, 0])];
    const wrapped = gpu.wrap(b, Uint32Array);
    for (const digit of [1, 2, 3]) {
      device.queue.writeBuffer(a, 0, Uint32Array.of(digit, 2 * digit));
      kernel.run({ a, b: wrapped });
      await gpu.submit();
    }
    return [gpu.device === device, await words(b), errors];
  });
  assert.deepEqual(outcome, [true, [123, 246], []]);
});

test("a buffer that is bound twice follows the alias rule", async () => {
  const words = await page.evaluate(async () => {
    const { gpu, buffer, words } = await application();
    const own = buffer([1, 2, 3]);
    await (await gpu.compile(aToB("b[i] = a[2 - i];"))).run({ a: own, b: own });
    await gpu.submit();
    return words(own);
  });
  assert.deepEqual(words, [3, 2, 1]);
});

test("what cannot be wrapped or used is refused, and the device goes on", async () => {
  const [messages, words, errors] = await page.evaluate(async () => {
    const { gpu, device, buffer, errors } = await application();
    const kernel = await gpu.compile(aToB("b[i] = a[i];"));
    const [own, vertices] = [buffer([1, 2]), buffer([1, 2], GPUBufferUsage.VERTEX)];
    const messages = [];
    for (const call of [
      () => quire.Device.open({ device: navigator.gpu }),
      () => gpu.wrap(new Uint32Array(2), Uint32Array),
      () => gpu.wrap(own),
      () => gpu.wrap(own, "f32"),
      () =>
        gpu.wrap(device.createBuffer({ size: 4, usage: 0x80, mappedAtCreation: true }), Uint8Array),
      () => kernel.run({ a: own, b: vertices }),
      () => gpu.wrap(vertices, Uint32Array).read(),
      () => gpu.wrap(own, Uint32Array).resize(3),
    ]) {
      messages.push(await (async () => call())().catch((error) => error.message));
    }
    return [messages, [...(await gpu.wrap(own, Uint32Array).read())], errors];
  });
  const wanted = [
    /takes a GPUDevice, not GPU$/,
    /not Uint32Array/,
    /needs an element type/,
    /not String/,
    /is mapped/,
    /application's buffer is not for/,
    /COPY_SRC/,
    /application/,
  ];
  wanted.forEach((pattern, i) => assert.match(messages[i], pattern));
  assert.deepEqual([words, errors], [[1, 2], []]);
});

test("pages can be drawn from, have labels, and tell when they change", async () => {
  const outcome = await page.evaluate(async () => {
    const { gpu, words } = await application({ pageBytes: 256 });
    const array = await gpu.upload(Uint32Array.from({ length: 100 }, (_, i) => i));
    array.label = "dots";
    const generations = [array.generation];
    await array.write(0, Uint32Array.of(7));
    generations.push(array.generation);
    await array.resize(130);
    generations.push(array.generation);
    await gpu.submit();
    const { VERTEX, INDEX, INDIRECT, STORAGE } = GPUBufferUsage;
    const drawing = VERTEX | INDEX | INDIRECT | STORAGE;
    const [part] = array.slice(70, 2).pages;
    return {
      pages: array.pages.map(({ buffer, first, count }) => [buffer.label, first, count]),
      canDraw: array.pages.every(({ buffer }) => (buffer.usage & drawing) === drawing),
      part: await words(part.buffer, part.offset, part.count),
      changes: [generations[1] !== generations[0], generations[2] !== generations[1]],
    };
  });
  assert.deepEqual(outcome, {
    pages: [
      ["dots, page 0", 0, 64],
      ["dots, page 1", 64, 64],
      ["dots, page 2", 128, 2],
    ],
    canDraw: true,
    part: [70, 71],
    changes: [false, true],
  });
});

test("closing destroys a device that quire opened, and nothing of the application's", async () => {
  const outcome = await page.evaluate(async () => {
    const { gpu, buffer, words, errors } = await application();
    const own = buffer([4]);
    const wrapped = gpu.wrap(own, Uint32Array);
    await wrapped.fill(5);
    await gpu.wait();
    for (const object of [gpu, wrapped]) object.dispose();

    const lender = await quire.Device.open();
    const lent = lender.device.createBuffer({ size: 4, usage: 0x8c });
    lender.device.queue.writeBuffer(lent, 0, Uint32Array.of(6));
    const borrowed = lender.wrap(lent, Uint32Array);
    const seen = [...(await borrowed.read())];
    for (const object of [lender, borrowed]) object.dispose();
    return [await words(own), errors, seen, (await lender.device.lost).reason];
  });
  assert.deepEqual(outcome, [[5], [], [6], "destroyed"]);
});

test("quire is lost with the device, or with a buffer that is destroyed too soon", async () => {
  const outcome = await page.evaluate(async () => {
    const kindOf = (promise) => promise.catch((error) => error.kind);
    const first = await application();
    const array = await first.gpu.array(Uint32Array, 1);
    first.device.destroy();

    const { gpu, buffer, words, errors } = await application();
    const [gone, kept] = [buffer([1]), buffer([2])];
    const wrapped = gpu.wrap(gone, Uint32Array);
    gone.destroy();
    return [await kindOf(array.read()), await kindOf(wrapped.read()), await words(kept), errors];
  });
  assert.deepEqual(outcome, ["lost", "lost", [2], []]);
});

test("the application's errors stay its own", async () => {
  const outcome = await page.evaluate(async () => {
    const { gpu, device } = await application();
    const uploading = gpu.upload(Uint32Array.of(1));
    device.pushErrorScope("validation");
    device.createBuffer({ size: 4, usage: 0 });
    const values = [...(await (await uploading).read())];
    return [values, (await device.popErrorScope()) instanceof GPUValidationError];
  });
  assert.deepEqual(outcome, [[1], true]);
});

test("three.js draws the particles where quire has moved them, with no readback", async () => {
  const { dots, lit, downloaded } = await page.evaluate(async () => {
    const { start, orbitOf } = await import("/web/examples/three/particles.js");
    const [side, count, time] = [400, 12, 1.5];
    const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side });
    const { frame, gpu, orbits } = await start(canvas, { count, size: 0.02 });
    await frame(0.5);
    const all = Array.from({ length: count }, (_, i) => orbitOf(i, count));
    orbits.set(3, (all[3] = { radius: 0.97, phase: 1, speed: -2 }));
    await frame(1);
    const context = new OffscreenCanvas(side, side).getContext("2d");
    context.drawImage(canvas, 0, 0);
    const reds = context.getImageData(0, 0, side, side).data.filter((_, i) => i % 4 === 0);
    const dots = all.map(({ radius, phase, speed }) => {
      const [x, y] = [Math.cos, Math.sin].map((part) => radius * part(phase + speed * time));
      return reds[Math.floor(((1 - y) * side) / 2) * side + Math.floor(((1 + x) * side) / 2)];
    });
    return { dots, lit: reds.filter(Boolean).length, downloaded: gpu.stats.bytesDownloaded };
  });
  assert.deepEqual(dots, Array(12).fill(255));
  assert.equal(lit, 12 * 4 * 4);
  assert.equal(downloaded, 0);
});
