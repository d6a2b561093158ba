// From a job's dict to its bindings. The package first turns all that is not plain into what is.
#pragma once

#include "stores.hpp"

namespace quire::python {

using Given = nb::typed<nb::dict, nb::str, nb::any>;

struct Bindings {
  std::vector<Binding> all;
  Errands errands{};
};

/// `kept` is for a sequence, which outlives the call.
Bindings bindings_of(const Kernel& kernel, const Given& given, bool kept = false);

}  // namespace quire::python
