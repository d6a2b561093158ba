// Extensions and diagnostic filters.
#pragma once

#include "wgsl/check/context.hpp"

namespace quire::wgsl::check {

void check_directives(Context& context);

/// Checks the @diagnostic among `attributes`, and gives the severities in their range.
Severities filtered_by(Context& context, const syntax::Attributes& attributes);

/// Each is for something, spelled `what`, that not every source may use.
void require_f16(const Context& context, Span span, std::string_view what);
void require_subgroups(Context& context, Span span, std::string_view what);
void require_our_extensions(const Context& context, Span span, std::string_view what);

}  // namespace quire::wgsl::check
