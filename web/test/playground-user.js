// What a user does on the playground's page, and what they then see.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test as nodeTest } from "node:test";
import { fileURLToPath } from "node:url";

import { launch } from "./browser.js";

const browser = await launch();
after(browser.close);

const desktop = { width: 1360, height: 800 };
export const phone = { width: 390, height: 720 };

/** A kernel with those bindings, in whose body `i` is global_invocation_id.x. */
export const kernel = (bindings, body, workgroupSize = "4") =>
  bindings.map((text, i) => `@group(0) @binding(${i}) var${text};\n`).join("") +
  `@compute @workgroup_size(${workgroupSize}) fn main(@builtin(global_invocation_id) id: vec3u) {\n` +
  `let i = id.x; ${body}\n}`;

class User {
  constructor(page) {
    this.page = page;
  }

  control = (label) => this.page.getByLabel(label, { exact: true });
  click = (name) => this.page.getByRole("button", { name, exact: true }).click();
  text = (selector) => this.page.textContent(selector);
  sees = (selector) => this.page.isVisible(selector);
  state = () => this.page.getAttribute("body", "data-state");
  source = async () => (await this.page.locator(".cm-line").allTextContents()).join("\n");
  pick = (name) => this.control("Example").selectOption(name);

  async write(source) {
    await this.page.focus(".cm-content");
    await this.page.keyboard.press("Control+a");
    await this.page.keyboard.insertText(source);
  }

  async set(settings) {
    for (const [label, value] of Object.entries(settings)) {
      const control = this.control(label);
      const isList = await control.evaluate((element) => element.tagName === "SELECT");
      await (isList ? control.selectOption(value) : control.fill(value));
    }
  }

  async reload() {
    await this.page.reload();
    await this.page.waitForSelector("#settings .row");
  }

  /** Gives the error, or "". */
  async outcome() {
    await this.page.waitForSelector('body:is([data-state="done"], [data-state="failed"])');
    return this.text("#error");
  }

  async run() {
    await this.page.keyboard.press("Control+Enter");
    return this.outcome();
  }

  async runs() {
    assert.equal(await this.run(), "");
  }

  /** The first rows of a binding, each as its cells with spaces between. */
  async table(name) {
    await this.control("Binding to look at").selectOption(name);
    await this.click("Table");
    return this.page.$$eval("#table tbody tr", (rows) =>
      rows.map((row) => [...row.querySelectorAll("td")].map((td) => td.textContent).join(" ")),
    );
  }

  /** Each as the number of the line above it, and its text. */
  notes = () =>
    this.page.$$eval(".note", (notes) =>
      notes.map((note) => {
        const isAbove = (line) => line.offsetTop < note.offsetTop;
        const lines = [...document.querySelectorAll(".cm-line")];
        return [lines.filter(isAbove).length, note.textContent];
      }),
    );

  /** The canvas's, as red, green, blue and alpha with commas between. */
  pixels = () =>
    this.page.$eval("#canvas", (canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      const all = Array.from({ length: data.length / 4 }, (_, i) => data.slice(4 * i, 4 * i + 4));
      return [...new Set(all.map((pixel) => pixel.join()))];
    });

  async drop(binding, name, bytes) {
    const dataTransfer = await this.page.evaluateHandle(
      ([name, bytes]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(bytes)], name));
        return transfer;
      },
      [name, [...bytes]],
    );
    await this.control(`${binding} contents`).dispatchEvent("drop", { dataTransfer });
  }

  async save(button) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.click(button)]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }

  screenshot(name) {
    const url = new URL(`../../build/web/playground-${name}.png`, import.meta.url);
    return this.page.screenshot({ path: fileURLToPath(url) });
  }
}

let sharedPage;

/**
 * Each test starts with nothing kept, and the first example run. No exception may escape.
 * Loading takes seconds, so only a test that tampers with the browser gets a page of its own.
 */
function visit(tampers, name, body) {
  nodeTest(name, { timeout: 180_000 }, async (context) => {
    const open = () => browser.open("web/playground/index.html");
    const page = tampers ? await open() : (sharedPage ??= await open());
    const exceptions = [];
    const record = (error) => exceptions.push(error.message);
    page.on("pageerror", record).setDefaultTimeout(60_000);
    context.after(() => (tampers ? page.close() : page.off("pageerror", record)));

    const user = new User(page);
    await page.setViewportSize(desktop);
    await page.evaluate(() => localStorage.clear());
    await user.pick("A first kernel");
    assert.equal(await user.outcome(), "");
    await body(user, page);
    assert.deepEqual(exceptions, []);
  });
}

export const test = (name, body) => visit(false, name, body);
export const tamperingTest = (name, body) => visit(true, name, body);
