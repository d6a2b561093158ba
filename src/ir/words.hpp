// The words of WGSL that cannot be names.
#pragma once

#include <string_view>

namespace quire::ir {

bool is_keyword(std::string_view word);
/// Set aside by the specification, so that nothing may have it as a name.
bool is_reserved(std::string_view word);

}  // namespace quire::ir
