// The playground's examples, its reports, and how it behaves around a run.
import assert from "node:assert/strict";

import { kernel, phone, tamperingTest, test } from "./playground-user.js";

const z = "<storage, read_write> z: array<u32>";
const frameNumber = async (user) => Number(/Frame (\d+)/.exec(await user.text("#status"))?.[1]);
const reachesFrame = (page, least) =>
  page.waitForFunction(
    (least) => /Frame (\d+)/.exec(document.getElementById("status").textContent)?.[1] >= least,
    least,
  );

test("the first screen says what quire is, and links to the manual", async (user, page) => {
  await user.screenshot("first");
  assert.match(await user.text("header"), /quire runs ordinary WGSL compute kernels/);
  const [manual] = await Promise.all([page.waitForEvent("popup"), page.click("text=Manual")]);
  await manual.getByRole("link", { name: "Guide", exact: true }).click();
  await manual.waitForURL(/page=docs\/guide\.md/);
  assert.match(await manual.textContent("main h1"), /first kernel/);
  await manual.goto(await page.getByText("Help").evaluate((link) => link.href));
  assert.equal(await manual.textContent("main h1"), "The playground");
  await manual.waitForFunction(() => document.querySelector("main img").naturalWidth > 0);
  await manual.close();
});

test("every example passes in checked mode, and its caption is true", async (user, page) => {
  const summary = () => user.text("#summary");
  const claims = {
    "A first kernel": async () => assert.match(await summary(), /1,024 elements/),
    "Print and assert": async () => assert.equal((await user.table("steps"))[26], "111"),
    "Find a race": async () => assert.equal((await user.source()).split("\n")[9].trim()[0], "/"),
    "Swirl a picture": async () => assert.match(await summary(), /720 × 480 texels/),
    "Julia set": async () => assert.match(await user.text("#output"), /c = \(-0\.78, 0\.19\)/),
    "Game of life": async () => assert.match(await summary(), /13,824 elements · min 0 · max 1/),
    async "Sparse update"() {
      const { bytes } = await user.save("Save .npy");
      const values = new Float32Array(Uint8Array.from(bytes.subarray(-4e6)).buffer);
      assert.match(await user.text("#about"), /^12 changes/);
      assert.equal(values.filter(Boolean).length, 12);
    },
    async "In place"() {
      assert.deepEqual((await user.table("after")).slice(0, 2), ["1023", "1022"]);
    },
    async "Past one buffer"() {
      assert.match(await summary(), /40,000,000 elements/);
      assert.match(await user.text("#plan"), /2 pages/);
    },
    "Your own kernel": async () => assert.equal((await user.table("z"))[0], "0"),
  };
  assert.deepEqual(await page.locator("#example option").allTextContents(), Object.keys(claims));
  for (const [name, claim] of Object.entries(claims)) {
    await user.pick(name);
    // The sanitizer does all that checked mode does. One example is to fail it, and one is large.
    const checks = ["Find a race", "Past one buffer"].includes(name) ? "checked" : "sanitize";
    await user.set({ "Job checks": checks, "Job runs": "once" });
    assert.equal(await user.run(), "", name);
    await claim();
  }
});

test("prints, a failed assert and a race are shown on their lines", async (user, page) => {
  await user.pick("Print and assert");
  assert.equal(await user.outcome(), "");
  await user.screenshot("print");
  const [[line, text]] = await user.notes();
  assert.equal(line, 14);
  assert.match(text, /^invocation 326: 327 takes 143 steps\n.*\n.*\nand \d+ more$/);
  assert.match(await user.text("#output"), /^kernel.wgsl:14, invocation 326: 327 takes 143/);

  await user.write((await user.source()).replace("0x55555555", "1000"));
  assert.match(await user.run(), /the assertion failed/);
  const notes = await user.notes();
  assert.deepEqual(
    notes.map(([line]) => line),
    [11, 14],
  );
  assert.match(notes[0][1], /^the assertion failed in invocation \d+$/);

  await user.pick("Find a race");
  assert.match(await user.outcome(), /a race on tile\[\d+\]/);
  assert.deepEqual(
    (await user.notes()).map(([line]) => line),
    [9, 11],
  );
  assert.deepEqual((await user.table("x (input)")).slice(0, 2), ["0", "1"]);
  await user.screenshot("race");
  await user.write((await user.source()).replace("// workgroupBarrier", "workgroupBarrier"));
  await user.runs();
  assert.equal(await page.locator(".note").count(), 0);
  assert.deepEqual((await user.table("x")).slice(0, 2), ["63", "62"]);
});

test("errors and prints are shown as text", async (user, page) => {
  await user.write("\nconst x = nope; // <img src=x>");
  assert.equal(await user.text(".cm-lintRange-error"), "nope");
  assert.match(await user.run(), /2:11: unknown name 'nope'.*<img src=x>/s);
  await user.write(kernel([z], 'if i == 0 { print("<img src=x>"); } z[i] = 1;'));
  await user.runs();
  assert.deepEqual(await user.notes(), [[3, "invocation 0: <img src=x>"]]);
  assert.equal(await page.locator("img[src=x]").count(), 0);
});

test("an animation goes on from its last frame, until it is stopped", async (user, page) => {
  const bindings = ["<storage, read> a: array<u32>", z, "<uniform> count: u32"];
  await user.write(kernel(bindings, "z[i] = select(a[i] + 1, count, i == 1);"));
  await user.set({ "count value": "frame", "Job ping-pong": "a,z", "Job runs": "animate" });
  await user.click("Run");
  await reachesFrame(page, 3);
  const seen = await frameNumber(user);
  await user.click("Stop");
  assert.equal(await user.text("#status"), "Stopped.");
  const [sum, frame] = (await user.table("z")).map(Number);
  assert.ok(frame >= seen);
  assert.equal(sum, frame + 1);
  await page.waitForTimeout(200);
  assert.equal(Number((await user.table("z"))[1]), frame);

  await user.pick("Julia set");
  await reachesFrame(page, 1);
  const first = await user.text("#output");
  await reachesFrame(page, (await frameNumber(user)) + 1);
  assert.notEqual(await user.text("#output"), first);
  await user.screenshot("julia");
});

test("a long run can be stopped, and a lost device is replaced", async (user, page) => {
  await page.evaluate(() => {
    const { prototype } = globalThis.GPUAdapter;
    const { requestDevice } = prototype;
    prototype.requestDevice = async function (options) {
      return (globalThis.lastDevice = await requestDevice.call(this, options));
    };
  });
  await user.write(kernel([z], "z[i] += 1;"));
  await user.set({ "z length": "4096", "Job passes": "1000000" });
  const start = async () => {
    await user.click("Run");
    await page.waitForSelector("#status:has-text('%')");
  };
  await start();
  await user.click("Stop");
  assert.equal(await user.state(), "stopped");
  assert.equal(
    await page.evaluate(async () => (await globalThis.lastDevice.lost).reason),
    "destroyed",
  );

  await start();
  await page.evaluate(() => globalThis.lastDevice.destroy());
  assert.match(await user.outcome(), /the device is lost.*Run opens a new device/s);
  await user.set({ "Job passes": "3" });
  await user.runs();
  assert.equal((await user.table("z"))[0], "3");
});

test("a result is marked once it is out of date, and the focus stays put", async (user, page) => {
  const focused = () =>
    page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.id);
  assert.ok(!(await user.sees("#stale")));
  await user.set({ "gain value": "2" });
  assert.ok(await user.sees("#stale"));
  await user.set({ "gain value": "0.25" });
  await user.click("Table");
  assert.ok(!(await user.sees("#stale")));

  await user.write((await user.source()).replace("sin", "cos"));
  assert.ok(await user.sees("#stale"));
  await user.runs();
  assert.ok(!(await user.sees("#stale")));
  assert.equal(await focused(), "The kernel's source");
  await user.control("x contents").focus();
  await page.keyboard.press("ArrowDown");
  await user.runs();
  assert.equal(await focused(), "x contents");
  await user.click("Run");
  await user.outcome();
  assert.equal(await focused(), "run");
});

test("an error scrolls into view, and on a phone so does a result", async (user, page) => {
  const isInView = (selector) =>
    page.waitForFunction((selector) => {
      const element = document.querySelector(selector);
      const { left, top, bottom } = element?.getBoundingClientRect() ?? {
        left: 0,
        top: -9,
        bottom: 0,
      };
      return [top + 3, bottom - 3].every((y) =>
        element?.contains(document.elementFromPoint(left + 9, y)),
      );
    }, selector);
  await user.write(`const x = nope;${"\n".repeat(80)}`);
  await user.run();
  await isInView(".note.fault");
  await isInView("#error");

  await page.setViewportSize(phone);
  await user.pick("Swirl a picture");
  await user.outcome();
  await user.screenshot("phone");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), phone.width);
  await user.click("Run");
  await isInView("#canvas");
  await user.screenshot("phone-result");
  await user.set({ "twist value": "much" });
  await page.locator("#planned").scrollIntoViewIfNeeded();
  await user.click("Run");
  assert.equal(await user.outcome(), "'twist': 'much' is not a number");
  await isInView("#error");
  await user.screenshot("phone-error");
});

tamperingTest(
  "without an adapter the page says what to try, and still has its controls",
  async (user, page) => {
    await page.addInitScript(() => (navigator.gpu.requestAdapter = async () => null));
    await user.reload();
    assert.match(await user.outcome(), /no adapter/);
    assert.match(await page.innerText("#no-device"), /graphics acceleration/);
    assert.ok(await user.sees("#no-device"));
    assert.equal(await user.control("gain value").inputValue(), "0.25");
    await user.screenshot("no-adapter");
  },
);
