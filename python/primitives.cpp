// Reductions, scans and sorts.

#include "calls.hpp"
#include "loans.hpp"

namespace quire::python {

namespace {

/// A `detail::Fold` that has its own copy of the source.
struct OwnedFold {
  std::variant<Reduction, std::string> operation;
  std::optional<Scan> scan;
  Axis axis;

  [[nodiscard]] detail::Fold view() const {
    if (const auto* source = std::get_if<std::string>(&operation))
      return {.source = *source, .scan = scan, .axis = axis};
    return {.reduction = std::get<Reduction>(operation), .scan = scan, .axis = axis};
  }
};

nb::bytearray results_of(auto&& start) {
  const detail::Bytes bytes = finished(start);
  return nb::bytearray(bytes.data(), bytes.size());
}

void bind_folds(nb::module_& m) {
  nb::enum_<Reduction>(m, "Reduction")
      .value("sum", Reduction::sum)
      .value("min", Reduction::min)
      .value("max", Reduction::max)
      .value("argmin", Reduction::argmin)
      .value("argmax", Reduction::argmax);
  nb::enum_<Scan>(m, "Scan")
      .value("inclusive", Scan::inclusive)
      .value("exclusive", Scan::exclusive);

  using Self = const OwnedFold&;
  nb::class_<OwnedFold>(m, "Fold")
      .def(
          "__init__",
          [](OwnedFold* self, std::variant<Reduction, std::string> operation,
             std::optional<Scan> scan, const std::vector<u64>& shape, std::optional<int> axis) {
            new (self) OwnedFold{std::move(operation), scan, axis ? Axis(shape, *axis) : Axis()};
          },
          nb::arg("operation"), nb::arg("scan").none(), nb::arg("shape"), nb::arg("axis").none())
      .def(
          "on_device",
          [](Self self, const AnyArray& values) {
            return finished([&] { return detail::fold(values, self.view()); });
          },
          Guarded())
      .def(
          "to_host",
          [](Self self, const AnyArray& values) {
            return results_of([&] { return detail::fold_to_host(values, self.view()); });
          },
          Guarded())
      .def(
          "reduce_host",
          [](Self self, const Device& device, nb::handle values, Element element) {
            const HostArray memory = borrow_elements(values, element);
            return results_of([&] { return detail::fold_to_host(device, memory, self.view()); });
          },
          Guarded())
      .def(
          "scan_host",
          [](Self self, const Device& device, nb::handle values, nb::handle out, Element element) {
            const HostArray from = borrow_elements(values, element);
            const HostArray to = borrow_elements(out, element, true);
            finished([&] { return detail::scan_on_host(device, from, to, self.view()); });
          },
          Guarded());
  m.def("elements_of", &detail::elements_of, Unlocked());
  m.def("with_triples", blocking(&detail::with_triples), Guarded());
}

}  // namespace

void bind_primitives(nb::module_& m) {
  bind_folds(m);
  m.def(
      "compact",
      [](const AnyArray& values, const AnyArray& flags) {
        return finished([&] { return compact_async(values, flags); });
      },
      Guarded());
  m.def("sort", blocking(&sort_async), Guarded());
  m.def("sort_by_key", blocking(&sort_by_key_async), Guarded());
  m.def(
      "argsort",
      [](const AnyArray& keys) -> AnyArray {
        return finished([&] { return argsort_async(keys); });
      },
      Guarded());
}

}  // namespace quire::python
