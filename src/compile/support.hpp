#pragma once

#include "support/capabilities.hpp"
#include "wgsl/lower.hpp"

namespace quire::compile {

/// Refuses a valid kernel that needs more than the device has, at the place where it does.
void check_support(const wgsl::Lowered& kernel, std::span<const Resource> handles,
                   const Capabilities& device);

}  // namespace quire::compile
