// The public C++ interface, as core.d.ts declares it. A call that waits takes a callback for
// its result. A result, returned or called back, is { error } or { value }.

#include <emscripten/bind.h>
#include <quire/quire.hpp>

namespace {

using emscripten::val;
using namespace quire;  // NOLINT(google-build-using-namespace)
using u64 = std::uint64_t;

template <class T = u64>
T number(const val& value, T otherwise = 0) {
  if (value.isUndefined()) return otherwise;
  const double given = value.isNumber() ? value.as<double>() : -1;
  if (!(given >= 0 && given <= std::min<double>(std::numeric_limits<T>::max(), 0x1p53)) ||
      given != static_cast<double>(static_cast<T>(given))) {
    throw Error("expected a whole number from 0 up, not " +
                val::global("String")(value).as<std::string>());
  }
  return static_cast<T>(given);
}

std::vector<val> items(const val& array) { return emscripten::vecFromJSArray<val>(array); }

val js(const val& value) { return value; }
val js(u64 value) { return val(static_cast<double>(value)); }
val js(std::string_view text) { return val(std::string(text)); }
val js(const Type& type);
val js(const Type::Member& member);
val js(const Resource& resource);
val js(const Override& constant);
val js(const EntryPoint& entry);
template <class T>
val js(const std::optional<T>& value) {
  return value ? val(*value) : val::undefined();
}
template <class T>
val js(const std::shared_ptr<T>& pointer) {
  return pointer ? js(*pointer) : val::undefined();
}
template <class T>
val js(const std::vector<T>& values) {
  const val array = val::array();
  for (const T& value : values) array.call<void>("push", js(value));
  return array;
}

val record() { return val::object(); }
val record(const char* key, const auto& value, const auto&... rest) {
  val object = record(rest...);
  object.set(key, js(value));
  return object;
}

template <class Kind>
std::string_view word(Kind kind, std::initializer_list<std::string_view> words) {
  return words.begin()[static_cast<int>(kind)];
}

val js(const Type& type) {
  return record("kind",
                word(type.kind, {"scalar", "vector", "matrix", "array", "structure", "opaque"}),
                "name", type.name, "scalar", name_of(type.scalar), "bytes", type.bytes, "alignment",
                type.alignment, "element", type.element, "count", type.count, "stride", type.stride,
                "members", type.members);
}
val js(const Type::Member& member) {
  return record("name", member.name, "offset", member.offset, "type", member.type);
}
val js(const Resource& resource) {
  return record("name", resource.name, "group", resource.group, "binding", resource.binding, "kind",
                word(resource.kind, {"uniform", "read", "read_write", "opaque"}), "type",
                resource.type, "array", resource.array, "headerBytes", resource.header_bytes);
}
val js(const Override& constant) {
  return record("name", constant.name, "id", constant.id, "scalar", name_of(constant.scalar),
                "value", constant.value);
}
val js(const EntryPoint& entry) {
  return record("name", entry.name, "workgroupSize",
                val::array(entry.workgroup_size.begin(), entry.workgroup_size.end()),
                "workgroupBytes", entry.workgroup_bytes, "resources", entry.resources, "overrides",
                entry.overrides);
}

val attempt(const std::function<val()>& action) {
  try {
    return record("value", action());
  } catch (const Error& error) {
    return record("error", record("message", std::string_view(error.what()), "line",
                                  error.position().line, "column", error.position().column));
  } catch (const std::exception& error) {
    return record("error", record("message", std::string_view(error.what()), "line", u64{0},
                                  "column", u64{0}));
  }
}

/// Starts a call at once, and gives `done` what `attempt` makes of its result.
void later(const val& done, auto&& start) {
  const val started = attempt([&] {
    const auto future = start();
    future.on_ready([future, done] {
      done(attempt([&] {
        if constexpr (std::is_void_v<decltype(future.get())>) {
          return future.get(), val::undefined();
        } else {
          return val(future.get());
        }
      }));
    });
    return val::undefined();
  });
  if (!started["error"].isUndefined()) done(started);
}

Element element_from(const val& element) {
  const std::string name = element["scalar"].as<std::string>();
  auto scalar = Scalar::f64;
  while (scalar != Scalar::none && name_of(scalar) != name)
    scalar = static_cast<Scalar>(static_cast<int>(scalar) - 1);
  return {number<std::uint32_t>(element["bytes"]), scalar};
}

/// JavaScript's own memory, or for what C++ must look at, a copy.
HostArray host_from(const val& memory) {
  if (memory["copy"].isUndefined()) {
    return {number(memory["address"]),
            number(memory["bytes"]),
            element_from(memory["element"]),
            {},
            number<std::uint32_t>(memory["space"])};
  }
  const auto bytes = std::make_shared<std::vector<std::uint8_t>>(
      emscripten::convertJSArrayToNumberVector<std::uint8_t>(memory["copy"]));
  HostArray host = HostArray::of(*bytes, bytes);
  host.element = element_from(memory["element"]);
  return host;
}

Binding packed(const Resource& resource, const val& members) {
  std::map<std::string, std::vector<Number>> values;
  for (const val& member : items(members)) {
    std::vector<Number>& numbers = values[member[0].as<std::string>()];
    for (const val& item : items(member[1])) numbers.emplace_back(item.as<double>());
  }
  const auto bytes = std::make_shared<std::vector<std::byte>>(pack(resource, values));
  return {Binding::Kind::uniform, HostArray::of(*bytes, bytes)};
}

Binding binding_from(const Resource& resource, const val& given) {
  if (!given["array"].isUndefined()) return given["array"].as<AnyArray>();
  if (!given["members"].isUndefined()) return packed(resource, given["members"]);
  HostArray host = host_from(given["memory"]);
  // A typed array is flat, so only its scalar can be checked.
  if (resource.array && host.element != Element{})
    host.element.bytes = static_cast<std::uint32_t>(resource.array->stride);
  const bool written = resource.kind == Resource::Kind::read_write;
  return {given["out"].isTrue() ? Binding::Kind::out
          : written             ? Binding::Kind::inout
                                : Binding::Kind::in,
          host};
}

std::vector<Binding> bindings_from(const Kernel& kernel, const val& all) {
  std::vector<Binding> bindings;
  for (const val& given : items(all)) {
    const Resource& resource = kernel.resource(given["name"].as<std::string>());
    bindings.emplace_back(resource.name, binding_from(resource, given));
  }
  return bindings;
}

Grid grid_from(const val& grid) {
  if (grid.isUndefined()) return {};
  if (!grid.isArray()) return grid.as<AnyArray>();
  return {number(grid[0]), number<u64>(grid[1], 1), number<u64>(grid[2], 1)};
}

RunOptions options_from(const val& options) {
  return {grid_from(options["over"]),
          grid_from(options["groups"]),
          number<std::uint32_t>(options["passes"], 1),
          {options["from"].as<std::string>(), options["to"].as<std::string>()},
          options["checked"].isTrue()};
}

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
                                         Seconds(options["timeout"].as<double>())});
            });
          })
      .function(
          "adapter",
          +[](const Device& device) {
            const Adapter& adapter = device.adapter();
            return record("name", adapter.name, "driver", adapter.driver, "kind",
                          word(adapter.kind, {"discrete", "integrated", "other", "cpu"}),
                          "features", adapter.features);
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
              std::string file, val done) {
            CompileOptions options{std::move(entry), {}, std::move(file)};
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
          "wait", +[](const Device& device, val done) {
            later(done, [&] { return device.wait_async(); });
          });
}

void bind_kernel() {
  emscripten::class_<Kernel>("Kernel")
      .function(
          "reflection",
          +[](const Kernel& kernel) {
            const Reflection& all = kernel.reflection();
            return record("entryPoints", all.entry_points, "resources", all.resources, "overrides",
                          all.overrides);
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
          "time",
          +[](const Kernel& kernel, val bindings, val options, val done) {
            later(done, [&] {
              return kernel.time_async(bindings_from(kernel, bindings), options_from(options))
                  .transform([](Seconds time) { return time.count(); });
            });
          })
      .function(
          "explain", +[](const Kernel& kernel, val bindings, val options, val done) {
            later(done, [&] {
              return kernel.explain_async(bindings_from(kernel, bindings), options_from(options));
            });
          });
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
          "scatter",
          +[](A array, val indices, val values, val done) {
            later(done, [&] { return array.scatter_async(host_from(indices), host_from(values)); });
          })
      .function(
          "reduce",
          +[](A array, int reduction, val done) {
            later(done, [&] { return reduce_async(array, static_cast<Reduction>(reduction)); });
          })
      .function(
          "scan",
          +[](A array, int scan, val done) {
            later(done, [&] { return scan_async(array, static_cast<Scan>(scan)); });
          })
      .function(
          "compact", +[](A array, A flags,
                         val done) { later(done, [&] { return compact_async(array, flags); }); })
      .function(
          "sort", +[](A array, val done) { later(done, [&] { return sort_async(array); }); })
      .function(
          "sortByKey", +[](A array, A values, val done) {
            later(done, [&] { return sort_by_key_async(array, values); });
          });
}

}  // namespace

EMSCRIPTEN_BINDINGS(quire) {
  bind_device();
  bind_kernel();
  bind_array();
}
