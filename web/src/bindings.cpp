// The public C++ interface, as core.d.ts declares it. A call that waits takes a callback for its
// result.

#include "convert/images.hpp"
#include "jobs.hpp"

namespace quire::js_values {

namespace {

Future<double> in_seconds(const Future<Seconds>& time) {
  return time.transform([](Seconds seconds) { return seconds.count(); });
}

void warn(const std::string& text) { val::global("console").call<void>("warn", "quire: " + text); }

void bind_device() {
  emscripten::class_<Device>("Device")
      .class_function(
          "open",
          +[](val options, val done) {
            later(done, [&] {
              return Device::open_async({"", number(options["pageBytes"]),
                                         number(options["memoryLimit"]),
                                         number<std::uint32_t>(options["maxWorkgroups"]),
                                         number<std::uint32_t>(options["maxStorageBuffers"]),
                                         Seconds(options["timeout"].as<double>()), warn,
                                         options["backend"].as<std::string>(),
                                         listener<const std::string&>(options["onPrint"])});
            });
          })
      .function(
          "adapter",
          +[](const Device& device) {
            const Adapter& adapter = device.adapter();
            return record("name", adapter.name, "driver", adapter.driver, "kind",
                          name_of(adapter.kind), "features", adapter.features, "backend",
                          adapter.backend);
          })
      .function(
          "limits",
          +[](const Device& device) {
            const Limits limits = device.limits();
            return record("pageBytes", limits.page_bytes, "memoryLimit", limits.memory_limit,
                          "maxWorkgroups", limits.max_workgroups, "maxStorageBuffers",
                          limits.max_storage_buffers, "maxWorkgroupInvocations",
                          limits.max_workgroup_invocations, "maxWorkgroupBytes",
                          limits.max_workgroup_bytes);
          })
      .function(
          "stats",
          +[](const Device& device) {
            const Stats stats = device.stats();
            return record("bytesUploaded", stats.bytes_uploaded, "bytesDownloaded",
                          stats.bytes_downloaded, "bytesCopied", stats.bytes_copied,
                          "bytesAllocated", stats.bytes_allocated, "peakBytesAllocated",
                          stats.peak_bytes_allocated, "stagingBytes", stats.staging_bytes,
                          "dispatches", stats.dispatches, "pipelinesCompiled",
                          stats.pipelines_compiled);
          })
      .function(
          "compile",
          +[](const Device& device, std::string source, std::string entry, val overrides,
              std::string file, bool strict, val done) {
            CompileOptions options{std::move(entry), {}, std::move(file), strict};
            for (const val& pair : items(overrides))
              options.overrides[pair[0].as<std::string>()] = pair[1].as<double>();
            later(done, [&] { return device.compile_async(source, options); });
          })
      .function(
          "array",
          +[](const Device& device, val element) {
            return attempt([&] { return val(AnyArray(device, element_from(element))); });
          })
      .function(
          "mirror",
          +[](const Device& device, val element, val count, val block) {
            return attempt([&] {
              return val(AnyMirror(device, element_from(element), number(count),
                                   {number<std::uint32_t>(block)}));
            });
          })
      .function(
          "texture",
          +[](const Device& device, val size, std::string format, val layers, val levels,
              val done) {
            later(done, [&] {
              return device.texture_async(extent_from(size), format,
                                          {number<u32>(layers), number<u32>(levels)});
            });
          })
      .function(
          "wrapBuffer",
          +[](const Device& device, val buffer, val element) {
            return attempt([&] { return val(wrap_buffer(device, buffer, element_from(element))); });
          })
      .function(
          "wrapTexture",
          +[](const Device& device, val texture) {
            return attempt([&] { return val(wrap_texture(device, texture, false)); });
          })
      .function(
          "submit", +[](const Device& device,
                        val done) { later(done, [&] { return device.submit_async(); }); })
      .function(
          "wait", +[](const Device& device, val done) {
            later(done, [&] { return device.wait_async(); });
          });
}

void bind_kernel() {
  emscripten::class_<Kernel>("Kernel")
      .function(
          "reflection", +[](const Kernel& kernel) { return js(kernel.reflection()); })
      .function(
          "resource",
          +[](const Kernel& kernel, std::string name) {
            return attempt([&] { return js(kernel.resource(name)); });
          })
      .function(
          "texture",
          +[](const Kernel& kernel, std::string name) {
            return attempt([&] {
              const HandleType* const type = kernel.resource(name).handle.get();
              if (type == nullptr || !type->is_texture()) return val::undefined();
              return record("isWritten", val(type->is_written()), "axes",
                            type->has_layers() ? 3 : type->axes(), "format",
                            type->format != nullptr ? type->format->name : "");
            });
          })
      .function(
          "check",
          +[](const Kernel& kernel, val pages, val done) {
            later(done, [&] { return kernel.check_async(number<std::uint32_t>(pages)); });
          })
      .function(
          "entryPoint", +[](const Kernel& kernel) { return js(kernel.entry_point()); })
      .function(
          "run",
          +[](const Kernel& kernel, val bindings, val options, val done) {
            later(done, [&] {
              return kernel.run_async(bindings_from(kernel, bindings), options_from(options));
            });
          })
      .function(
          "prepare",
          +[](const Kernel& kernel, val bindings, val options, val done) {
            later(done, [&] {
              return kernel.prepare_async(bindings_from(kernel, bindings), options_from(options));
            });
          })
      .function(
          "time",
          +[](const Kernel& kernel, val bindings, val options, val done) {
            later(done, [&] {
              return in_seconds(
                  kernel.time_async(bindings_from(kernel, bindings), options_from(options)));
            });
          })
      .function(
          "explain", +[](const Kernel& kernel, val bindings, val options, val done) {
            later(done, [&] {
              return kernel.explain_async(bindings_from(kernel, bindings), options_from(options));
            });
          });
}

void bind_sequence() {
  emscripten::class_<Sequence>("Sequence")
      .constructor()
      .function(
          "add",
          +[](Sequence& sequence, const Kernel& kernel, val bindings, val options) {
            return attempt([&] {
              return js(sequence.add(kernel, bindings_from(kernel, bindings, true),
                                     options_from(options)));
            });
          })
      .function(
          "set",
          +[](Sequence& sequence, std::size_t step, const Kernel& kernel, val bindings) {
            return attempt([&] {
              for (Binding& binding : bindings_from(kernel, bindings, true))
                sequence.set(step, std::move(binding));
              return val::undefined();
            });
          })
      .function(
          "replace",
          +[](Sequence& sequence, val step, const Kernel& kernel, val bindings) {
            return attempt([&] {
              sequence.replace(number<u32>(step), kernel, bindings_from(kernel, bindings, true));
              return val::undefined();
            });
          })
      .function(
          "run", +[](const Sequence& sequence,
                     val done) { later(done, [&] { return sequence.run_async(); }); })
      .function(
          "explain", +[](const Sequence& sequence,
                         val done) { later(done, [&] { return sequence.explain_async(); }); })
      .function(
          "timeSteps",
          +[](const Sequence& sequence, val done) {
            later(done, [&] {
              return sequence.time_steps_async().transform([](const std::vector<Seconds>& times) {
                const val seconds = val::array();
                for (const Seconds time : times) seconds.call<void>("push", val(time.count()));
                return seconds;
              });
            });
          })
      .function(
          "time", +[](const Sequence& sequence, val done) {
            later(done, [&] { return in_seconds(sequence.time_async()); });
          });
}

/// A view of the wasm heap, which lasts until the heap next grows.
val heap_view(std::span<const std::byte> bytes) {
  return val(emscripten::typed_memory_view(bytes.size(),
                                           reinterpret_cast<const std::uint8_t*>(bytes.data())));
}

void bind_mirror() {
  emscripten::class_<AnyMirror>("Mirror")
      .function(
          "size", +[](const AnyMirror& mirror) { return js(mirror.size()); })
      .function(
          "array", +[](const AnyMirror& mirror) { return mirror.array(); })
      .function(
          "resize",
          +[](AnyMirror& mirror, val count) {
            return attempt([&] { return mirror.resize(number(count)), val::undefined(); });
          })
      .function(
          "peek",
          +[](const AnyMirror& mirror, val first, val count) {
            return attempt([&] { return heap_view(mirror.peek(number(first), number(count))); });
          })
      .function(
          "edit",
          +[](AnyMirror& mirror, val first, val count) {
            return attempt([&] { return heap_view(mirror.edit(number(first), number(count))); });
          })
      .function(
          "expose",
          +[](AnyMirror& mirror) {
            return attempt([&] {
              const auto [elements, changed, summary, shift] = detail::MirrorMemory::of(mirror);
              return record("elements", heap_view(elements), "changed",
                            heap_view(std::as_bytes(changed)), "summary",
                            heap_view(std::as_bytes(summary)), "blockShift", shift);
            });
          })
      .function("isLent", &detail::MirrorMemory::is_lent)
      .function(
          "flush",
          +[](AnyMirror& mirror, val done) { later(done, [&] { return mirror.flush_async(); }); });
}

void bind_array() {
  using A = const AnyArray&;
  emscripten::class_<AnyArray>("Array")
      .function(
          "size", +[](A array) { return js(array.size()); })
      .function(
          "capacity", +[](A array) { return js(array.capacity()); })
      .function(
          "pageCount", +[](A array) { return js(array.page_count()); })
      .function(
          "generation", +[](A array) { return js(array.generation()); })
      .function(
          "pages",
          +[](A array, std::string label) {
            return attempt([&] { return pages_of(array, label); });
          })
      .function(
          "view",
          +[](A array, val element) {
            return attempt([&] { return val(array.view(element_from(element))); });
          })
      .function(
          "slice",
          +[](A array, val first, val count) {
            return attempt([&] { return val(array.slice(number(first), number(count))); });
          })
      .function(
          "resize",
          +[](A array, val count, val done) {
            later(done, [&] { return array.resize_async(number(count)); });
          })
      .function(
          "reserve",
          +[](A array, val count, val done) {
            later(done, [&] { return array.reserve_async(number(count)); });
          })
      .function(
          "shrinkToFit",
          +[](A array, val done) { later(done, [&] { return array.shrink_to_fit_async(); }); })
      .function(
          "copyFrom", +[](A array, A source,
                          val done) { later(done, [&] { return array.copy_from_async(source); }); })
      .function(
          "read",
          +[](A array, val first, val into, val done) {
            later(done, [&] { return array.read_async(number(first), host_from(into)); });
          })
      .function(
          "write",
          +[](A array, val first, val values, val done) {
            later(done, [&] { return array.write_async(number(first), host_from(values)); });
          })
      .function(
          "append",
          +[](A array, val values, val done) {
            later(done, [&] { return array.append_async(host_from(values)); });
          })
      .function(
          "fill",
          +[](A array, val value, val done) {
            later(done, [&] { return array.fill_async(host_from(value)); });
          })
      .function(
          "scatter", +[](A array, val indices, val values, val done) {
            later(done, [&] { return array.scatter_async(host_from(indices), host_from(values)); });
          });
}

Future<val> in_typed_array(const Future<detail::Bytes>& results) {
  return results.transform(
      [](const detail::Bytes& bytes) { return heap_view(bytes).call<val>("slice"); });
}

/// `given` is a Fold of core.d.ts.
void start_fold(val given, val done) {
  later(done, [&] {
    const val operation = given["operation"];
    const std::string source = operation.isString() ? operation.as<std::string>() : "";
    detail::Fold fold;
    if (operation.isString()) {
      fold.source = source;
    } else {
      fold.reduction = static_cast<Reduction>(operation.as<int>());
    }
    if (const val scan = given["scan"]; !scan.isUndefined())
      fold.scan = static_cast<Scan>(scan.as<int>());
    const val axis = given["axis"];
    if (!axis.isUndefined()) {
      std::vector<u64> shape;
      for (const val& length : items(given["shape"])) shape.push_back(number(length));
      fold.axis = {shape, axis.as<int>()};
    }

    const val values = given["values"];
    if (const val worker = given["device"]; !worker.isUndefined()) {
      const auto& device = worker.as<const Device&>();
      if (!fold.scan) return in_typed_array(fold_to_host(device, host_from(values), fold));
      return scan_on_host(device, host_from(values), host_from(given["out"]), fold)
          .transform(val::undefined);
    }
    const auto& array = values.as<const AnyArray&>();
    if (!fold.scan && axis.isUndefined()) return in_typed_array(fold_to_host(array, fold));
    return detail::fold(array, fold).transform([](const AnyArray& result) { return val(result); });
  });
}

void bind_primitives() {
  using A = const AnyArray&;
  emscripten::function("fold", start_fold);
  emscripten::function(
      "compact", +[](A array, A flags, val done) {
        later(done, [&] { return compact_async(array, flags); });
      });
  emscripten::function(
      "sort", +[](A keys, val done) { later(done, [&] { return sort_async(keys); }); });
  emscripten::function(
      "sortByKey", +[](A keys, A values, val done) {
        later(done, [&] { return sort_by_key_async(keys, values); });
      });
  emscripten::function(
      "argsort", +[](A keys, val done) {
        later(done, [&] {
          return argsort_async(keys).transform([](const AnyArray& order) { return order; });
        });
      });
}

void bind_texture() {
  using T = const Texture&;
  emscripten::class_<Texture>("Texture")
      .function(
          "shape",
          +[](T texture) {
            return record("size", texture.size(), "layers", texture.layers(), "levels",
                          texture.levels(), "format", texture.format(), "bytes", texture.bytes(),
                          "scalar", name_of(layout_of(texture).item.scalar));
          })
      .function(
          "object",
          +[](T texture) {
            return attempt([&] { return object_of_handle(sharing::handle_of(texture)); });
          })
      .function(
          "level",
          +[](T texture, val first, val count) {
            return attempt(
                [&] { return val(texture.level(number<u32>(first), number<u32>(count))); });
          })
      .function(
          "layer",
          +[](T texture, val first, val count) {
            return attempt(
                [&] { return val(texture.layer(number<u32>(first), number<u32>(count))); });
          })
      .function(
          "read",
          +[](T texture, val into, val done) {
            later(done, [&] { return texture.read_async(host_from(into)); });
          })
      .function(
          "write",
          +[](T texture, val texels, val done) {
            later(done, [&] { return texture.write_async(host_from(texels)); });
          })
      .function(
          "copyFrom",
          +[](T texture, T source, val done) {
            later(done, [&] { return texture.copy_from_async(source); });
          })
      .function(
          "takeCopy", +[](T texture, val copy, val done) {
            later(done, [&] {
              return texture.copy_from_async(wrap_texture(texture.device(), copy, true));
            });
          });

  emscripten::class_<Sampler>("Sampler").class_function(
      "of", +[](val values) {
        const auto text = [&](int i) { return values[i].as<std::string>(); };
        return attempt(
            [&] { return val(Sampler({text(0), text(1), text(2), text(3), text(4), text(5)})); });
      });
}

void bind_records() {
  emscripten::function("isPadding", +[](std::string member) { return is_padding(member); });
  emscripten::function(
      "pack", +[](std::string name, val type, val value) {
        return attempt([&] {
          const Resource element{
              .name = name, .kind = Resource::Kind::read, .type = type_from(type)};
          return heap_view(pack(element, value_from(name, value))).call<val>("slice");
        });
      });
}

}  // namespace

EMSCRIPTEN_BINDINGS(quire) {
  bind_device();
  bind_kernel();
  bind_sequence();
  bind_array();
  bind_primitives();
  bind_mirror();
  bind_texture();
  bind_records();
  emscripten::function(
      "reflect", +[](std::string source, std::string file) {
        return attempt([&] { return js(reflect(source, file)); });
      });
}

}  // namespace quire::js_values
