// The JavaScript half of the web backend. C++ cannot catch a JavaScript exception, so whatever may
// throw is here: it rejects a promise, or it fails the device.

const quireFeatures = [
  "shader-f16",
  "subgroups",
  "timestamp-query",
  "bgra8unorm-storage",
  "depth32float-stencil8",
  "float32-filterable",
  "texture-compression-astc",
  "texture-compression-bc",
  "texture-compression-etc2",
  "texture-formats-tier1",
  "texture-formats-tier2",
];
const quireDimensions = ["1d", "2d", "2d-array", "cube", "cube-array", "3d"];

const quireNumbers = new WeakMap();
const quireObjects = new Map();
const quireForgetter = new FinalizationRegistry((number) => quireObjects.delete(number));
let quireLastNumber = 0;

Module.quireGlue = {
  /** For the next device: a `device` to adopt, or a `gpu` in place of navigator.gpu. */
  request: {},
  /** The ArrayBuffers that calls in progress may use, by the number of their space. */
  spaces: new Map(),

  watch(promise, ticket) {
    Promise.resolve(promise).then(
      (value) => Module.quireSettle(ticket, value, ""),
      (error) => Module.quireSettle(ticket, undefined, error?.message || String(error)),
    );
  },

  sleep: (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds)),

  /** What C++ has as the handle of a buffer or a texture. It does not keep the object alive. */
  numberOf(object) {
    if (!quireNumbers.has(object)) {
      quireNumbers.set(object, ++quireLastNumber);
      quireObjects.set(quireLastNumber, new WeakRef(object));
      quireForgetter.register(object, quireLastNumber);
    }
    return quireNumbers.get(object);
  },
  objectOf: (number) => quireObjects.get(number).deref(),

  /** Leaves the GPUDevice in the request. */
  async open() {
    const { request } = this;
    this.request = {};
    if (request.device) return new QuireDevice(request.device, request.device.adapterInfo, false);
    const gpu = request.gpu ?? globalThis.navigator?.gpu;
    if (!gpu?.requestAdapter) {
      throw new Error(
        "WebGPU is not available here: it needs a browser that has it, and a page on HTTPS or localhost. In Node, pass { gpu: create([]) } from the package webgpu",
      );
    }
    const adapter = await gpu.requestAdapter({ powerPreference: "high-performance" });
    if (!adapter) throw new Error("WebGPU is here, but it offers no adapter");
    const requiredLimits = {};
    for (const name in adapter.limits) {
      if (typeof adapter.limits[name] === "number") requiredLimits[name] = adapter.limits[name];
    }
    const requiredFeatures = quireFeatures.filter((name) => adapter.features.has(name));
    request.device = await adapter.requestDevice({ requiredLimits, requiredFeatures });
    return new QuireDevice(request.device, adapter.info, true);
  },
};

/** The arguments are those of a HandleSlot. */
function quireHandleLayout([kind, dimension, channel, multisampled, filters, access, format]) {
  const viewDimension = quireDimensions[dimension];
  const sampleType = [filters ? "float" : "unfilterable-float", "sint", "uint", "depth"][channel];
  return [
    { texture: { sampleType, viewDimension, multisampled: !!multisampled } },
    { storageTexture: { access, format, viewDimension } },
    { sampler: { type: filters ? "filtering" : "non-filtering" } },
    { sampler: { type: "comparison" } },
  ][kind];
}

class QuireDevice {
  constructor(device, info, isOwned) {
    this.device = device;
    this.info = info;
    this.isOwned = isOwned;
    // Nothing else tells which compiler reads the shaders.
    this.hasNaga = /Firefox|Deno/.test(globalThis.navigator?.userAgent);
    this.failure = new Promise((resolve) => (this.fail = resolve));
    device.lost.then((loss) => this.fail(loss.message || loss.reason));
    /** Settles once every call so far is known to have been valid. */
    this.verdict = Promise.resolve();
    /** Small writes wait for the next submit, since a guard of their own would cost more than they. */
    this.writes = [];
    this.written = new Uint8Array(64 << 10);
    this.writtenBytes = 0;
    if (device.features.has("timestamp-query")) {
      this.clock = device.createQuerySet({ type: "timestamp", count: 2 });
    }
  }

  close() {
    this.clock?.destroy();
    if (this.isOwned) this.device.destroy();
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

  async unlessShortOfMemory(method, descriptor) {
    this.device.pushErrorScope("out-of-memory");
    const object = this.device[method]({ label: "quire", ...descriptor });
    return (await this.device.popErrorScope()) ? null : object;
  }

  allocate(size, usage) {
    // Every use but mapping and QUERY_RESOLVE, then with that, then for upload and download. The
    // names of these flags are not globals in Node.
    const flags = [0x1fc, 0x3fc, 0x0c, 0x09][usage];
    return this.unlessShortOfMemory("createBuffer", { size, usage: flags });
  }

  allocateTexture(size, axes, format, mipLevelCount, isStorage) {
    // COPY_SRC | COPY_DST | TEXTURE_BINDING, then with STORAGE_BINDING.
    const usage = isStorage ? 0xf : 0x7;
    const descriptor = { size, dimension: `${axes}d`, format, mipLevelCount, usage };
    return this.unlessShortOfMemory("createTexture", descriptor);
  }

  /** Gives a string if the shader is refused. */
  async compile(code, slots, handles) {
    const { device } = this;
    const types = ["uniform", "uniform", "read-only-storage", "storage"];
    const entries = [
      ...slots.map((kind) => ({ buffer: { type: types[kind], hasDynamicOffset: kind === 0 } })),
      ...handles.map(quireHandleLayout),
    ].map((layout, binding) => ({ binding, visibility: 4, ...layout }));
    device.pushErrorScope("validation");
    const module = device.createShaderModule({ code });
    const error = await device.popErrorScope();
    if (error) return error.message;
    const group = this.guard(() => device.createBindGroupLayout({ entries }));
    const layout = this.guard(() => device.createPipelineLayout({ bindGroupLayouts: [group] }));
    return device.createComputePipelineAsync({ layout, compute: { module } }).then(
      (pipeline) => ({ pipeline, layout: group }),
      (refusal) => refusal.message,
    );
  }

  /** Each resource is the name of the method that makes it, and its arguments. */
  bind({ pipeline, layout }, resources) {
    const group = this.guard(() => {
      const entries = resources.map(([method, ...rest], binding) => ({
        binding,
        resource: this[method](...rest),
      }));
      return this.device.createBindGroup({ layout, entries });
    });
    return { pipeline, group };
  }

  slice(buffer, offset, size) {
    return { buffer, offset, size };
  }

  view(texture, axes, aspect, baseMipLevel, mipLevelCount, baseArrayLayer, arrayLayerCount) {
    const part = { baseMipLevel, mipLevelCount, baseArrayLayer, arrayLayerCount };
    return texture.createView({ dimension: quireDimensions[axes], aspect, ...part });
  }

  sampler(filter, mipmapFilter, addressModeU, addressModeV, addressModeW, compare) {
    const filters = { magFilter: filter, minFilter: filter, mipmapFilter };
    const addresses = { addressModeU, addressModeV, addressModeW };
    return this.device.createSampler({ ...filters, ...addresses, ...(compare && { compare }) });
  }

  submit(commands) {
    this.guard(() => {
      for (const { buffer, offset, start, end } of this.writes.splice(0))
        this.device.queue.writeBuffer(buffer, offset, this.written, start, end - start);
      this.writtenBytes = 0;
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
        if (name in encoder) encoder[name](...command);
        else this[name](encoder, ...command);
      }
      pass?.end();
      this.device.queue.submit([encoder.finish()]);
    });
    return Promise.all([this.verdict, this.device.queue.onSubmittedWorkDone()]);
  }

  texels(encoder, toTexture, texture, mipLevel, origin, size, buffer, bytesPerRow, rowsPerImage) {
    const image = { texture, mipLevel, origin };
    const rows = { buffer, bytesPerRow, rowsPerImage };
    if (toTexture) encoder.copyBufferToTexture(rows, image, size);
    else encoder.copyTextureToBuffer(image, rows, size);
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
    if (this.writtenBytes + size + 64 <= this.written.length) {
      this.keep(buffer, offset, bytes);
      return true;
    }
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

  /** Staging starts its parts at multiples of 64 bytes, so neighbours become one write. */
  keep(buffer, offset, bytes) {
    const start = this.writtenBytes;
    const end = start + ((bytes.length + 3) & ~3);
    this.writtenBytes = (end + 63) & ~63;
    this.written.set(bytes, start);
    this.written.fill(0, start + bytes.length, end);
    const last = this.writes.at(-1);
    if (last?.buffer === buffer && offset - last.offset === start - last.start) last.end = end;
    else this.writes.push({ buffer, offset, start, end });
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
