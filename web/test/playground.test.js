import assert from "node:assert/strict";
import { after, test } from "node:test";

import { launch } from "./chromium.js";

const chromium = await launch();
const page = await chromium.open("web/playground/index.html");
after(chromium.close);

async function finished(name) {
  await page.waitForSelector("#example option", { state: "attached" });
  await page.waitForSelector("#run:enabled", { timeout: 120_000 });
  await page.screenshot({ path: new URL(`../../build/web/${name}.png`, import.meta.url).pathname });
}

test("every example runs", async () => {
  await finished("start");
  for (const [index, plan] of [
    /one page/,
    /1 of 2 pages/,
    /x: .*used where it is/,
    /before: .*copied/,
    /24 x 12 x 1/,
  ].entries()) {
    await page.selectOption("#example", { index });
    await finished(`example-${index}`);
    assert.equal(await page.textContent("#error"), "");
    assert.match(await page.textContent("#plan"), plan);
  }
});

test("an error is marked on its line, and shown as text", async () => {
  await page.fill(".cm-content", "\nconst x = nope; // <img src=x>");
  await page.keyboard.press("Control+Enter");
  await finished("error");
  assert.match(await page.textContent("#error"), /2:11: unknown name 'nope'.*<img src=x>/s);
  assert.equal(await page.locator("#error img").count(), 0);
  assert.match(await page.textContent(".cm-lintRange-error"), /^nope/);
});
