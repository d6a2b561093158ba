// A user's own kernel in the playground: its controls, its files, and the views of its memory.
import assert from "node:assert/strict";

import { kernel, test } from "./playground-user.js";

function npy(descr, shape, data, order = "False") {
  const text = `{'descr': ${descr}, 'fortran_order': ${order}, 'shape': ${shape}, }`;
  const header = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${text.padEnd(117)}\n`, "latin1");
  return Buffer.concat([header, new Uint8Array(data.buffer)]);
}

const copy = (type) =>
  kernel(
    [`<storage, read> a: array<${type}>`, `<storage, read_write> b: array<${type}>`],
    "b[i] = a[i];",
  );

test("controls follow the entry point, its overrides and its uniforms", async (user, page) => {
  await user.write(`
    struct Params { shift: vec3i, turn: mat2x2f }
    struct Tally { count: atomic<u32>, items: array<vec3f> }
    @group(0) @binding(0) var<uniform> params: Params;
    @group(0) @binding(1) var<storage, read_write> tally: Tally;
    @group(0) @binding(2) var<storage, read_write> valueOf: array<i32, 3>;
    override scale = 2.0;
    override negate: bool;
    @compute @workgroup_size(2) fn first(@builtin(global_invocation_id) id: vec3u) {
      atomicAdd(&tally.count, 1);
      tally.items[id.x] = vec3f(params.turn[1] * select(scale, -scale, negate), f32(params.shift.z));
    }
    @compute @workgroup_size(3) fn second(@builtin(local_invocation_index) i: u32) { valueOf[i] *= 2; }`);
  await user.set({ "params.shift value": "1 2 -3", "params.turn value": "[[1, 2], [3, 0.1]]" });
  await user.set({ "tally.count value": "100", "tally.items length": "4" });
  assert.match(await user.run(), /negate/);
  await user.set({ "scale value": "10", "negate value": "true" });
  await user.runs();
  assert.deepEqual(await user.table("tally.items"), Array(4).fill("-30 -1 -3"));
  assert.deepEqual(await user.table("tally.count"), ["104"]);
  assert.deepEqual(await user.table("params.turn (input)"), ["1 2 3 0.1"]);
  await user.screenshot("controls");

  await user.set({ "Job grid": "3 x 2", "Job of": "groups", "Job passes": "2" });
  await user.runs();
  assert.deepEqual(await user.table("tally.count"), ["124"]);

  await user.set({ "Job entry point": "second", "Job grid": "", "valueOf contents": "ramp" });
  assert.deepEqual(await page.locator(".row b").allTextContents(), ["valueOf", "Job"]);
  await user.runs();
  assert.deepEqual(await user.table("valueOf"), ["0", "4", "8"]);
});

test("an array takes a ramp, random numbers or typed ones, and refuses bad ones", async (user) => {
  await user.write(copy("i32"));
  const copied = async (settings) => {
    await user.set(settings);
    return (await user.run()) || (await user.table("b")).join();
  };
  assert.equal(await copied({ "b length": "4", "a step": "-3" }), "0,-3,-6,-9");
  assert.equal(await copied({ "a contents": "zeros" }), "0,0,0,0");
  assert.equal(await copied({ "a contents": "typed", "a values": "7, 8" }), "7,8,0,0");
  assert.equal(await copied({ "a length": "3" }), "7,8,7,0");
  assert.equal(await copied({ "a values": "1.5" }), "'a': 1.5 does not fit in i32");
  assert.equal(await copied({ "a values": "1 2 3 4" }), "'a': 4 values are typed, and it holds 3");
  assert.match(await copied({ "a length": "-1" }), /^'a': expected one whole number from 1 up/);
  assert.match(await copied({ "a length": "1e12" }), /^'a': .* limit of 1024 MiB/);
  const dice = { "a contents": "random", "a length": "", "a below": "6", "b length": "100" };
  const rolls = await copied(dice);
  assert.equal([...new Set(rolls.split(","))].sort().join(""), "012345");
  assert.equal(await copied({}), rolls);
  assert.match(await copied({ "Job grid": "1 2 3 4" }), /^The grid: expected up to 3/);
});

test("NaN and infinity are shown in every view", async (user, page) => {
  await user.write(copy("f32"));
  await user.set({ "a contents": "typed", "a values": "1 -0 nan inf -inf 0.1", "b length": "6" });
  await user.runs();
  assert.deepEqual(await user.table("a (input)"), [
    "1",
    "-0",
    "NaN",
    "Infinity",
    "-Infinity",
    "0.1",
  ]);
  assert.equal(await user.text("#non-finite"), "1 NaN and 2 infinite, the first at index 2");
  assert.match(await user.text("#summary"), /min 0 · max 1 · mean 0.3667/);
  for (const view of ["Picture", "Plot"]) {
    await user.click(view);
    const keys = await page.$$eval("#keys i:not(.scale)", (swatches) =>
      swatches.map(({ style }) => [...style.backgroundColor.match(/\d+/g), 255].join()),
    );
    assert.ok(!(await user.sees("#table")));
    const pixels = await user.pixels();
    assert.deepEqual(
      keys.map((key) => pixels.includes(key)),
      [true, true, true],
      view,
    );
  }
  await user.screenshot("non-finite");
  await page.click("#non-finite");
  assert.equal(await user.text("#table td"), "NaN");
});

test("a .npy file goes in, outlasts a reload, and comes out", async (user) => {
  await user.write(copy("vec3f"));
  await user.set({ "b length": "2" });
  await user.drop(
    "a",
    "columns.npy",
    npy("'<f8'", "(2, 3)", Float64Array.of(1, 4, 2, 5, 3, 6), "True"),
  );
  await user.runs();
  await user.reload();
  await user.runs();
  assert.deepEqual(await user.table("b"), ["1 2 3", "4 5 6"]);
  const saved = await user.save("Save .npy");
  assert.equal(saved.name, "b.npy");
  assert.deepEqual(saved.bytes, npy("'<f4'", "(2, 3,)", Float32Array.of(1, 2, 3, 4, 5, 6)));

  for (const [bytes, message] of [
    [Buffer.from("neither NumPy's nor short"), /^'a': bad.npy: it is not a .npy file/],
    [saved.bytes.subarray(0, -1), /cut short, at 151 of 152 bytes/],
    [npy("'<c8'", "(3,)", new Float32Array(6)), /'<c8', is not plain numbers/],
    [npy("'<f4'", "(4,)", new Float32Array(4)), /expected elements of 3 numbers, and got 4/],
  ]) {
    await user.control("a file").setInputFiles({ name: "bad.npy", mimeType: "", buffer: bytes });
    assert.match(await user.run(), message);
  }

  await user.write(`struct Pair { n: i32, x: f32 }\n${copy("Pair")}`);
  await user.set({ "a contents": "typed", "a values": "-1 0.5 2 1.5" });
  await user.runs();
  const records = await user.save("Save .npy");
  assert.match(records.bytes.toString("latin1"), /\[\('n', '<i4'\), \('x', '<f4'\)\]/);
  await user.drop("a", "pairs.npy", records.bytes);
  await user.runs();
  assert.deepEqual(await user.table("a (input)"), ["-1 0.5", "2 1.5"]);
});

test("a picture goes into a texture, and a written one is saved", async (user, page) => {
  const png = await page.evaluate(async () => {
    const canvas = new OffscreenCanvas(2, 1);
    const texels = Uint8ClampedArray.of(255, 0, 10, 255, 0, 200, 30, 255);
    canvas.getContext("2d").putImageData(new ImageData(texels, 2), 0, 0);
    return [...new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer())];
  });
  const invert = (format) =>
    kernel(
      [" a: texture_2d<f32>", ` b: texture_storage_2d<${format}, write>`],
      "textureStore(b, id.xy, vec4(1 - textureLoad(a, id.xy, 0).rgb, 1));",
    );
  await user.write(invert("rgba8unorm"));
  await user.drop("a", "two.png", png);
  await user.runs();
  assert.deepEqual(await user.pixels(), ["0,255,245,255", "255,55,225,255"]);
  const saved = await user.save("Save .png");
  await user.drop("a", saved.name, saved.bytes);
  await user.runs();
  assert.deepEqual(await user.table("b"), ["255 0 10 255", "0 200 30 255"]);

  await user.write(invert("r32float"));
  await user.set({ "Job ping-pong": "a,b", "Job passes": "2" });
  await user.runs();
  assert.deepEqual(await user.table("b"), ["0", "1"]);
  await user.drop("a", "notes.txt", [1, 2, 3]);
  assert.match(await user.run(), /^'a': notes.txt is not a picture/);
});

test("textures of every shape are bound", async (user) => {
  const types = ["1d<u32>", "3d<f32>", "2d_array<i32>", "cube<f32>", "depth_2d"];
  await user.write(
    kernel(
      [
        ...types.map((type, i) => ` t${i}: texture_${type}`),
        "<storage, read_write> z: array<u32, 5>",
      ],
      `z = array(textureDimensions(t0), textureDimensions(t1).z, textureNumLayers(t2),
                 textureDimensions(t3).y, textureDimensions(t4).y);`,
      "1",
    ),
  );
  await user.set({
    "t0 size": "7",
    "t1 size": "2x2x3",
    "t2 size": "2x2x5",
    "t3 size": "8",
    "t4 size": "4x9",
  });
  await user.runs();
  assert.deepEqual(await user.table("z"), ["7", "3", "5", "8", "9"]);
});
