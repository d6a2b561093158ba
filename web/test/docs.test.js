/* global quire */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";

import { launch } from "./browser.js";

const browser = await launch();
const page = await browser.open();
after(browser.close);

const read = (name) => readFileSync(new URL(`../../docs/${name}`, import.meta.url), "utf8");

async function runBlocksOf(name) {
  const blocks = [...read(name).matchAll(/```js\n(.*?)```/gs)].map((match) => match[1]);
  const assertions = await page.evaluate(async (code) => {
    const seen = [];
    console.assert = (holds) => seen.push(holds);
    const linked = code.replace('"quire"', `"${location.origin}/web/dist/index.js"`);
    await import(URL.createObjectURL(new Blob([linked], { type: "text/javascript" })));
    return seen;
  }, blocks.join(""));
  assert.deepEqual(assertions, Array(blocks.length).fill(true));
}

for (const name of ["javascript.md", "primitives.md"])
  test(`the code of ${name} runs, and its assertions hold`, () => runBlocksOf(name));

test("the package has every call of the reference", async () => {
  const names = [...read("reference.md").matchAll(/^\| C\+\+ .*\n.*\n((?:\|.*\n)+)/gm)]
    .flatMap((table) => table[1].trim().split("\n"))
    .flatMap((row) => [...row.split("|")[3].matchAll(/(\w+)`/g)].map((match) => match[1]));
  const missing = await page.evaluate(async (names) => {
    const classes = [quire.Device, quire.Kernel, quire.Sequence, quire.DeviceArray, quire.Mirror];
    const owners = [quire, quire.Device, ...classes.map((each) => each.prototype)];
    const gpu = await quire.Device.open();
    owners.push(gpu, await gpu.texture([1], "r32float"));
    return names.filter((name) => !owners.some((owner) => name in owner));
  }, names);
  assert.ok(names.length > 40);
  assert.deepEqual(missing, []);
});
