// A device array that has a shape binds by the rules of a host array.
#pragma once

#include <optional>

#include <quire/binding.hpp>

#include "convert/convert.hpp"

namespace quire {

/// For an array whose elements are its rows. Nothing, if that takes a look at its layout.
std::optional<Binding> bind_rows(const Resource& resource, const AnyArray& rows);

/// `layout` has no strides.
Binding bind_rows(const Resource& resource, const AnyArray& rows, const NdLayout& layout);

}  // namespace quire
