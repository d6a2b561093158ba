// The ways in which a pass changes or copies code.
#pragma once

#include <unordered_map>

#include "ir/builder.hpp"

namespace quire::ir {

/// Gives what is to stand for an instruction: itself, another value, or null to drop it. What it
/// builds comes just before, and has the instruction's span.
using Change = std::function<Value(Builder&, Instruction&)>;

/// Offers each instruction to `change`, after those in its blocks. Functions that `change` makes
/// are not offered.
void rewrite(Module& module, const Change& change);
void rewrite(Module& module, Function& function, const Change& change);

/// Makes each pointer's type follow from its variable's, once that has changed.
void refresh_pointer_types(Module& module);

/// The copy of each value. One that has none stands for itself.
using Copies = std::unordered_map<Value, Value>;
void copy(Builder& builder, std::span<Instruction* const> instructions, Copies& copies);

}  // namespace quire::ir
