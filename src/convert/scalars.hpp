// Reading and writing one scalar of any type.
#pragma once

#include <string_view>

#include "convert/convert.hpp"

namespace quire::convert {

Number load(const std::byte* from, Scalar scalar, bool big_endian);

/// Gives whether the value was rounded. Throws, naming `what`, if it does not fit.
bool store(Number value, std::byte* to, Scalar scalar, bool big_endian, std::string_view what);

}  // namespace quire::convert
