// What a checked source declares, in the public types.
#pragma once

#include "wgsl/check/context.hpp"

namespace quire::wgsl::check {

/// All but its entry points. `resources` are ids, in order.
Reflection reflect_globals(const Context& context, std::span<const u32> resources);

/// `resources` are those that it uses.
EntryPoint reflect_entry_point(const Context& context, const Declaration& entry,
                               const std::vector<bool>& reached, std::span<const u32> resources);

}  // namespace quire::wgsl::check
