// Elements as plain values, and what a frame does with a mirror.
/* global quire, aToB, declaring, messageOf */
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { launch } from "./browser.js";

const browser = await launch();
const page = await browser.open();
after(browser.close);

await page.evaluate(() => {
  globalThis.declaring = async (declarations, type) =>
    (await quire.reflect(`${declarations} @group(0) @binding(0) var<storage> r: ${type};`))
      .resources[0];
  globalThis.messageOf = (call) => (async () => call())().catch((error) => error.message);
});

test("a kernel sees the records that it was given, and gives records back", async () => {
  const body = (k) => ({
    kind: k,
    at: [1, 2, k],
    turn: [
      [1, 2, 3],
      [4, 5, 6],
    ],
    parts: [
      { mass: 0.5, charge: -k },
      { mass: 2, charge: 3 },
    ],
  });
  const outcome = await page.evaluate(
    async (bodies) => {
      const gpu = await quire.Device.open({ pageBytes: 256 });
      const kernel = await gpu.compile(`
        struct Part { mass: f32, charge: i32 }
        struct Body { kind: u32, at: vec3f, turn: mat2x3f, parts: array<Part, 2> }
        @group(0) @binding(0) var<storage, read_write> bodies: array<Body>;
        @group(0) @binding(1) var<storage, read_write> sums: array<vec3f>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
          let body = bodies[id.x];
          sums[id.x] = body.at + body.turn[1] * body.parts[1].mass + f32(body.parts[0].charge);
          bodies[id.x].kind += 10;
        }`);
      const array = await gpu.array(kernel.resource("bodies"), 3);
      await array.fill(bodies[0]);
      await array.write(1, [bodies[1]]);
      await array.append([bodies[0], { ...bodies[4], turn: Float32Array.of(1, 2, 3, 4, 5, 6) }]);
      await array.scatter([3, 2], [bodies[3], bodies[2]]);
      const sums = await gpu.array(kernel.resource("sums"), 5);
      await kernel.run({ bodies: array, sums });
      return [
        await array.read(),
        await sums.slice(3, 2).read(),
        await sums.view(Float32Array).read(0, new Float32Array(4)),
      ].map((values) => [...values]);
    },
    [0, 1, 2, 3, 4].map((k) => ({
      ...body(k),
      parts: [{ mass: 0.5, charge: -k - 1 }, body(k).parts[1]],
    })),
  );
  assert.deepEqual(
    outcome[0].map(({ kind }) => kind),
    [10, 11, 12, 13, 14],
  );
  assert.deepEqual(outcome[0][4], { ...body(4), kind: 14, parts: body(5).parts });
  assert.deepEqual(outcome.slice(1), [
    [
      [5, 8, 11],
      [4, 7, 11],
    ],
    [8, 11, 11, 0],
  ]);
});

test("each scalar keeps its value, and padding may be left out", async () => {
  const outcome = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const mirror = gpu.mirror(
      await declaring(
        "enable f16; struct S { h: vec4h, f: f32, _pad: u32, i: i32, u: u32 }",
        "array<S>",
      ),
      2,
    );
    mirror.set(0, { h: [0, 0, 0, 0], f: 1, _pad: 9, i: 1, u: 1 });
    mirror.set(0, {
      h: [-1.5, 2 ** -24, 65504, Infinity],
      f: -Infinity,
      i: -(2 ** 31),
      u: 2 ** 32 - 1,
    });
    mirror.set(1, { h: [0, 0, 0, 0], f: 0.25, i: 2n, u: true });
    return mirror.read();
  });
  assert.deepEqual(outcome, [
    { h: [-1.5, 2 ** -24, 65504, Infinity], f: -Infinity, _pad: 0, i: -(2 ** 31), u: 2 ** 32 - 1 },
    { h: [0, 0, 0, 0], f: 0.25, _pad: 0, i: 2, u: 1 },
  ]);
});

test("a record that does not fit is refused by name, and changes nothing", async () => {
  const [messages, kept] = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const mirror = gpu.mirror(
      await declaring("struct Dot { at: vec2f, kind: u32 }", "array<Dot>"),
      1,
    );
    mirror.set(0, { at: [1, 2], kind: 3 });
    const at = [8, 9];
    const calls = [
      () => mirror.set(0, { at }),
      () => mirror.set(0, { at, kind: 1, knid: 2 }),
      () => mirror.set(0, { at: [1, 2, 3], kind: 1 }),
      () => mirror.set(0, { at, kind: -1 }),
      () => mirror.set(0, { at: [1e39, 0], kind: 1 }),
      () => mirror.set(0, { at, kind: "1" }),
      () => mirror.set(1, { at, kind: 1 }),
      () => mirror.set(0.5, { at, kind: 1 }),
      () => mirror.append([{ at, kind: 1 }, {}]),
      () => mirror.write(0, new Float32Array(4)),
      async () => gpu.array(await declaring("struct Q { n: u32, all: array<u32> }", "Q")),
    ];
    const messages = [];
    for (const call of calls) messages.push(await messageOf(call));
    return [messages, mirror.read()];
  });
  const wanted = [
    /no value was given for 'r.kind'/,
    /no member 'r.knid'/,
    /'r.at' is vec2<f32>, which takes 2/,
    /-1 in 'r.kind' does not fit/,
    /'r.at' does not fit in f32/,
    /'r.kind' must be/,
    /index 1 is out of range/,
    /whole number/,
    /no value was given/,
    /a list of Dot, not Float32Array/,
    /ends in an array/,
  ];
  wanted.forEach((pattern, i) => assert.match(messages[i], pattern));
  assert.deepEqual(kept, [{ at: [1, 2], kind: 3 }]);
});

test("a mirror sends what it held at each flush, however it is edited meanwhile", async () => {
  const mismatches = await page.evaluate(async () => {
    const gpu = await quire.Device.open({ pageBytes: 1 << 16 });
    let seed = 1;
    const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
    const checks = [];
    for (const [components, blockElements] of [
      [1, 1],
      [1, 8],
      [3, 1],
    ]) {
      const mirror = gpu.mirror(Uint32Array, 20_000, { components, blockElements });
      const model = Array(20_000 * components).fill(0);
      for (let frame = 0; frame < 12; frame++) {
        for (let edit = 0; edit < 40; edit++) {
          const [index, value] = [
            random(mirror.size),
            Array.from({ length: components }, () => random(99)),
          ];
          mirror.set(index, components === 1 ? value[0] : value);
          model.splice(index * components, components, ...value);
          // The wasm heap grows between two edits.
          if (frame === 5 && edit === 9)
            gpu.mirror(Uint8Array, (components + blockElements) << 23).dispose();
        }
        const [first, range] = [
          random(1000),
          Uint32Array.from({ length: 5 * components }, () => random(99)),
        ];
        mirror.write(first, range);
        model.splice(first * components, range.length, ...range);
        if (frame % 4 === 3) {
          mirror.resize(15_000 + random(10_000));
          model.push(...Array(10_000 * components).fill(0));
          model.length = mirror.size * components;
        }
        const wanted = model.join();
        mirror.flush();
        checks.push(mirror.array.read().then((values) => values.join() !== wanted));
        checks.push(mirror.read().join() !== wanted);
      }
    }
    return (await Promise.all(checks)).filter(Boolean).length;
  });
  assert.equal(mismatches, 0);
});

test("an edit out of range, or after disposal, is refused", async () => {
  const messages = await page.evaluate(async () => {
    const mirror = (await quire.Device.open()).mirror(Float32Array, 4);
    mirror.set(0, 1);
    const messages = [];
    for (const index of [4, -1, 1.5, NaN])
      messages.push(await messageOf(() => mirror.set(index, 1)));
    mirror.dispose();
    return [...messages, await messageOf(() => mirror.set(0, 1))];
  });
  [/out of range/, /whole number/, /whole number/, /whole number/, /disposed/].forEach(
    (pattern, i) => assert.match(messages[i], pattern),
  );
});

test("a mirror that was never flushed, or that a kernel writes, gets a warning", async () => {
  const warnings = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const kernel = await gpu.compile(aToB("b[i] = a[i];"));
    const mirror = gpu.mirror(Uint32Array, 4);
    const [warnings, warn] = [[], console.warn];
    console.warn = (text) => warnings.push(text);
    await kernel.run({ a: mirror.array, b: new Uint32Array(4) });
    await mirror.flush();
    await kernel.run({ a: new Uint32Array(4), b: mirror.array });
    console.warn = warn;
    return warnings;
  });
  assert.equal(warnings.length, 2);
  assert.match(warnings[0], /'a'.*flush/);
  assert.match(warnings[1], /'b'.*mirror/);
});

test("a prepared kernel takes a step's place, and other runs do not wait for it", async () => {
  const outcome = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const gain = "@group(1) @binding(0) var<uniform> gain: u32;";
    const [a, b] = [await gpu.upload(Uint32Array.of(1, 2)), await gpu.array(Uint32Array, 2)];
    const sequence = new quire.Sequence();
    const step = sequence.add(await gpu.compile(aToB("b[i] += a[i] * gain;", gain)), {
      a,
      b,
      gain: 3,
    });
    await sequence.run();

    const { device } = gpu;
    const build = device.createComputePipelineAsync.bind(device);
    const gate = Promise.withResolvers();
    device.createComputePipelineAsync = (descriptor) => gate.promise.then(() => build(descriptor));
    const preparing = gpu.compile(aToB("b[i] *= gain + a[i];", gain)).then(async (next) => {
      await next.prepare({ a, b, gain: 3 });
      return next;
    });
    await new Promise((resolve) => setTimeout(resolve, 50));
    await sequence.run();
    const meanwhile = [...(await b.read())];
    gate.resolve();
    sequence.replace(step, await preparing);
    const built = gpu.stats.pipelinesCompiled;
    await sequence.run();
    return [meanwhile, [...(await b.read())], gpu.stats.pipelinesCompiled - built];
  });
  assert.deepEqual(outcome, [[6, 12], [24, 60], 0]);
});

test("an edit just after the flush of a whole large mirror waits for the next", async () => {
  const seen = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const last = (1 << 22) - 1;
    const mirror = gpu.mirror(Uint32Array, last + 1);
    mirror.write(0, new Uint32Array(last + 1).fill(1));
    const flushed = () => (mirror.flush(), mirror.array.read(last));
    const first = flushed();
    mirror.set(last, 2);
    return (await Promise.all([first, flushed()])).map(([value]) => value);
  });
  assert.deepEqual(seen, [1, 2]);
});
