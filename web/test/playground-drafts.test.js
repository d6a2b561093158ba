// What the playground keeps, and what its links carry.
import assert from "node:assert/strict";
import { deflateSync } from "node:zlib";

import { kernel, tamperingTest, test } from "./playground-user.js";

const source = kernel(
  ["<storage, read_write> z: array<u32>", "<uniform> n: u32"],
  "z[i] = n; // größer",
);
const hashOf = (json) => `#kernel=${deflateSync(json).toString("base64url")}`;

test("edits survive a reload and a change of example, until they are reset", async (user, page) => {
  const original = await user.source();
  await user.write(source);
  await user.set({ "n value": "7" });
  const isKept = async () => {
    assert.equal(await user.control("n value").inputValue(), "7");
    assert.equal(await user.source(), source);
    assert.equal(await user.state(), "idle");
  };
  await user.reload();
  await isKept();
  await user.pick("In place");
  await user.outcome();
  await page.focus(".cm-content");
  await page.keyboard.press("Control+z");
  assert.match(await user.source(), /before/);
  await user.pick("A first kernel");
  await isKept();

  page.once("dialog", (dialog) => dialog.dismiss());
  await user.click("Reset");
  await isKept();
  page.once("dialog", (dialog) => dialog.accept());
  await user.click("Reset");
  assert.equal(await user.source(), original);
  assert.equal(await user.outcome(), "");
});

test("a link carries a kernel and its settings, and waits to be run", async (user, page) => {
  await user.write(source);
  await user.set({ "n value": "7", "z length": "2" });
  await user.click("Copy link");
  await page.waitForSelector("#link");
  const link = await page.inputValue("#link");
  await user.set({ "n value": "9" });
  assert.ok(!(await user.sees("#link")));

  await page.evaluate(() => localStorage.clear());
  await page.addInitScript(() => {
    if (!navigator.gpu) return;
    const request = navigator.gpu.requestAdapter.bind(navigator.gpu);
    navigator.gpu.requestAdapter = () => ((globalThis.wasAsked = true), request());
  });
  await page.goto("about:blank");
  await page.goto(link);
  assert.equal(await user.control("n value").inputValue(), "7");
  assert.equal(await user.source(), source);
  await user.set({ "n value": "8" });
  await user.reload();
  assert.equal(await user.state(), "idle");
  assert.equal(await page.evaluate(() => globalThis.wasAsked), undefined);
  await user.runs();
  assert.deepEqual(await user.table("z"), ["8", "8"]);

  // The same link again leaves the edit alone.
  await page.goto(link);
  await page.waitForSelector("option:checked:text('Linked kernel 2')", { state: "attached" });
  assert.equal(await user.state(), "idle");
  assert.equal(await user.control("n value").inputValue(), "7");
  await user.pick("Linked kernel 1");
  assert.equal(await user.control("n value").inputValue(), "8");
});

test("a bad link is refused, and odd settings are passed over", async (user, page) => {
  const original = await user.source();
  const follow = (hash) => page.evaluate((hash) => (location.hash = hash), hash);
  for (const [hash, reason] of [
    [hashOf(JSON.stringify({ source })).slice(0, -9), "damaged, or was cut short"],
    [hashOf(JSON.stringify({ source: " ".repeat(1 << 20) })), "over the limit of 256 KiB"],
    [hashOf("[1]"), "holds no kernel"],
  ]) {
    await follow(hash);
    await page.waitForSelector(`#notice:has-text("${reason}")`);
    assert.equal(await user.source(), original);
  }
  const inputs = { z: { contents: "file", fileName: "<img src=x>", length: 3 }, n: null };
  await follow(hashOf(JSON.stringify({ source, inputs, job: { entry: "gone" }, view: 5 })));
  await user.control("n value").waitFor();
  assert.equal(await user.run(), "'z': <img src=x> is not in this browser; drop it on its row");
  assert.equal(await page.locator("img[src=x]").count(), 0);
});

tamperingTest("where nothing can be stored, the page says so and works on", async (user, page) => {
  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await user.write(source);
  assert.match(await user.text("#notice"), /will not keep your edits/);
  await user.pick("In place");
  await user.pick("A first kernel");
  assert.equal(await user.source(), source);
});
