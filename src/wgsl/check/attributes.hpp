#pragma once

#include "wgsl/check/context.hpp"

namespace quire::wgsl::check {

/// Each must be of an `allowed` kind, and only @diagnostic may repeat. One that is tolerated
/// regardless has no effect. `owner` is what they are on, such as "a struct".
void check_placement(Context& context, const syntax::Attributes& attributes,
                     std::initializer_list<Attribute::Kind> allowed, std::string_view owner);

/// The value of one that takes a constant integer, if it is there.
std::optional<u32> integer_attribute(Context& context, const syntax::Attributes& attributes,
                                     Attribute::Kind kind);

/// An axis is 0 where it depends on an override that has no value.
std::array<u32, 3> check_workgroup_size(Context& context, const Attribute& attribute);

}  // namespace quire::wgsl::check
