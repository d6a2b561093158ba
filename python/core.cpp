// The public C++ interface, as it is, for the package in quire/ to build on.
//
// Nothing that the runtime holds is a Python object, so it never needs the GIL. The package keeps
// NumPy's memory alive instead.

#include <atomic>

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <nanobind/typing.h>
#include <quire/quire.hpp>

#include "convert/convert.hpp"

namespace {

namespace nb = nanobind;
using namespace quire;  // NOLINT(google-build-using-namespace)
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

/// A future of any type.
struct Pending {
  template <class T>
  Pending(const Future<T>& typed)  // NOLINT(google-explicit-constructor)
      : future(typed.transform([](auto... result) -> nb::object {
          if constexpr (sizeof...(result) == 0) {
            return nb::none();
          } else {
            return nb::cast(std::move(result)...);
          }
        })) {}

  Future<nb::object> future;
};

template <class Class, class T, class... Args>
auto started(Future<T> (Class::*method)(Args...) const) {
  return [method](const Class& self, Args... arguments) {
    return Pending((self.*method)(arguments...));
  };
}

template <class T, class... Args>
auto started(Future<T> (*function)(Args...)) {
  return [function](Args... arguments) { return Pending(function(arguments...)); };
}

/// Reads an enumeration as its word.
template <class Class, class Enumeration>
auto named(Enumeration Class::* member) {
  return [member](const Class& self) { return name_of(self.*member); };
}

Pending in_seconds(const Future<Seconds>& time) {
  return time.transform([](Seconds seconds) { return seconds.count(); });
}

/// What a job and the thread that waits for it tell each other.
struct Watch {
  struct State {
    std::atomic<double> fraction = 0;
    std::atomic<bool> stopped = false;
  };

  std::shared_ptr<State> state = std::make_shared<State>();
};

std::byte* pointer(u64 address) {
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

using GridArgument = std::optional<std::variant<std::array<std::int64_t, 3>, AnyArray>>;

Grid grid_of(const GridArgument& grid) {
  if (!grid) return {};
  if (const auto* array = std::get_if<AnyArray>(&*grid)) return *array;
  const auto [x, y, z] = std::get<0>(*grid);
  return {x, y, z};
}

void bind_reflection(nb::module_& m) {
  nb::enum_<Scalar> scalar(m, "Scalar");
  for (int i = 0; i <= static_cast<int>(Scalar::f64); ++i)
    scalar.value(i == 1 ? "boolean" : std::string(name_of(static_cast<Scalar>(i))).c_str(),
                 static_cast<Scalar>(i));

  nb::class_<Type> type(m, "Type", "A WGSL type and its memory layout.");
  nb::class_<Type::Member>(type, "Member")
      .def_ro("name", &Type::Member::name)
      .def_ro("offset", &Type::Member::offset)
      .def_ro("type", &Type::Member::type);
  type.def_ro("name", &Type::name)
      .def_prop_ro("kind", named(&Type::kind))
      .def_prop_ro("scalar", named(&Type::scalar))
      .def_ro("bytes", &Type::bytes)
      .def_ro("alignment", &Type::alignment)
      .def_prop_ro("element",
                   [](const Type& self) {
                     return self.element ? std::optional(*self.element) : std::nullopt;
                   })
      .def_ro("count", &Type::count)
      .def_ro("stride", &Type::stride)
      .def_ro("members", &Type::members)
      .def("__str__", &describe);

  nb::class_<Resource>(m, "Resource")
      .def_ro("name", &Resource::name)
      .def_ro("group", &Resource::group)
      .def_ro("binding", &Resource::binding)
      .def_prop_ro("kind", named(&Resource::kind))
      .def_ro("type", &Resource::type)
      .def_prop_ro("array",
                   [](const Resource& self) {
                     return self.array ? std::optional(*self.array) : std::nullopt;
                   })
      .def_ro("header_bytes", &Resource::header_bytes);
  nb::class_<Override>(m, "Override")
      .def_ro("name", &Override::name)
      .def_ro("id", &Override::id)
      .def_prop_ro("scalar", named(&Override::scalar))
      .def_ro("value", &Override::value);
  nb::class_<EntryPoint>(m, "EntryPoint")
      .def_ro("name", &EntryPoint::name)
      .def_ro("workgroup_size", &EntryPoint::workgroup_size)
      .def_ro("workgroup_bytes", &EntryPoint::workgroup_bytes)
      .def_ro("resources", &EntryPoint::resources)
      .def_ro("overrides", &EntryPoint::overrides);
  nb::class_<Reflection>(m, "Reflection")
      .def_ro("entry_points", &Reflection::entry_points)
      .def_ro("resources", &Reflection::resources)
      .def_ro("overrides", &Reflection::overrides);
  m.def("reflect", &reflect);
}

void bind_conversion(nb::module_& m) {
  nb::class_<DType> dtype(m, "DType");
  nb::class_<DType::Field>(m, "Field")
      .def(nb::init<std::string, u64, std::vector<u64>, DType>())
      .def_ro("name", &DType::Field::name)
      .def_ro("shape", &DType::Field::shape)
      .def_ro("type", &DType::Field::type);
  dtype.def(nb::init<Scalar, bool, u64, std::vector<DType::Field>>())
      .def_ro("scalar", &DType::scalar)
      .def_ro("fields", &DType::fields);
  nb::class_<NdLayout>(m, "NdLayout")
      .def(nb::init<DType, std::vector<u64>, std::vector<std::int64_t>>())
      .def_ro("item", &NdLayout::item)
      .def_ro("shape", &NdLayout::shape);
  m.def("layout_of", &layout_of);
  nb::class_<Converter>(m, "Converter")
      .def(nb::init<const Resource&, const NdLayout&>())
      .def_prop_ro("bytes", &Converter::bytes)
      .def_prop_ro("identical", &Converter::identical)
      .def_prop_ro("conversion", &Converter::conversion)
      .def(
          "to_wgsl",
          [](const Converter& self, u64 array, u64 wgsl) {
            self.to_wgsl(pointer(array), {pointer(wgsl), self.bytes()});
          },
          Unlocked())
      .def(
          "from_wgsl",
          [](const Converter& self, u64 wgsl, u64 array) {
            self.from_wgsl({pointer(wgsl), self.bytes()}, pointer(array));
          },
          Unlocked());
}

void bind_arrays(nb::module_& m) {
  nb::class_<Element>(m, "Element").def(nb::init<u32, Scalar>());
  nb::class_<HostArray>(m, "HostArray")
      .def("__init__",
           [](HostArray* self, u64 address, u64 bytes) { new (self) HostArray{address, bytes}; });
  nb::class_<AnyArray>(m, "Array")
      .def(nb::init<const Device&, Element>())
      .def("size", &AnyArray::size)
      .def("capacity", &AnyArray::capacity, Unlocked())
      .def("page_count", &AnyArray::page_count, Unlocked())
      .def("view", &AnyArray::view)
      .def("slice", &AnyArray::slice)
      .def("resize", started(&AnyArray::resize_async), Unlocked())

      .def("reserve", started(&AnyArray::reserve_async), Unlocked())
      .def("shrink_to_fit", started(&AnyArray::shrink_to_fit_async), Unlocked())
      .def("copy_from", started(&AnyArray::copy_from_async), Unlocked())
      .def("read", started(&AnyArray::read_async), Unlocked())
      .def("write", started(&AnyArray::write_async), Unlocked())
      .def("append", started(&AnyArray::append_async), Unlocked())
      .def("fill", started(&AnyArray::fill_async), Unlocked())
      .def(
          "scatter",
          [](const AnyArray& self, HostArray indices, const HostArray& values) {
            indices.element = element_of<std::int64_t>;
            return Pending(self.scatter_async(indices, values));
          },
          Unlocked());
  nb::class_<AnyMirror>(m, "Mirror")
      .def("__init__", [](AnyMirror* self, const Device& device, Element element, u64 count,
                          u32 block) { new (self) AnyMirror(device, element, count, {block}); })
      .def("size", &AnyMirror::size)
      .def("resize", &AnyMirror::resize)
      .def("array", &AnyMirror::array, nb::rv_policy::copy)
      .def("get",
           [](const AnyMirror& self, u64 first, u64 count) {
             const std::span bytes = self.peek(first, count);
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("set",
           [](AnyMirror& self, u64 first, const HostArray& values) {
             const std::span bytes = self.edit(first, values.bytes / self.array().element().bytes);
             std::copy_n(pointer(values.address), bytes.size(), bytes.begin());
           })
      .def("flush", [](AnyMirror& self) { return Pending(self.flush_async()); }, Unlocked());

  m.def(
      "reduce",
      [](const AnyArray& values, int reduction) {
        return Pending(reduce_async(values, static_cast<Reduction>(reduction)));
      },
      Unlocked());
  m.def(
      "scan",
      [](const AnyArray& values, int scan) {
        return Pending(scan_async(values, static_cast<Scan>(scan)));
      },
      Unlocked());
  m.def(
      "compact",
      [](const AnyArray& values, const AnyArray& flags) {
        return Pending(compact_async(values, flags));
      },
      Unlocked());
  m.def("sort", started(&sort_async), Unlocked());
  m.def("sort_by_key", started(&sort_by_key_async), Unlocked());
}

void bind_kernels(nb::module_& m) {
  const nb::class_<Binding> opaque(m, "Binding");
  m.def("bind_array",
        [](std::string name, const AnyArray& array) { return Binding(std::move(name), array); });
  m.def("bind_host", [](std::string name, int kind, HostArray host) {
    return Binding(std::move(name), {static_cast<Binding::Kind>(kind), std::move(host)});
  });
  m.def("bind_values",
        [](const Resource& resource, const std::map<std::string, std::vector<Number>>& values) {
          const auto bytes = std::make_shared<std::vector<std::byte>>(pack(resource, values));
          return Binding(resource.name, {Binding::Kind::uniform, HostArray::of(*bytes, bytes)});
        });

  nb::class_<Watch>(m, "Watch")
      .def(nb::init())
      .def("fraction", [](const Watch& self) { return self.state->fraction.load(); })
      .def("stop", [](const Watch& self) { self.state->stopped = true; });
  nb::class_<RunOptions>(m, "RunOptions")
      .def(
          "__init__",
          [](RunOptions* self, const GridArgument& over, const GridArgument& groups, u32 passes,
             std::pair<std::string, std::string> swapped, bool checked, const Watch& watch) {
            new (self) RunOptions{grid_of(over),
                                  grid_of(groups),
                                  passes,
                                  {std::move(swapped.first), std::move(swapped.second)},
                                  checked,
                                  [state = watch.state](double fraction) {
                                    state->fraction = fraction;
                                    if (state->stopped) throw Error("the job was interrupted");
                                  }};
          },
          nb::arg("over").none(), nb::arg("groups").none(), nb::arg("passes"), nb::arg("ping_pong"),
          nb::arg("checked"), nb::arg("watch"));

  nb::class_<Kernel>(m, "Kernel")
      .def(
          "run",
          [](const Kernel& self, const std::vector<Binding>& bindings, const RunOptions& options) {
            return Pending(self.run_async(bindings, options));
          },
          Unlocked())
      .def(
          "time",
          [](const Kernel& self, const std::vector<Binding>& bindings, const RunOptions& options) {
            return in_seconds(self.time_async(bindings, options));
          },
          Unlocked())
      .def(
          "explain",
          [](const Kernel& self, const std::vector<Binding>& bindings, const RunOptions& options) {
            return Pending(self.explain_async(bindings, options));
          },
          Unlocked())
      .def("check", started(&Kernel::check_async), Unlocked())
      .def("reflection", &Kernel::reflection, nb::rv_policy::copy)
      .def("entry_point", &Kernel::entry_point, nb::rv_policy::copy)
      .def("resource", &Kernel::resource, nb::rv_policy::copy);
  nb::class_<Sequence>(m, "Sequence")
      .def(nb::init())
      .def("add", &Sequence::add)
      .def("set", &Sequence::set)
      .def("run", started(&Sequence::run_async), Unlocked())
      .def("time", [](const Sequence& self) { return in_seconds(self.time_async()); }, Unlocked());
}

void bind_device(nb::module_& m) {
  nb::class_<Adapter>(m, "Adapter")
      .def_ro("name", &Adapter::name)
      .def_ro("driver", &Adapter::driver)
      .def_ro("features", &Adapter::features)
      .def_prop_ro("kind", named(&Adapter::kind));
  m.def("adapters", &adapters, Unlocked(), "The adapters of this machine, the best first.");
  nb::class_<Limits>(m, "Limits")
      .def_ro("page_bytes", &Limits::page_bytes)
      .def_ro("memory_limit", &Limits::memory_limit)
      .def_ro("max_workgroups", &Limits::max_workgroups)
      .def_ro("max_storage_buffers", &Limits::max_storage_buffers)
      .def_ro("max_workgroup_invocations", &Limits::max_workgroup_invocations)
      .def_ro("max_workgroup_bytes", &Limits::max_workgroup_bytes);
  nb::class_<Stats>(m, "Stats")
      .def_ro("bytes_uploaded", &Stats::bytes_uploaded)
      .def_ro("bytes_downloaded", &Stats::bytes_downloaded)
      .def_ro("bytes_copied", &Stats::bytes_copied)
      .def_ro("bytes_allocated", &Stats::bytes_allocated)
      .def_ro("peak_bytes_allocated", &Stats::peak_bytes_allocated)
      .def_ro("staging_bytes", &Stats::staging_bytes)
      .def_ro("dispatches", &Stats::dispatches)
      .def_ro("pipelines_compiled", &Stats::pipelines_compiled);
  nb::class_<Device>(m, "Device")
      .def(
          "__init__",
          [](Device* self, std::string adapter, u64 page_bytes, u64 memory_limit, u32 workgroups,
             u32 storage_buffers, double timeout) {
            new (self) Device({std::move(adapter), page_bytes, memory_limit, workgroups,
                               storage_buffers, Seconds(timeout)});
          },
          Unlocked())
      .def("adapter", &Device::adapter, nb::rv_policy::copy)
      .def("limits", &Device::limits, Unlocked())
      .def("stats", &Device::stats, Unlocked())
      .def(
          "compile",
          [](const Device& self, std::string_view source, std::string entry,
             std::map<std::string, double> overrides, std::string file) {
            return self.compile(source, {std::move(entry), std::move(overrides), std::move(file)});
          },
          Unlocked())
      .def("wait", started(&Device::wait_async), Unlocked());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object type = nb::module_::import_("quire").attr("Error");
    PyErr_SetObject(type.ptr(),
                    type(error.what(), error.position().line, error.position().column).ptr());
  }
}

}  // namespace

NB_MODULE(_core, m) {
  // A process keeps its shared devices to the end.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  nb::class_<Pending>(m, "Pending")
      .def("ready", [](const Pending& self) { return self.future.ready(); })
      .def(
          "wait_for",
          [](const Pending& self, double seconds) {
            return self.future.wait_for(Seconds(seconds));
          },
          Unlocked())
      .def("get",
           [](const Pending& self) -> nb::any { return nb::borrow<nb::any>(self.future.get()); });
  bind_reflection(m);
  bind_conversion(m);
  bind_arrays(m);
  bind_kernels(m);
  bind_device(m);
}
