// What WebGPU lets each texture format be used for, natively and in a browser.
#pragma once

#include <functional>

#include "support/capabilities.hpp"

namespace quire::backend {

/// `has` is asked about features by their names in the specification.
std::array<Uses, format_count> webgpu_format_uses(const std::function<bool(const char*)>& has);

}  // namespace quire::backend
