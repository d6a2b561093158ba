// A job in parts, for Dask.

#include "support/parts.hpp"

#include "bindings.hpp"
#include "calls.hpp"
#include "loans.hpp"
#include "support/host_memory.hpp"

namespace quire::python {

void bind_parts(nb::module_& m) {
  nb::class_<parts::Part>(m, "Part")
      .def_ro("workgroups", &parts::Part::workgroups)
      .def_ro("reach", &parts::Part::reach);
  m.def(
      "divide",
      [](const Kernel& kernel, const Given& given, const RunOptions& options,
         const parts::Chunks& chunks) {
        const Bindings bindings = bindings_of(kernel, given);
        return finished([&] { return parts::divide(kernel, bindings.all, options, chunks); });
      },
      Guarded());
  m.def(
      "run_part",
      [](const Kernel& kernel, const Given& given, const RunOptions& options,
         const parts::Workgroups& workgroups) {
        Bindings bindings = bindings_of(kernel, given);
        const Future<> job =
            unlocked([&] { return parts::run(kernel, bindings.all, options, workgroups); });
        wait(detail::Completion::of(job), nb::none(), &bindings.errands);
        job.get();
      },
      Guarded());
  m.def(
      "merge_part",
      [](const Kernel& kernel, const Resource& resource, u64 offset, nb::handle base,
         nb::handle ours, nb::handle theirs) {
        const std::array all{borrow_bytes(base), borrow_bytes(ours, true), borrow_bytes(theirs)};
        unlocked([&] {
          parts::merge(kernel, resource, offset, bytes_of(all[0]), bytes_of(all[1]),
                       bytes_of(all[2]));
        });
      },
      Guarded());
  m.def(
      "missed_by_grid",
      [](const Kernel& kernel, const Given& given, const RunOptions& options) {
        return parts::missed_by_grid(kernel, bindings_of(kernel, given).all, options);
      },
      Guarded());
}

}  // namespace quire::python
