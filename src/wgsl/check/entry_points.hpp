// The rules for an entry point together with all that it reaches.
#pragma once

#include "wgsl/check/context.hpp"

namespace quire::wgsl::check {

/// The ids of the compute entry points, or of the one that `name` names if it is not empty.
std::vector<u32> compute_entry_points(const Context& context, std::string_view name = "");

/// The one that the options ask for.
const Declaration& choose_entry_point(const Context& context);

/// Passes on to the declaration just checked what those that it uses are barred from. For an entry
/// point, its own stage must not be among those.
void check_stage_restrictions(Context& context, const Declaration& declaration);

/// The ids of all resources, in order of group and binding.
std::vector<u32> sorted_resources(const Context& context);

/// No entry point uses two of the sorted `resources` that are in one place. `in_use` tells the
/// declarations that are to run.
void check_resources_differ(Context& context, std::span<const u32> resources,
                            const std::vector<bool>& in_use);

}  // namespace quire::wgsl::check
