/* global quire */
// Reductions and scans of typed arrays that are many times the device.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { launch } from "./chromium.js";

const chromium = await launch();
const page = await chromium.open();
after(chromium.close);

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
    ]);
    return outcomes.map(({ reason }) => reason instanceof quire.QuireError && reason.message);
  });
  assert.deepEqual(messages, [
    "a typed array needs { device }, the Device that is to do the work",
    "expected a typed array",
    "a reduction takes u32, i32 or f32, not f64",
    "a typed array's buffer has been transferred, or made too small for it",
    "an empty array has no min or max",
    "a scan takes u32, i32 or f32, not raw bytes",
    "the output holds i32, but the values are f32",
    "the output has 9 elements for 10 values",
    "the output overlaps the values; it must be the same memory, or apart from them",
    "device and out are for typed arrays, and this is a device array",
  ]);
});
