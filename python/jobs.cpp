// Kernels and sequences.

#include "calls.hpp"
#include "loans.hpp"
#include "support/textures.hpp"

namespace quire::python {

namespace {

/// A name, a value, the type of its items if it is a NumPy array, and whether it is `out`.
using Given = std::tuple<std::string, nb::handle, std::optional<DType>, bool>;
using Givens = std::vector<Given>;

Number number_of(nb::handle number) {
  if (PyFloat_Check(number.ptr())) return PyFloat_AS_DOUBLE(number.ptr());
  int overflow = 0;
  const i64 small = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
  if (overflow == 0) return small;
  if (u64 large = 0; nb::try_cast(number, large)) return large;
  // Only a float member can take it.
  return nb::cast<double>(nb::float_(number));
}

Value value_of(const std::string& path, nb::handle given) {
  if (PyFloat_Check(given.ptr()) || PyLong_Check(given.ptr())) return {{number_of(given)}};
  Value value;
  if (PyList_Check(given.ptr()) || PyTuple_Check(given.ptr())) {
    for (const nb::handle part : given)
      value.parts.push_back(value_of(path_to(path, std::to_string(value.parts.size())), part));
  } else if (PyDict_Check(given.ptr())) {
    value.names.emplace();
    for (const nb::handle item : given.attr("items")()) {
      const std::string& name = value.names->emplace_back(nb::str(nb::handle(item[0])).c_str());
      value.parts.push_back(value_of(path_to(path, name), item[1]));
    }
  } else {
    return value_of(path, nb::module_::import_("quire._layout").attr("plain")(path, given));
  }
  return value;
}

/// Only NumPy can read some numbers, such as a long double.
bool is_memory(const Resource& resource, const std::optional<DType>& item) {
  return item && (resource.kind != Resource::Kind::uniform || item->scalar != Scalar::none ||
                  !item->fields.empty());
}

std::vector<Binding> bindings_of(const Kernel& kernel, const Givens& givens, bool kept = false) {
  std::vector<Binding> bindings;
  bindings.reserve(givens.size());
  std::vector<std::pair<const Resource*, const Given*>> in_memory;
  for (const Given& given : givens) {
    const auto& [name, value, item, as_output] = given;
    if (nb::isinstance<AnyArray>(value)) {
      bindings.emplace_back(name, nb::cast<const AnyArray&>(value));
    } else if (nb::isinstance<Texture>(value)) {
      bindings.emplace_back(name, nb::cast<const Texture&>(value));
    } else if (nb::isinstance<Sampler>(value)) {
      bindings.emplace_back(name, nb::cast<const Sampler&>(value));
    } else if (const Resource& resource = kernel.resource(name); is_memory(resource, item)) {
      if (resource.kind == Resource::Kind::uniform) await_writers(value);
      in_memory.emplace_back(&resource, &given);
    } else {
      const std::string_view sort = Py_TYPE(value.ptr())->tp_name;
      check_takes_value(resource, sort, "a NumPy array");
      bindings.emplace_back(name, bind_value(resource, value_of(name, value)));
    }
  }

  // Loans come after all waiting, which they would make endless, and before any is bound, so that
  // an array which this job writes is known not to be at rest.
  std::vector<Loan> loans;
  loans.reserve(in_memory.size());
  for (const auto& [resource, given] : in_memory) {
    const auto& [name, value, item, as_output] = *given;
    loans.push_back(borrow(value, item.value(), is_written(*resource)));
  }
  for (std::size_t i = 0; i < loans.size(); ++i) {
    const auto [resource, given] = in_memory[i];
    const Offer offer{std::get<bool>(*given), loans[i].read_only, kept,
                      !is_being_written(loans[i].extent())};
    bindings.emplace_back(resource->name,
                          unlocked([&] { return bind_array(*resource, loans[i], offer); }));
  }
  return bindings;
}

template <class T>
Future<T> start(Future<T> (Kernel::*method)(const std::vector<Binding>&, const RunOptions&) const,
                const Kernel& kernel, const Givens& givens, const RunOptions& options) {
  const std::vector<Binding> bindings = bindings_of(kernel, givens);
  return unlocked([&] { return (kernel.*method)(bindings, options); });
}

void run(const Kernel& kernel, const Givens& givens, RunOptions options, nb::handle progress) {
  // It makes the job wait for the device. Python's own is called by the thread that waits.
  if (!progress.is_none()) options.progress = [](double) {};
  const Future<> job = [&] {
    const std::vector<Binding> bindings = bindings_of(kernel, givens);
    return unlocked(
        [&] { return detail::start_job(kernel, bindings, options, detail::Caller::waits); });
  }();
  wait(detail::Completion::of(job), progress);
  job.get();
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
             std::pair<std::string, std::string> swapped, bool checked) {
            new (self) RunOptions{grid_of(over),
                                  grid_of(groups),
                                  passes,
                                  {std::move(swapped.first), std::move(swapped.second)},
                                  checked};
          },
          nb::arg("over").none(), nb::arg("groups").none(), nb::arg("passes"), nb::arg("ping_pong"),
          nb::arg("checked"));

  nb::class_<Kernel>(m, "Kernel")
      .def("run", &run, nb::arg("bindings"), nb::arg("options"), nb::arg("progress").none(),
           Guarded())
      .def(
          "start",
          [](const Kernel& self, const Givens& givens, const RunOptions& options) {
            return pending(start(&Kernel::run_async, self, givens, options));
          },
          Guarded())
      .def(
          "prepare",
          [](const Kernel& self, const Givens& givens, const RunOptions& options) {
            return pending(start(&Kernel::prepare_async, self, givens, options));
          },
          Guarded())
      .def(
          "time",
          [](const Kernel& self, const Givens& givens, const RunOptions& options) {
            return result_of(start(&Kernel::time_async, self, givens, options)).count();
          },
          Guarded())
      .def(
          "explain",
          [](const Kernel& self, const Givens& givens, const RunOptions& options) {
            return result_of(start(&Kernel::explain_async, self, givens, options));
          },
          Guarded())
      .def("check", blocking(&Kernel::check_async), Guarded())
      .def("reflection", &Kernel::reflection, nb::rv_policy::copy)
      .def("entry_point", &Kernel::entry_point, nb::rv_policy::copy)
      .def("resource", &Kernel::resource, nb::rv_policy::copy);
}

void bind_sequence(nb::module_& m) {
  nb::class_<Sequence>(m, "Sequence")
      .def(nb::init())
      .def(
          "add",
          [](Sequence& self, const Kernel& kernel, const Givens& givens,
             const RunOptions& options) {
            return self.add(kernel, bindings_of(kernel, givens, true), options);
          },
          Guarded())
      .def(
          "set",
          [](Sequence& self, std::size_t step, const Kernel& kernel, const Givens& givens) {
            for (Binding& binding : bindings_of(kernel, givens, true))
              self.set(step, std::move(binding));
          },
          Guarded())
      .def(
          "replace",
          [](Sequence& self, std::size_t step, const Kernel& kernel, const Givens& givens) {
            self.replace(step, kernel, bindings_of(kernel, givens, true));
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
          Guarded());
}

}  // namespace

void bind_jobs(nb::module_& m) {
  bind_kernel(m);
  bind_sequence(m);
}

}  // namespace quire::python
