// What a front end must know of a kernel to bind its language's arrays, and reflection does not
// say.
#pragma once

#include <quire/kernel.hpp>

namespace quire::detail {

/// Whether the entry point has any way to write to it, whatever its declaration allows.
QUIRE_API bool writes(const Kernel& kernel, const Resource& resource);

/// The resources that so many bindings without names stand for. Throws if they are too few or many.
QUIRE_API std::vector<const Resource*> in_order(const Kernel& kernel, std::size_t count);

}  // namespace quire::detail
