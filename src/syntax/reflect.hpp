#pragma once

#include <quire/reflection.hpp>

#include "syntax/ast.hpp"

namespace quire::syntax {

/// Of a resolved module.
Reflection reflect(const Module& module);

/// The places of the module's resources, in the order in which `reflect` lists them.
std::vector<std::size_t> resource_places(const Module& module);

}  // namespace quire::syntax
