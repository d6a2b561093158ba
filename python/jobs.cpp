// Kernels and sequences.

#include "bindings.hpp"
#include "calls.hpp"
#include "support/front_ends.hpp"

namespace quire::python {

namespace {

/// A call that needs errands done is over by the time this returns.
template <class T>
Future<T> start(Future<T> (Kernel::*method)(const std::vector<Binding>&, const RunOptions&) const,
                const Kernel& kernel, const Given& given, const RunOptions& options) {
  Bindings bindings = bindings_of(kernel, given);
  Future<T> call = unlocked([&] { return (kernel.*method)(bindings.all, options); });
  if (bindings.errands.are_expected())
    wait(detail::Completion::of(call), nb::none(), &bindings.errands);
  return call;
}

void run(const Kernel& kernel, const Given& given, const RunOptions& options, nb::handle progress) {
  // It makes the job wait for the device. Python's own is called by the thread that waits.
  std::optional<RunOptions> waiting;
  if (!progress.is_none()) waiting.emplace(options).progress = [](double) {};
  Bindings bindings = bindings_of(kernel, given);
  const Future<> job = unlocked([&] {
    return detail::start_job(kernel, std::exchange(bindings.all, {}), waiting ? *waiting : options,
                             detail::Caller::waits);
  });
  wait(detail::Completion::of(job), progress, &bindings.errands);
  job.get();
}

Given with_names(const Kernel& kernel, const std::vector<nb::handle>& values) {
  Given given;
  auto value = values.begin();
  for (const Resource* resource : detail::in_order(kernel, values.size()))
    given[resource->name.c_str()] = *value++;
  return given;
}

using GridArgument = std::optional<std::variant<std::array<i64, 3>, AnyArray>>;

Grid grid_of(const GridArgument& grid) {
  if (!grid) return {};
  if (const auto* array = std::get_if<AnyArray>(&*grid)) return *array;
  const auto [x, y, z] = std::get<0>(*grid);
  return {x, y, z};
}

void bind_kernel(nb::module_& m) {
  nb::class_<RunOptions>(m, "RunOptions")
      .def(
          "__init__",
          [](RunOptions* self, const GridArgument& over, const GridArgument& groups, u32 passes,
             std::pair<std::string, std::string> swapped, bool checked, bool sanitize) {
            new (self)
                RunOptions{grid_of(over), grid_of(groups),
                           passes,        {std::move(swapped.first), std::move(swapped.second)},
                           checked,       {},
                           sanitize};
          },
          nb::arg("over").none(), nb::arg("groups").none(), nb::arg("passes"), nb::arg("ping_pong"),
          nb::arg("checked"), nb::arg("sanitize"));

  nb::class_<Kernel>(m, "Kernel")
      .def("run", &run, nb::arg("bindings"), nb::arg("options"), nb::arg("progress").none(),
           Guarded())
      .def(
          "start",
          [](const Kernel& self, const Given& given, const RunOptions& options) {
            return pending(start(&Kernel::run_async, self, given, options));
          },
          Guarded())
      .def(
          "prepare",
          [](const Kernel& self, const Given& given, const RunOptions& options) {
            return pending(start(&Kernel::prepare_async, self, given, options));
          },
          Guarded())
      .def(
          "time",
          [](const Kernel& self, const Given& given, const RunOptions& options) {
            return result_of(start(&Kernel::time_async, self, given, options)).count();
          },
          Guarded())
      .def(
          "explain",
          [](const Kernel& self, const Given& given, const RunOptions& options) {
            return result_of(start(&Kernel::explain_async, self, given, options));
          },
          Guarded())
      .def("check", blocking(&Kernel::check_async), Guarded())
      .def("device", &Kernel::device)
      .def("writes", &detail::writes)
      .def("named", &with_names)
      .def("reflection", &Kernel::reflection, nb::rv_policy::copy)
      .def("entry_point", &Kernel::entry_point, nb::rv_policy::copy)
      .def("resource", &Kernel::resource, nb::rv_policy::copy);
}

void bind_sequence(nb::module_& m) {
  nb::class_<Sequence>(m, "Sequence")
      .def(nb::init())
      .def(
          "add",
          [](Sequence& self, const Kernel& kernel, const Given& given, const RunOptions& options) {
            return self.add(kernel, bindings_of(kernel, given, true).all, options);
          },
          Guarded())
      .def(
          "set",
          [](Sequence& self, std::size_t step, const Kernel& kernel, const Given& given) {
            Bindings bindings = bindings_of(kernel, given, true);
            for (Binding& binding : bindings.all) self.set(step, std::move(binding));
          },
          Guarded())
      .def(
          "replace",
          [](Sequence& self, std::size_t step, const Kernel& kernel, const Given& given) {
            self.replace(step, kernel, bindings_of(kernel, given, true).all);
          },
          Guarded())
      .def(
          "run",
          [](const Sequence& self) {
            finished([&] { return detail::start_sequence(self, detail::Caller::waits); });
          },
          Guarded())
      .def(
          "time",
          [](const Sequence& self) { return finished([&] { return self.time_async(); }).count(); },
          Guarded())
      .def(
          "time_steps",
          [](const Sequence& self) {
            std::vector<double> seconds;
            for (const Seconds time : finished([&] { return self.time_steps_async(); }))
              seconds.push_back(time.count());
            return seconds;
          },
          Guarded())
      .def(
          "explain",
          [](const Sequence& self) { return finished([&] { return self.explain_async(); }); },
          Guarded());
}

}  // namespace

void bind_jobs(nb::module_& m) {
  bind_kernel(m);
  bind_sequence(m);
}

}  // namespace quire::python
