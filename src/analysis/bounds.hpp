// The intervals that the operands of instructions are sure to lie in, whatever the job and whatever
// is in memory. They hold where an instruction stands, under the conditions that lead to it, and so
// not for code that is moved afterwards.
#pragma once

#include <functional>
#include <unordered_map>

#include "analysis/interval.hpp"

namespace quire::analysis {

class Bounds {
 public:
  using Filter = std::function<bool(const ir::Instruction&)>;
  /// Of the first two, each over all its components.
  using Operands = std::array<Interval, 2>;

  /// It looks only at the functions that bear on the instructions that are wanted.
  Bounds(const ir::Module& module, const Filter& is_wanted);

  [[nodiscard]] bool is_empty() const { return operands_.empty(); }
  /// Anything, for an instruction that was not wanted or that cannot be reached.
  [[nodiscard]] Operands operands_of(const ir::Instruction& instruction) const {
    const auto found = operands_.find(&instruction);
    return found == operands_.end() ? Operands{} : found->second;
  }

 private:
  std::unordered_map<const ir::Instruction*, Operands> operands_;
};

}  // namespace quire::analysis
