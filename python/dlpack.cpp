// Arrays to and from other libraries, by DLPack.

#include "calls.hpp"

namespace quire::python {

void bind_dlpack(nb::module_& /*m*/) {}

}  // namespace quire::python
