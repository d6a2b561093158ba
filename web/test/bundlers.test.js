// The packed tarball in a project of its own, under each tool's default settings.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import ts from "typescript";
import { build, preview } from "vite";
import webpack from "webpack";

import { launchBrowser } from "./browser.js";

const root = mkdtempSync(join(tmpdir(), "quire-"));
const at = (name) => join(root, name);
const npm = (...words) => execFileSync("npm", [...words, "--silent"], { cwd: root }).toString();
const html = (script, type) =>
  `<link rel="icon" href="data:,"><script type="${type}" src="${script}"></script>`;

writeFileSync(at("package.json"), '{"type": "module"}');
const tarball = npm("pack", fileURLToPath(new URL("..", import.meta.url))).trim();
npm("install", "--offline", tarball);
writeFileSync(at("index.html"), html("page.js", "module"));
writeFileSync(
  at("page.js"),
  `import { Device, out, Sequence, sum } from "quire";
  globalThis.total = async (options) => {
    const gpu = await Device.open(options);
    const scale = await gpu.compile(\`
      struct P { gain: u32 }
      @group(0) @binding(0) var<storage, read> a: array<u32>;
      @group(0) @binding(1) var<storage, read_write> b: array<u32>;
      @group(0) @binding(2) var<uniform> p: P;
      @compute @workgroup_size(1) fn main() { b[0] = a[0] * p.gain; }\`);
    const b = new Uint32Array(1);
    await scale.run({ a: Uint32Array.of(1), b: out(b), p: { gain: 2 } });
    const [a, result] = [await gpu.upload(b), await gpu.array(Uint32Array, 1)];
    const sequence = new Sequence();
    sequence.add(scale, { a, b: result, p: { gain: 3 } });
    await sequence.run();
    return sum(result);
  };`,
);

const browser = await launchBrowser();
after(async () => {
  await browser.close();
  rmSync(root, { recursive: true });
});

// Vite writes to the settings that it is given.
const settings = (outDir) => ({
  root,
  logLevel: "error",
  server: { host: "127.0.0.1" },
  build: { outDir },
});
const serve = (folder) => preview(settings(folder));

async function visit(server, action) {
  const page = await browser.newPage();
  try {
    await page.goto(server.resolvedUrls.local[0]);
    await action(page);
  } finally {
    await page.close();
    await server.close();
  }
}

const total = (page, options) =>
  page.evaluate((options) => globalThis.total(options).catch((error) => error.message), options);

const expectToWork = (server) =>
  visit(server, async (page) => {
    const complaints = [];
    page.on("console", (line) => line.type() === "error" && complaints.push(line.text()));
    assert.deepEqual([await total(page), complaints], [6, []]);
  });

for (const name of ["vite6", "vite7", "vite"]) {
  test(`the dev server of ${name}`, async () => {
    const server = await (await import(name)).createServer(settings("dist"));
    await expectToWork(await server.listen());
  });
}

test("a build by Vite", async () => {
  await build(settings("vite"));
  await expectToWork(await serve("vite"));
});

for (const format of ["iife", "esm"]) {
  test(`a build by esbuild as ${format}`, async () => {
    const options = { entryPoints: [at("page.js")], bundle: true, minify: true, format };
    assert.deepEqual((await esbuild.build({ ...options, outdir: at(format) })).warnings, []);
    writeFileSync(at(`${format}/index.html`), html("page.js", format === "esm" ? "module" : ""));
    await expectToWork(await serve(format));
  });
}

test("a production build by webpack", async () => {
  const output = { path: at("webpack") };
  const stats = await promisify(webpack)({ mode: "production", entry: at("page.js"), output });
  assert.deepEqual(stats.compilation.errors, []);
  writeFileSync(at("webpack/index.html"), html("main.js", ""));
  await expectToWork(await serve("webpack"));
});

test("the wasm may come from a URL, which can be tried again", async () => {
  await build(settings("own"));
  cpSync(at("node_modules/quire/dist/core.wasm"), at("own/own.wasm"));
  await visit(await serve("own"), async (page) => {
    const requests = [];
    page.on("request", (request) => requests.push(new URL(request.url()).pathname));
    await page.route("**/own.wasm", (route) => route.fulfill({ status: 503 }), { times: 1 });
    assert.match(await total(page, { wasmUrl: "/own.wasm" }), /from \/own.wasm: .* 503/);
    assert.match(await total(page, { wasmUrl: "/index.html" }), /from \/index.html: .*magic/);
    assert.equal(await total(page, { wasmUrl: "/own.wasm" }), 6);
    assert.deepEqual(requests, ["/own.wasm", "/index.html", "/own.wasm"]);
  });
});

test("the script with the wasm can be tried again", async () => {
  await build(settings("again"));
  await visit(await serve("again"), async (page) => {
    await page.route("**/embedded*", (route) => route.abort(), { times: 1 });
    assert.match(await total(page), /could not be loaded/);
    assert.equal(await total(page, { wasmUrl: null }), 6);
  });
});

test("the types need only ES2022, and take an interface as a uniform", () => {
  writeFileSync(
    at("typed.ts"),
    `import { Device } from "quire";
    interface Light { colour: [number, number, number]; on: boolean }
    interface Params { gain: number; lights: Light[] }
    declare const p: Params;
    const kernel = await (await Device.open({ wasmUrl: "core.wasm" })).compile("");
    await kernel.run({ p, light: p.lights[0], y: new Float32Array(1) });
    // @ts-expect-error
    await kernel.run({ p: "text" });`,
  );
  const { options } = ts.convertCompilerOptionsFromJson(
    { strict: true, target: "ES2022", lib: ["ES2022"], module: "NodeNext", types: [] },
    root,
  );
  const faults = ts.getPreEmitDiagnostics(ts.createProgram([at("typed.ts")], options));
  assert.deepEqual(
    faults.map((fault) => ts.flattenDiagnosticMessageText(fault.messageText, "\n")),
    [],
  );
});
