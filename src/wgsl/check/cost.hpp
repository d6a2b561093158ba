// A short source can stand for a vast program: drivers write out every call, and copy a constant
// wherever it is used. The counts are kept during the walk, so that they bound its time too.
#pragma once

#include "wgsl/check/context.hpp"

namespace quire::wgsl::check {

/// These three add to the declaration being checked.
void count_operations(Context& context, u64 count);
/// A variable in the function or the private address space.
void count_variable(Context& context, const Type& type);
void count_call(Context& context, const Global& callee);

/// The operations of copying a value, past the one that any expression counts for.
u64 copy_operations(const Type* type);

/// Refuses a type of which one value would be too large.
void limit_value(const Context& context, const Type* type, Span span);

void limit_entry_point(const Context& context, const Declaration& entry,
                       const std::vector<bool>& reached);

}  // namespace quire::wgsl::check
