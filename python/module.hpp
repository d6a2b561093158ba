// The extension module: the public C++ interface, for the package in quire/ to build on.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <nanobind/typing.h>
#include <quire/quire.hpp>

#include "support/numbers.hpp"

namespace quire::python {

namespace nb = nanobind;

/// Reads an enumeration as its word.
template <class Class, class Enumeration>
auto named(Enumeration Class::* member) {
  return [member](const Class& self) { return name_of(self.*member); };
}

/// A `__repr__` that shows those attributes.
inline auto showing(std::vector<const char*> names) {
  return [names = std::move(names)](nb::handle self) {
    std::string text;
    for (const char* name : names)
      text +=
          fmt::format("{}{}={}", text.empty() ? "" : ", ", name, nb::repr(self.attr(name)).c_str());
    return fmt::format("{}({})", nb::str(self.type().attr("__name__")).c_str(), text);
  };
}

void bind_calls(nb::module_& m);
void bind_reflection(nb::module_& m);
void bind_arrays(nb::module_& m);
void bind_primitives(nb::module_& m);
void bind_dlpack(nb::module_& m);
void bind_textures(nb::module_& m);
void bind_stores(nb::module_& m);
void bind_bindings(nb::module_& m);
void bind_parts(nb::module_& m);
void bind_jobs(nb::module_& m);
void bind_device(nb::module_& m);

}  // namespace quire::python
