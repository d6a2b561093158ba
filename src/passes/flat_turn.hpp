// One turn of a loop as a plain block, which can be analysed and copied end to end.
#pragma once

#include "ir/edit.hpp"

namespace quire::passes {

/// A copy of the body and then the continuing block, of a loop that has no loop in it. There is no
/// `continue` or `break_if` in it, and no load of a local variable whose value a store has settled.
/// Nothing if the turn has no such form, or never reaches its end.
std::optional<ir::Block> flat_turn(ir::Module& module, const ir::Instruction& loop);

}  // namespace quire::passes
