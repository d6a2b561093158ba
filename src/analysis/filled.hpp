// Most kernels fill their workgroup memory before their first barrier, and so never see its zeros.
#pragma once

#include "ir/module.hpp"

namespace quire::analysis {

/// The workgroup variables of which every element that may be read has been stored to by then.
ir::Values filled_variables(const ir::Module& module);

}  // namespace quire::analysis
