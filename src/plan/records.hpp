// Whether a host type lies in memory as a WGSL type does.
#pragma once

#include <quire/reflection.hpp>

#include "support/numbers.hpp"

namespace quire::plan {

/// The bytes up to the end of the last scalar.
u64 unpadded_bytes(const Type& type);

/// What all of its numbers are, as far as they are declared; `none` for a mixture.
Scalar scalar_throughout(Element element);

/// The first way in which the members that QUIRE_RECORD has named differ from the kernel's, or
/// nothing. They are matched by name.
std::string difference_between(const Type& type, Element element);

}  // namespace quire::plan
