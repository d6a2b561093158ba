// The JavaScript half of the web backend. C++ cannot catch a JavaScript exception, so whatever may
// throw is here: it rejects a promise, or it fails the device.

Module.quireGlue = {
  /** What to use in place of navigator.gpu, for the next device. */
  gpu: undefined,
  /** The ArrayBuffers that calls in progress may use, by the number of their space. */
  spaces: new Map(),

  watch(promise, ticket) {
    Promise.resolve(promise).then(
      (value) => Module.quireSettle(ticket, value, ""),
      (error) => Module.quireSettle(ticket, undefined, error?.message || String(error)),
    );
  },

  sleep: (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds)),

  async open() {
    const gpu = this.gpu ?? globalThis.navigator?.gpu;
    if (!gpu) {
      throw new Error(
        "WebGPU is not available here: it needs a browser that has it, and a page on HTTPS or localhost",
      );
    }
    const adapter = await gpu.requestAdapter({ powerPreference: "high-performance" });
    if (!adapter) throw new Error("WebGPU is here, but it offers no adapter");
    const requiredLimits = {};
    for (const name in adapter.limits) {
      if (typeof adapter.limits[name] === "number") requiredLimits[name] = adapter.limits[name];
    }
    const wanted = ["shader-f16", "subgroups", "timestamp-query"];
    const requiredFeatures = wanted.filter((name) => adapter.features.has(name));
    return new QuireDevice(
      adapter,
      await adapter.requestDevice({ requiredLimits, requiredFeatures }),
    );
  },
};

class QuireDevice {
  constructor(adapter, device) {
    this.adapter = adapter;
    this.device = device;
    this.failure = new Promise((resolve) => (this.fail = resolve));
    device.lost.then((info) => this.fail(info.message || info.reason));
    /** Settles once every call so far is known to have been valid. */
    this.verdict = Promise.resolve();
    if (device.features.has("timestamp-query")) {
      this.clock = device.createQuerySet({ type: "timestamp", count: 2 });
    }
  }

  /** An error here ends the device before any later result can be taken for good. */
  guard(action) {
    this.device.pushErrorScope("validation");
    this.device.pushErrorScope("out-of-memory");
    let result;
    let thrown;
    try {
      result = action();
    } catch (error) {
      thrown = error;
    }
    const scopes = [this.device.popErrorScope(), this.device.popErrorScope()];
    this.verdict = Promise.all([this.verdict, thrown, ...scopes]).then((errors) => {
      const error = errors.find(Boolean);
      if (error) throw error;
    });
    this.verdict.catch((error) => this.fail(error.message));
    return result;
  }

  async allocate(size, usage) {
    // STORAGE | UNIFORM | COPY_SRC | COPY_DST, then with INDIRECT | QUERY_RESOLVE, then for upload
    // and download. The names of these flags are not globals in Node.
    const flags = [0xcc, 0x3cc, 0x0c, 0x09][usage];
    this.device.pushErrorScope("out-of-memory");
    const buffer = this.device.createBuffer({ size, usage: flags });
    return (await this.device.popErrorScope()) ? null : buffer;
  }

  /** Gives a string if the shader is refused. */
  async compile(code, slots) {
    const { device } = this;
    const entries = Array.from(slots, (kind, binding) => ({
      binding,
      visibility: 4,
      buffer: {
        type: ["uniform", "uniform", "read-only-storage", "storage"][kind],
        hasDynamicOffset: kind === 0,
      },
    }));
    device.pushErrorScope("validation");
    const module = device.createShaderModule({ code });
    const error = await device.popErrorScope();
    if (error) return error.message;
    const group = this.guard(() => device.createBindGroupLayout({ entries }));
    const layout = this.guard(() => device.createPipelineLayout({ bindGroupLayouts: [group] }));
    return device.createComputePipelineAsync({ layout, compute: { module } }).then(
      (pipeline) => ({ pipeline, group }),
      (refusal) => refusal.message,
    );
  }

  bind({ pipeline, group: layout }, slices) {
    const entries = slices.map(([buffer, offset, size], binding) => ({
      binding,
      resource: { buffer, offset, size },
    }));
    return { pipeline, group: this.guard(() => this.device.createBindGroup({ layout, entries })) };
  }

  submit(commands) {
    this.guard(() => {
      const encoder = this.device.createCommandEncoder();
      let pass;
      for (const command of commands) {
        const name = command.shift();
        if (name === "dispatch") {
          const [{ pipeline, group }, offsets, method] = command;
          pass ??= encoder.beginComputePass();
          pass.setPipeline(pipeline);
          pass.setBindGroup(0, group, offsets);
          pass[method](...command.slice(3));
          continue;
        }
        pass = pass?.end();
        if (name === "timestamp") this.timestamp(encoder, command[0]);
        else encoder[name](...command);
      }
      pass?.end();
      this.device.queue.submit([encoder.finish()]);
    });
    return Promise.all([this.verdict, this.device.queue.onSubmittedWorkDone()]);
  }

  timestamp(encoder, result) {
    const timestampWrites = { querySet: this.clock, endOfPassWriteIndex: result ? 1 : 0 };
    encoder.beginComputePass({ timestampWrites }).end();
    if (result) encoder.resolveQuerySet(this.clock, 0, 2, result, 0);
  }

  // Browsers copy all of a mapping at each unmap, so an upload buffer is written through the queue
  // and never mapped. The queue's order then makes it free at once.
  map(buffer, size) {
    return Promise.all([this.verdict, buffer.usage & 1 && buffer.mapAsync(1, 0, size)]);
  }

  unmap(buffer) {
    buffer.quireBytes = undefined;
    if (buffer.usage & 1) buffer.unmap();
  }

  /** Gives nothing if the buffer has been transferred, or has shrunk. */
  bytes(space, address, size) {
    const buffer = space === 0 ? Module.HEAPU8.buffer : Module.quireGlue.spaces.get(space);
    if (address + size <= buffer.byteLength) return new Uint8Array(buffer, address, size);
  }

  fill(buffer, offset, space, address, size) {
    let bytes = this.bytes(space, address, size);
    if (!bytes) return false;
    // WebGPU takes no resizable buffer, and some implementations crash on a shared one.
    if (bytes.buffer.resizable !== false) bytes = bytes.slice();
    this.guard(() => {
      const whole = size - (size % 4);
      this.device.queue.writeBuffer(buffer, offset, bytes, 0, whole);
      if (whole === size) return;
      const last = new Uint8Array(4);
      last.set(bytes.subarray(whole));
      this.device.queue.writeBuffer(buffer, offset + whole, last);
    });
    return true;
  }

  /** Gives the reason if the device fails, since nothing later would report that in time. */
  drain(buffer, mapped, offset, space, address, size) {
    const into = this.bytes(space, address, size);
    if (!into) return false;
    try {
      if (buffer) buffer.quireBytes ??= new Uint8Array(buffer.getMappedRange(0, mapped));
      if (buffer) into.set(buffer.quireBytes.subarray(offset, offset + size));
      else into.fill(0);
      return true;
    } catch (error) {
      return error.message;
    }
  }
}
