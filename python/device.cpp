#include "calls.hpp"
#include "convert/sizes.hpp"

namespace quire::python {

namespace {

/// A result is always taken with the GIL.
void warn(const std::string& text) { nb::module_::import_("quire._future").attr("warn")(text); }

/// The package keeps the user's function, since a device may close on a thread without the GIL.
auto printing_to(u64 listener) {
  return [listener](const std::string& line) {
    const nb::gil_scoped_acquire locked;
    nb::module_::import_("quire._future").attr("print_line")(listener, line);
  };
}

}  // namespace

void bind_device(nb::module_& m) {
  nb::class_<Adapter>(m, "Adapter")
      .def_ro("name", &Adapter::name)
      .def_ro("driver", &Adapter::driver)
      .def_ro("backend", &Adapter::backend)
      .def_ro("features", &Adapter::features)
      .def_prop_ro("kind", named(&Adapter::kind))
      .def("__repr__", showing({"name", "kind", "backend", "driver", "features"}));
  m.def("adapters", &adapters, Unlocked(), "The adapters of this machine, the best first.");
  nb::class_<Limits>(m, "Limits")
      .def_ro("page_bytes", &Limits::page_bytes)
      .def_ro("memory_limit", &Limits::memory_limit)
      .def_ro("max_workgroups", &Limits::max_workgroups)
      .def_ro("max_storage_buffers", &Limits::max_storage_buffers)
      .def_ro("max_workgroup_invocations", &Limits::max_workgroup_invocations)
      .def_ro("max_workgroup_bytes", &Limits::max_workgroup_bytes)
      .def("__repr__",
           showing({"page_bytes", "memory_limit", "max_workgroups", "max_storage_buffers",
                    "max_workgroup_invocations", "max_workgroup_bytes"}));
  nb::class_<Stats>(m, "Stats")
      .def_ro("bytes_uploaded", &Stats::bytes_uploaded)
      .def_ro("bytes_downloaded", &Stats::bytes_downloaded)
      .def_ro("bytes_copied", &Stats::bytes_copied)
      .def_ro("bytes_allocated", &Stats::bytes_allocated)
      .def_ro("peak_bytes_allocated", &Stats::peak_bytes_allocated)
      .def_ro("staging_bytes", &Stats::staging_bytes)
      .def_ro("dispatches", &Stats::dispatches)
      .def_ro("pipelines_compiled", &Stats::pipelines_compiled)
      .def("__repr__",
           showing({"bytes_uploaded", "bytes_downloaded", "bytes_copied", "bytes_allocated",
                    "peak_bytes_allocated", "staging_bytes", "dispatches", "pipelines_compiled"}));
  m.def("parse_amount", &parse_amount);
  nb::class_<Device>(m, "Device")
      .def(
          "__init__",
          [](Device* self, std::string adapter, u64 page_bytes, u64 memory_limit, u32 workgroups,
             u32 storage_buffers, double timeout, std::string backend, u64 listener) {
            new (self)
                Device({std::move(adapter), page_bytes, memory_limit, workgroups, storage_buffers,
                        Seconds(timeout), warn, std::move(backend), printing_to(listener)});
          },
          Unlocked())
      .def("adapter", &Device::adapter, nb::rv_policy::copy)
      .def("limits", &Device::limits, Unlocked())
      .def("stats", &Device::stats, Unlocked())
      .def(
          "compile",
          [](const Device& self, std::string_view source, std::string entry,
             const std::vector<std::pair<std::string, double>>& overrides, std::string file,
             bool strict) {
            const CompileOptions options{
                std::move(entry), {overrides.rbegin(), overrides.rend()}, std::move(file), strict};
            return finished([&] { return self.compile_async(source, options); });
          },
          Guarded())
      .def(
          "texture",
          [](const Device& self, const std::vector<i64>& size, std::string_view format, u32 layers,
             u32 levels) {
            return finished(
                [&] { return self.texture_async(Extent(size), format, {layers, levels}); });
          },
          Guarded())
      .def("submit", blocking(&Device::submit_async), Guarded())
      .def("wait", blocking(&Device::wait_async), Guarded());
}

}  // namespace quire::python
