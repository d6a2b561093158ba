// Arrays and mirrors. Host memory comes as a contiguous NumPy array.

#include "calls.hpp"
#include "loans.hpp"
#include "support/host_memory.hpp"

namespace quire::python {

namespace {

Future<> start_reading(const AnyArray& array, nb::handle into) {
  const HostArray memory = borrow_bytes(into, true);
  return pending(unlocked([&] { return array.read_async(0, memory); }));
}

/// A blocking method that sends `values`.
auto sending(auto start) {
  return [start](const AnyArray& self, nb::handle values) {
    const HostArray memory = borrow_bytes(values);
    finished([&] { return std::invoke(start, self, memory); });
  };
}

void bind_any_array(nb::module_& m) {
  nb::class_<Element>(m, "Element").def(nb::init<u32, Scalar>());
  nb::class_<AnyArray>(m, "Array")
      .def(nb::init<const Device&, Element>())
      .def("device", &AnyArray::device)
      .def("size", &AnyArray::size)
      .def("capacity", &AnyArray::capacity, Unlocked())
      .def("page_count", &AnyArray::page_count, Unlocked())
      .def("view", &AnyArray::view)
      .def("slice", &AnyArray::slice)
      .def("resize", blocking(&AnyArray::resize_async), Guarded())
      .def("reserve", blocking(&AnyArray::reserve_async), Guarded())
      .def("shrink_to_fit", blocking(&AnyArray::shrink_to_fit_async), Guarded())
      .def("copy_from", blocking(&AnyArray::copy_from_async), Guarded())
      .def("start_reading", &start_reading, Guarded())
      .def("write", sending([](const AnyArray& self, const HostArray& values) {
             return self.write_async(0, values);
           }),
           Guarded())
      .def("append", sending(&AnyArray::append_async), Guarded())
      .def("fill", sending(&AnyArray::fill_async), Guarded())
      .def(
          "scatter",
          [](const AnyArray& self, nb::handle indices, nb::handle values) {
            const HostArray places = borrow_elements(indices, element_of<i64>);
            const HostArray memory = borrow_bytes(values);
            finished([&] { return self.scatter_async(places, memory); });
          },
          Guarded());
}

void bind_mirror(nb::module_& m) {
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
      .def(
          "set",
          [](AnyMirror& self, u64 first, nb::handle values) {
            const HostArray memory = borrow_bytes(values);
            const std::span bytes = self.edit(first, memory.bytes / self.array().element().bytes);
            std::copy_n(bytes_of(memory).begin(), bytes.size(), bytes.begin());
          },
          Guarded())
      .def(
          // The changes are taken with the GIL, which keeps other threads' edits out.
          "flush", [](AnyMirror& self) { finished(detail::take_changes(self)); }, Guarded());
}

}  // namespace

void bind_arrays(nb::module_& m) {
  bind_any_array(m);
  bind_mirror(m);
}

}  // namespace quire::python
