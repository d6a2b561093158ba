/* global quire, aToB */
// How calls start, stop and fail.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { launch } from "./browser.js";

const browser = await launch();
const page = await browser.open();
after(browser.close);

test("the one backend is webgpu", async () => {
  const results = await page.evaluate(async () => {
    const results = [];
    for (const backend of [undefined, "webgpu", "vulkan", 7]) {
      results.push(
        await quire.Device.open({ backend }).then(
          (gpu) => gpu.adapter.backend,
          (error) => error.message,
        ),
      );
    }
    return results;
  });
  assert.deepEqual(results, [
    "webgpu",
    "webgpu",
    "there is no backend 'vulkan' here, only 'webgpu'",
    "there is no backend '7' here, only 'webgpu'",
  ]);
});

test("a buffer that is resizable or shared works as any other", async () => {
  const results = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const kernel = await gpu.compile(aToB("b[i] = a[i] + 1u;"));
    const shared = new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }).buffer;
    const results = [];
    for (const buffer of [new ArrayBuffer(12, { maxByteLength: 64 }), shared]) {
      const values = new Uint32Array(buffer, 0, 3).fill(4);
      await kernel.run({ a: values, b: values });
      await (await gpu.upload(values)).read(1, values.subarray(0, 1));
      results.push([...values]);
    }
    return results;
  });
  assert.deepEqual(results, [
    [5, 5, 5],
    [5, 5, 5],
  ]);
});

test("a buffer that is transferred or shrunk fails that call alone", async () => {
  const { messages, survivor } = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const kernel = await gpu.compile(aToB("b[i] = a[i] + 1u;"));
    const array = await gpu.upload(Uint32Array.of(1, 2, 3));
    const calls = [
      (values) => kernel.run({ a: array, b: values }),
      (values) => kernel.run({ a: array, b: quire.out(values) }),
      (values) => array.read(0, values),
    ];
    const messages = [];
    for (const spoil of [(buffer) => buffer.transfer(), (buffer) => buffer.resize(4)]) {
      for (const call of calls) {
        const values = new Uint32Array(new ArrayBuffer(12, { maxByteLength: 64 }), 0, 3);
        const during = call(values);
        spoil(values.buffer);
        for (const outcome of await Promise.allSettled([during, call(values)]))
          messages.push(`${outcome.reason?.kind}: ${outcome.reason?.message}`);
      }
    }
    const gone = new Uint32Array(1);
    const view = new DataView(gone.buffer);
    gone.buffer.transfer();
    for (const { reason } of await Promise.allSettled([array.fill(gone), array.write(0, view)]))
      messages.push(`${reason?.kind}: ${reason?.message}`);
    return { messages, survivor: [...(await array.read())] };
  });
  for (const message of messages) assert.match(message, /^job: .*transferred/);
  assert.deepEqual(survivor, [1, 2, 3]);
});

test("a time-out of Infinity or of 30 days does not fire", async () => {
  const results = await page.evaluate(async () => {
    const results = [];
    for (const timeout of [Infinity, 30 * 86_400]) {
      const gpu = await quire.Device.open({ timeout });
      const b = new Uint32Array(1);
      await (await gpu.compile(aToB("b[i] += 1u;"))).run({ b }, { passes: 300 });
      results.push(b[0]);
    }
    return results;
  });
  assert.deepEqual(results, [300, 300]);
});

test("progress stops a job by throwing, and the call fails with what it threw", async () => {
  const { reason, told, passes } = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const kernel = await gpu.compile(aToB("b[i] += 1u;"));
    const b = await gpu.array(Uint32Array, 1);
    const told = [];
    const progress = (fraction) => {
      told.push(fraction);
      throw new RangeError("enough");
    };
    const reason = await kernel.run({ b }, { passes: 1e6, progress }).catch(String);
    for (const progress of [null, false]) await kernel.run({ b }, { progress });
    await gpu.submit();
    return { reason, told, passes: (await b.read())[0] };
  });
  assert.equal(reason, "RangeError: enough");
  assert.equal(told.length, 1);
  assert.ok(told[0] * 1e6 <= passes + 0.5 && passes < 100, `${told} after ${passes} passes`);
});

test("a uniform is read alike by a run and a sequence", async () => {
  const { results, refusals } = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const kernel = await gpu.compile(
      aToB("b[i] += p[i % 4];", "@group(1) @binding(0) var<uniform> p: vec4u;"),
    );
    const results = [];
    const b = await gpu.array(Uint32Array, 4);
    for (const p of [Uint32Array.of(1, 2, 3, 4), [[true, 2n], Float32Array.of(3, 4)]]) {
      await b.fill(0);
      await kernel.run({ b, p });
      const sequence = new quire.Sequence();
      sequence.add(kernel, { b, p });
      p.fill(0);
      await sequence.run();
      results.push([...(await b.read())]);
    }
    const endless = [];
    endless.push(endless);
    const refusals = [
      { b, p: endless },
      { b: new Uint32Array(4), p: [1, 2, 3, 4] },
    ].map((bindings) => {
      try {
        return new quire.Sequence().add(kernel, bindings);
      } catch (error) {
        return error.message;
      }
    });
    return { results, refusals };
  });
  for (const result of results) assert.deepEqual(result, [2, 4, 6, 8]);
  assert.match(refusals[0], /nested/);
  assert.match(refusals[1], /upload 'b' first/);
});

test("out of a device array, bindings in a list and a wrong gpu are refused", async () => {
  const messages = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const kernel = await gpu.compile(aToB("b[i] += 1u;"));
    const b = await gpu.upload(Uint32Array.of(7));
    const calls = [
      kernel.run({ b: quire.out(b) }),
      kernel.run([b]),
      quire.Device.open({ gpu: {} }),
    ];
    return (await Promise.allSettled(calls)).map(({ reason }) => reason.message);
  });
  assert.equal(messages[0], "out is for typed arrays and images; bind 'b' as it is");
  assert.equal(messages[1], "bindings go in an object, by name");
  assert.match(messages[2], /In Node, pass/);
});

test("a warning goes to the console once, and errors have kinds", async () => {
  const warnings = [];
  page.on("console", (line) => line.type().startsWith("warn") && warnings.push(line.text()));
  const kinds = await page.evaluate(async () => {
    const gpu = await quire.Device.open({ memoryLimit: 1 << 16 });
    const kernel = await gpu.compile(aToB("b[i] += 1u;"));
    for (const length of [64_000, 128_000])
      await kernel.run({ b: new Uint32Array(length) }, { checked: true });
    const failures = [gpu.compile("fn"), kernel.run({}), gpu.array(Uint32Array, 1 << 20)];
    return (await Promise.allSettled(failures)).map(({ reason }) => reason.kind);
  });
  assert.deepEqual(kinds, ["source", "job", "memory"]);
  assert.equal(warnings.filter((text) => /^quire: .*streams/.test(text)).length, 1);
});

test("strict makes a warning an error, and a barrier must be uniform either way", async () => {
  const outcomes = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const attempts = [
      gpu.compile(aToB("b[i] /= 0u;")).then((kernel) => kernel.check()),
      gpu.compile(aToB("b[i] /= 0u;"), { strict: true }),
      gpu.compile(aToB("if i == 0 { workgroupBarrier(); }")),
      gpu.compile(aToB("b[i] = u32(f64(i));")),
    ];
    return (await Promise.allSettled(attempts)).map(({ reason }) => reason?.kind ?? "runs");
  });
  assert.deepEqual(outcomes, ["runs", "source", "source", "source"]);
});

test("an option that does not exist gets one warning", async () => {
  const warnings = await page.evaluate(async () => {
    const [warn, warnings] = [console.warn, []];
    console.warn = (text) => warnings.push(text);
    const gpu = await quire.Device.open({ page_bytes: 16, timeout: 60 });
    const kernel = await gpu.compile(aToB("b[i] = a[i];"), { entryPoint: "main" });
    const a = await gpu.array(Uint32Array, 1, { component: 1 });
    for (let i = 0; i < 2; i++) await kernel.run({ a, b: a }, { workgroups: 1, passes: 2 });
    gpu.mirror(Uint32Array, 1, { block: 2 });
    await quire.inclusiveScan(Uint32Array.of(1), { device: gpu, into: a });
    console.warn = warn;
    return warnings;
  });
  assert.deepEqual(
    warnings.map((text) => text.match(/'(.*)'/)[1]),
    ["page_bytes", "entryPoint", "component", "workgroups", "block", "into"],
  );
  assert.equal(
    warnings[1],
    "quire: compile has no option 'entryPoint', only entry, overrides, file, strict",
  );
});

test("a binding of the wrong sort is named, with what would do", async () => {
  const messages = await page.evaluate(async () => {
    const gpu = await quire.Device.open();
    const kernel = await gpu.compile(aToB("b[i] = a[i];"));
    const b = new Uint32Array(1);
    const wrong = [[1], b.buffer, undefined, gpu.mirror(Uint32Array, 1), gpu.upload(b)];
    return Promise.all(wrong.map((a) => kernel.run({ a, b }).catch((error) => error.message)));
  });
  const takes = "'a' is array<u32>, which takes a device array or a typed array, not";
  assert.deepEqual(messages, [
    `${takes} Array`,
    `${takes} ArrayBuffer`,
    `${takes} Undefined`,
    `${takes} Mirror; bind the mirror's array`,
    "'a' was given a Promise; await it first",
  ]);
});
