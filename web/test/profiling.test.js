/* global quire, aToB */
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { launch } from "./browser.js";

const browser = await launch();
const page = await browser.open();
after(browser.close);

test("a sequence times and explains each step", async () => {
  const { empty, text, times, values } = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const kernel = await gpu.compile(aToB("b[i] += 1u;"));
    const b = await gpu.array(Uint32Array, 3);
    const sequence = new quire.Sequence();
    const empty = await sequence.timeSteps().catch((error) => error.message);
    for (const passes of [1, 2, 3, 4, 5, 6]) sequence.add(kernel, { b }, { passes });
    const text = await sequence.explain();
    const times = await sequence.timeSteps();
    return { empty, text, times, values: [...(await b.read())] };
  });
  assert.match(empty, /no steps/);
  assert.equal(text.match(/^=== Step \d of the sequence ===$/gm).length, 6);
  assert.equal(times.length, 6);
  for (const time of times) assert.ok(Number.isFinite(time) && time >= 0);
  assert.deepEqual(values, [21, 21, 21]);
});
