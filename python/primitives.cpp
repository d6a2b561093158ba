// Reductions, scans and sorts.

#include "calls.hpp"
#include "loans.hpp"

namespace quire::python {

void bind_primitives(nb::module_& m) {
  m.def(
      "reduce",
      [](const AnyArray& values, int reduction) {
        return finished([&] { return reduce_async(values, static_cast<Reduction>(reduction)); });
      },
      Guarded());
  m.def(
      "scan",
      [](const AnyArray& values, int scan) {
        return finished([&] { return scan_async(values, static_cast<Scan>(scan)); });
      },
      Guarded());
  m.def(
      "reduce_host",
      [](const Device& device, nb::handle values, Element element, int reduction) {
        const HostArray memory = borrow_elements(values, element);
        return finished(
            [&] { return reduce_async(device, memory, static_cast<Reduction>(reduction)); });
      },
      Guarded());
  m.def(
      "scan_host",
      [](const Device& device, nb::handle values, Element element, nb::handle out,
         Element out_element, int scan) {
        const HostArray memory = borrow_elements(values, element);
        const HostArray sums = borrow_elements(out, out_element, true);
        finished([&] { return scan_async(device, memory, sums, static_cast<Scan>(scan)); });
      },
      Guarded());
  m.def(
      "compact",
      [](const AnyArray& values, const AnyArray& flags) {
        return finished([&] { return compact_async(values, flags); });
      },
      Guarded());
  m.def("sort", blocking(&sort_async), Guarded());
  m.def("sort_by_key", blocking(&sort_by_key_async), Guarded());
}

}  // namespace quire::python
