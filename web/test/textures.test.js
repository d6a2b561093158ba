// What is particular to a page's images. The job table has the rules that all languages share.
/* global quire, inverter, painted, pixelsOf */
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { drawingFlags, launch } from "./browser.js";

const browser = await launch(drawingFlags);
const page = await browser.open();
after(browser.close);

await page.evaluate(() => {
  globalThis.inverter = (gpu, type = "texture_2d<f32>", level = ", 0") =>
    gpu.compile(`
      @group(0) @binding(0) var src: ${type};
      @group(0) @binding(1) var dst: texture_storage_2d<rgba8unorm, write>;
      @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
        textureStore(dst, id.xy, vec4f(1 - textureLoad(src, id.xy${level}).rgb, 1));
      }`);
  /** Red over blue. */
  globalThis.painted = (canvas = new OffscreenCanvas(1, 1), side = 2) => {
    const context = Object.assign(canvas, { width: side, height: side }).getContext("2d");
    ["red", "blue"].forEach((colour, row) => {
      context.fillStyle = colour;
      context.fillRect(0, (row * side) / 2, side, side / 2);
    });
    return canvas;
  };
  globalThis.pixelsOf = (canvas) => {
    const context = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    context.drawImage(canvas, 0, 0);
    return [...context.getImageData(0, 0, canvas.width, canvas.height).data];
  };
});

const [cyan, yellow] = [
  [0, 255, 255, 255],
  [255, 255, 0, 255],
];
// Firefox copies no video to a texture.
const readsVideo = !process.env.FIREFOX;
const inverted = [cyan, cyan, yellow, yellow].flat();

test("each sort of image binds directly, and can be written to a texture", async () => {
  const results = await page.evaluate(async (readsVideo) => {
    const gpu = await quire.Device.open();
    const kernel = await inverter(gpu);
    const element = painted(document.createElement("canvas"));
    const image = Object.assign(new Image(), { src: element.toDataURL() });
    await image.decode();
    const results = [];
    for (const picture of [
      element,
      painted(),
      image,
      await createImageBitmap(element),
      element.getContext("2d").getImageData(0, 0, 2, 2),
      ...(readsVideo ? [new VideoFrame(element, { timestamp: 0 })] : []),
    ]) {
      const texture = await gpu.texture([2, 2], "rgba8unorm");
      await texture.write(picture);
      for (const src of [picture, texture]) {
        const dst = new ImageData(2, 2);
        await kernel.run({ src, dst: quire.out(dst) });
        results.push([...dst.data]);
      }
    }
    return results;
  }, readsVideo);
  assert.deepEqual(results, Array(readsVideo ? 12 : 10).fill(inverted));
});

test("a playing video binds to a texture_external", { skip: !readsVideo }, async () => {
  const corners = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const canvas = painted(document.createElement("canvas"), 16);
    const video = Object.assign(document.createElement("video"), {
      muted: true,
      srcObject: canvas.captureStream(),
    });
    const repainting = setInterval(() => painted(canvas, 16), 20);
    await video.play();
    clearInterval(repainting);
    const dst = new ImageData(16, 16);
    await (await inverter(gpu, "texture_external", "")).run({ src: video, dst });
    // A video's colours are not exact.
    return [dst.data.slice(0, 4), dst.data.slice(-4)].map((pixel) =>
      [...pixel].map((part) => (part > 127 ? 255 : 0)),
    );
  });
  assert.deepEqual(corners, [cyan, yellow]);
});

test("a picture is taken as it is at the call, and a canvas can take the result", async () => {
  const results = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const kernel = await inverter(gpu);
    const [src, dst, both, screen] = [
      painted(),
      new OffscreenCanvas(2, 2),
      painted(),
      new OffscreenCanvas(2, 2),
    ];
    const running = kernel.run({ src, dst });
    src.getContext("2d").clearRect(0, 0, 2, 2);
    await running;
    await kernel.run({ src: both, dst: both });

    const { device } = gpu;
    const context = screen.getContext("webgpu");
    context.configure({ device, format: "rgba8unorm", usage: GPUTextureUsage.COPY_DST });
    const frame = await gpu.texture([2, 2], "rgba8unorm");
    await Promise.all([kernel.run({ src: painted(), dst: frame }), gpu.submit()]);
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToTexture(frame, { texture: context.getCurrentTexture() }, frame.size);
    device.queue.submit([encoder.finish()]);
    return [screen, dst, both].map(pixelsOf);
  });
  assert.deepEqual(results, [inverted, inverted, inverted]);
});

test("every format that the browser offers keeps its texels", async () => {
  const outcome = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const channels = ["r", "rg", "rgba"];
    const numbers = [
      "8unorm",
      "8snorm",
      "8uint",
      "8sint",
      "16unorm",
      "16uint",
      "16sint",
      "16float",
      "32uint",
      "32sint",
      "32float",
    ];
    const others = [
      "bgra8unorm",
      "rgba8unorm-srgb",
      "rgb10a2unorm",
      "depth16unorm",
      "bc1-rgba-unorm",
      "astc-4x4-unorm",
    ];
    const outcome = {};
    for (const format of [...channels.flatMap((c) => numbers.map((n) => c + n)), ...others]) {
      const texture = await gpu.texture([20, 12], format, { layers: 2 }).catch((error) => error);
      if (/lacks that format/.test(texture.message)) continue;
      const texels = (await texture.read()).map((_, i) => (i * 7) % 101);
      await texture.write(texels);
      outcome[format] = (await texture.read()).join() === texels.join() && texels.constructor.name;
    }
    return outcome;
  });
  assert.ok(
    Object.keys(outcome).length >= 34 && Object.values(outcome).every(Boolean),
    JSON.stringify(outcome),
  );
  assert.deepEqual(
    [outcome.rg8snorm, outcome.r16uint, outcome.rgba32float],
    ["Int8Array", "Uint16Array", "Float32Array"],
  );
});

test("a sequence fills mip levels, which a sampler then reads", async () => {
  const outcome = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const halve = await gpu.compile(`
      @group(0) @binding(0) var src: texture_2d<f32>;
      @group(0) @binding(1) var blend: sampler;
      @group(0) @binding(2) var dst: texture_storage_2d<rgba8unorm, write>;
      @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
        let at = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(dst));
        textureStore(dst, id.xy, textureSampleLevel(src, blend, at, 0));
      }`);
    const texture = await gpu.texture([4, 4], "rgba8unorm", { levels: 3, layers: 2 });
    const layer = texture.layer(1);
    await layer.write(new Uint8Array(64).map((_, i) => 8 * (i >> 2)));
    const sequence = new quire.Sequence();
    const blend = gpu.sampler({ filter: "linear" });
    for (const level of [0, 1])
      sequence.add(halve, { src: layer.level(level), blend, dst: layer.level(level + 1) });
    await sequence.run();
    const { size, layers, levels, format } = texture.level(1, 2);
    return [
      [...(await texture.level(2).read())],
      { size, layers, levels, format },
      texture.texture.mipLevelCount,
    ];
  });
  assert.deepEqual(outcome, [
    [0, 0, 0, 0, 60, 60, 60, 60],
    { size: [2, 2], layers: 2, levels: 2, format: "rgba8unorm" },
    3,
  ]);
});

test("a kernel reads the depth and the samples that the application drew", async () => {
  const values = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const { device } = gpu;
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING;
    const [colour, depth] = ["rgba8unorm", "depth24plus"].map((format) =>
      device.createTexture({ size: [2, 2], format, usage, sampleCount: 4 }),
    );
    const encoder = device.createCommandEncoder();
    encoder
      .beginRenderPass({
        colorAttachments: [
          {
            view: colour.createView(),
            clearValue: [0, 1, 0, 1],
            loadOp: "clear",
            storeOp: "store",
          },
        ],
        depthStencilAttachment: {
          view: depth.createView(),
          depthClearValue: 0.25,
          depthLoadOp: "clear",
          depthStoreOp: "store",
        },
      })
      .end();
    device.queue.submit([encoder.finish()]);
    const kernel = await gpu.compile(`
      @group(0) @binding(0) var colour: texture_multisampled_2d<f32>;
      @group(0) @binding(1) var depth: texture_depth_multisampled_2d;
      @group(0) @binding(2) var<storage, read_write> seen: vec4f;
      @compute @workgroup_size(1) fn main() {
        seen = vec4f(textureLoad(colour, vec2(1), 3).g, textureLoad(depth, vec2(1), 2),
                     f32(textureNumSamples(depth)), textureLoad(colour, vec2(1), 4).g);
      }`);
    const seen = new Float32Array(4);
    await kernel.run({ colour, depth: gpu.wrap(depth), seen }, { over: 1 });
    return [...seen].map((value) => Math.round(1000 * value) / 1000);
  });
  assert.deepEqual(values, [1, 0.25, 4, 0]);
});

test("a uniform that looks like an image is a uniform", async () => {
  const values = await page.evaluate(async () => {
    const kernel = await (
      await quire.Device.open()
    ).compile(`
      struct P { data: vec2u, width: u32 }
      @group(0) @binding(0) var<uniform> p: P;
      @group(0) @binding(1) var<storage, read_write> b: array<u32>;
      @compute @workgroup_size(1) fn main() { b[0] = p.data.y + p.width; }`);
    const b = new Uint32Array(1);
    await kernel.run({ p: { data: Uint32Array.of(1, 2), width: 5 }, b });
    return [...b];
  });
  assert.deepEqual(values, [7]);
});

test("an image that will not do is refused by name, and the device goes on", async () => {
  const [messages, pixels] = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const kernel = await inverter(gpu);
    const [src, dst] = [painted(), new ImageData(2, 2)];
    const closed = await createImageBitmap(src);
    closed.close();
    const sampled = gpu.device.createTexture({ size: [2, 2], format: "rgba8unorm", usage: 4 });
    const texture = await gpu.texture([2, 2], "r32uint");
    const messages = [];
    for (const call of [
      () => kernel.run({ src: closed, dst }),
      () => kernel.run({ src: document.createElement("video"), dst }),
      () => kernel.run({ src: new OffscreenCanvas(1, 1), dst: closed }),
      async () => kernel.run({ src, dst: await createImageBitmap(src) }),
      () => kernel.run({ src: painted(undefined, 2).getContext("2d"), dst }),
      () => kernel.run({ src: new Uint8Array(16), dst }),
      () => kernel.run({ src: texture, dst }),
      () => kernel.run({ src, dst: sampled }),
      () => kernel.run({ src: sampled.createView(), dst }),
      () => kernel.run({ src, dst: { data: new Float32Array(16), width: 2, height: 2 } }),
      () => kernel.run({ src: { data: new Uint8Array(32), width: 2, height: 2, depth: 2 }, dst }),
      async () =>
        kernel.run({
          src: await createImageBitmap(
            new ImageData(gpu.device.limits.maxTextureDimension2D + 1, 1),
          ),
          dst,
        }),
      () => new quire.Sequence().add(kernel, { src, dst }),
      () => texture.write(src),
      () => texture.write(new ImageData(4, 1)),
      () => gpu.texture([2, 2], "rgb8"),
      () => gpu.sampler({ filter: "cubic" }),
    ]) {
      messages.push(await (async () => call())().catch((error) => error.message));
    }
    await kernel.run({ src, dst });
    return [messages, [...dst.data]];
  });
  const wanted = [
    /'src'.*ImageBitmap.*closed/,
    /'src'.*not yet loaded/,
    /'src' cannot read|'dst'.*closed/,
    /'dst' is writable/,
    /'src'.*not OffscreenCanvasRenderingContext2D/,
    /'src'.*without a size/,
    /'src'.*r32uint/,
    /'dst'.*STORAGE/,
    /'src'.*not GPUTextureView/,
    /'dst'.*f32/,
    /'src'.*2 x 2 x 2/,
    /limit/,
    /upload 'src' first/,
    /rgba8unorm cannot be copied/,
    /4 x 1/,
    /'rgb8'/,
    /'cubic'/,
  ];
  wanted.forEach((pattern, i) => assert.match(String(messages[i]), pattern));
  assert.deepEqual(pixels, inverted);
});

test("an image element with a density is scaled, and not cropped", async () => {
  const pixels = await page.evaluate(async () => {
    const image = new Image();
    image.srcset = `${painted(document.createElement("canvas"), 32).toDataURL()} 2x`;
    await image.decode();
    const dst = new ImageData(16, 16);
    await (await inverter(await quire.Device.open())).run({ src: image, dst });
    return [[...dst.data.slice(0, 4)], [...dst.data.slice(-4)]];
  });
  assert.deepEqual(pixels, [cyan, yellow]);
});

test("an ImageData is not raw bytes, and a canvas is not read before it is painted", async () => {
  const messages = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const messageOf = (promise) => promise.catch((error) => error.message);
    const messages = [];
    for (const format of ["bgra8unorm", "r32float", "rgba8snorm"]) {
      const texture = await gpu.texture([2, 2], format);
      messages.push(await messageOf(texture.write(new ImageData(2, 2))));
    }
    const floats = await inverter(gpu, "texture_storage_2d<r32float, read>", "");
    messages.push(await messageOf(floats.run({ src: new ImageData(2, 2), dst: painted() })));
    const [kernel, between] = [await inverter(gpu), painted()];
    const first = kernel.run({ src: painted(), dst: between });
    const second = () => messageOf(kernel.run({ src: between, dst: painted() }));
    return [...messages, await second(), await first.then(second)];
  });
  for (const message of messages.slice(0, 4)) assert.match(message, /image of 2 x 2 of rgba8unorm/);
  assert.match(messages[4], /'src'.*await that first/);
  assert.equal(messages[5], undefined);
});
