/* global quire */
// The primitives, on device arrays and on typed arrays that are many times the device.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { launch } from "./browser.js";

const browser = await launch();
const page = await browser.open();
after(browser.close);

const memoryLimit = 256 << 10;

test("a typed array gives what a device array gives", async () => {
  const { differences, peakBytes } = await page.evaluate(async (memoryLimit) => {
    const device = await quire.Device.open({ memoryLimit });
    const roomy = await quire.Device.open();
    const differences = [];
    for (const type of [Uint32Array, Int32Array, Float32Array]) {
      const values = type.from({ length: 300_001 }, (_, i) => 1e9 * Math.sin(i));
      const array = await roomy.upload(values);
      for (const name of ["sum", "min", "max"]) {
        if ((await quire[name](values, { device })) !== (await quire[name](array)))
          differences.push(`${name} of ${type.name}`);
      }
      for (const name of ["inclusiveScan", "exclusiveScan"]) {
        const sums = await quire[name](values, { device });
        const expected = await (await quire[name](array)).read();
        if (!(sums instanceof type && expected.every((sum, i) => sum === sums[i])))
          differences.push(`${name} of ${type.name}`);
      }
    }
    return { differences, peakBytes: device.stats.peakBytesAllocated };
  }, memoryLimit);
  assert.deepEqual(differences, []);
  assert.ok(peakBytes <= memoryLimit);
});

test("scans fill their output, in the order of the calls", async () => {
  const results = await page.evaluate(async (memoryLimit) => {
    const device = await quire.Device.open({ memoryLimit });
    const both = new Uint32Array(600_000).fill(1);
    const [values, out] = [both.subarray(0, 300_000), both.subarray(300_000)];
    const [count, inPlace, apart, last] = await Promise.all([
      quire.sum(values, { device }),
      quire.exclusiveScan(values, { device, out: values }),
      quire.inclusiveScan(values, { device, out }),
      quire.max(values, { device }),
    ]);
    const right = out.every((sum, i) => sum === ((i * (i + 1)) / 2) % 2 ** 32);
    const ofNothing = await quire.sum(new Float32Array(), { device });
    return [count, inPlace === values, apart === out, last, right, ofNothing];
  }, memoryLimit);
  assert.deepEqual(results, [300_000, true, true, 299_999, true, 0]);
});

test("axes, vectors and positions", async () => {
  const results = await page.evaluate(async () => {
    const device = await quire.Device.open();
    const values = new Int32Array([3, 1, 2, -1, 5, -1]);
    const array = await device.upload(values);
    const pairs = array.view(Int32Array, { components: 2 });
    const shape = [2, 3];
    const all = [
      await (await quire.sum(array, { shape, axis: 0 })).read(),
      await quire.argmin(values, { device, shape, axis: -1 }),
      await (await quire.exclusiveScan(array, { shape, axis: 1 })).read(),
      await quire.max(pairs),
      await quire.argmax(values, { device, components: 2 }),
      await (await quire.argsort(array)).read(),
      await (await quire.compact(pairs, await device.upload(new Uint32Array([1, 0, 1])))).read(),
    ];
    return [await quire.argmin(array), ...all.map((each) => `${each.constructor.name} ${each}`)];
  });
  assert.deepEqual(results, [
    3,
    "Int32Array 2,6,1",
    "Uint32Array 1,0",
    "Int32Array 0,3,4,0,-1,4",
    "Int32Array 5,1",
    "Uint32Array 2,0",
    "Uint32Array 3,5,1,2,0,4",
    "Int32Array 3,1,5,-1",
  ]);
});

test("halves", async (t) => {
  const results = await page.evaluate(async () => {
    const device = await quire.Device.open();
    if (!device.adapter.features.includes("f16") || !globalThis.Float16Array) return undefined;
    const array = await device.upload(new globalThis.Float16Array([0.5, -2, 1]));
    const found = [await quire.sum(array), await quire.min(array), await quire.argmax(array)];
    await quire.sort(array);
    return [...found, ...(await array.read())];
  });
  if (!results) return t.skip("the device has no f16");
  assert.deepEqual(results, [-0.5, -2, 2, -2, 0.5, 1]);
});

test("an operator of records keeps their order, and its faults have their lines", async () => {
  const results = await page.evaluate(async () => {
    const device = await quire.Device.open();
    const source = `struct Element { a: u32, b: u32 }
      @group(0) @binding(0) var<storage> source: array<Element>;
      fn combine(f: Element, g: Element) -> Element { return Element(g.a * f.a, g.a * f.b + g.b); }`;
    const maps = Array.from({ length: 5000 }, (_, i) => ({ a: 2 * i + 1, b: i * i }));
    const array = await device.array((await quire.reflect(source)).resources[0]);
    await array.append(maps);
    let y = 0;
    const expected = maps.map(({ a, b }) => (y = (Math.imul(a, y) + b) >>> 0));
    const scanned = await (await quire.scan(array, source)).read();
    const { kind, line } = await quire.reduce(array, `${source}\nconst x = y;`).catch((e) => e);
    const total = await quire.reduce(array, source);
    return [scanned.every(({ b }, i) => b === expected[i]), total.b === y, kind, line];
  });
  assert.deepEqual(results, [true, true, "source", 4]);
});

test("bad input is refused", async () => {
  const messages = await page.evaluate(async () => {
    const device = await quire.Device.open();
    const values = new Float32Array(10);
    const gone = new Float32Array(10);
    gone.buffer.transfer();
    const outcomes = await Promise.allSettled([
      quire.sum(values),
      quire.sum([1, 2], { device }),
      quire.sum(new Float64Array(2), { device }),
      quire.sum(gone, { device }),
      quire.min(values.subarray(0, 0), { device }),
      quire.inclusiveScan(new DataView(values.buffer), { device }),
      quire.inclusiveScan(values, { device, out: new Int32Array(10) }),
      quire.inclusiveScan(values, { device, out: new Float32Array(9) }),
      quire.inclusiveScan(values.subarray(0, 9), { device, out: values.subarray(1) }),
      quire.inclusiveScan(device.mirror(Float32Array).array, { out: values }),
      quire.sum(values, { device, axis: 0 }),
      quire.sum(values, { device, shape: [2, 4], axis: 0 }),
      quire.argsort(values),
    ]);
    return outcomes.map(({ reason }) => reason instanceof quire.QuireError && reason.message);
  });
  assert.deepEqual(messages, [
    "a typed array needs { device }, the Device that is to do the work",
    "expected a typed array, not Array",
    "a reduction of f64 needs the feature 'f64', which the device lacks",
    "a typed array's buffer has been transferred, or made too small for it",
    "an empty array has no min or max",
    "a scan takes u32, i32, u64, i64, f16, f32 or f64, not raw bytes",
    "the output holds i32, but the values are f32",
    "the output has 9 elements for 10 values",
    "the output overlaps the values; it must be the same memory, or apart from them",
    "device and out are for typed arrays, and this is a device array",
    "shape and axis go together, as a list of lengths and a whole number",
    "the shape has 8 elements, but the array has 10",
    "expected a device array",
  ]);
});
