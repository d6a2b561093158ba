// Decides which values are written where they are used, and which get a `let`.
//
// A value that is used once, in its own block, is held back until then. That must not change the
// order of what reads and writes memory, and WGSL evaluates operands from left to right. So it is
// enough that held values are used in the order they were made, or that none of them writes.
#pragma once

#include "ir/module.hpp"

namespace quire::write {

class Inlining {
 public:
  /// `functions` come each after its callees.
  Inlining(const ir::Module& module, std::span<ir::Function* const> functions);

  /// If not, it is a statement or a `let`, at its own place.
  [[nodiscard]] bool is_inlined(const ir::Instruction& instruction) const {
    return facts_[instruction.id].inlined;
  }
  [[nodiscard]] bool is_used(const ir::Instruction& instruction) const {
    return facts_[instruction.id].uses > 0;
  }

 private:
  enum class Touch : std::uint8_t { none, reads, writes };

  struct Facts {
    /// A use in another block counts twice.
    u32 uses = 0;
    const ir::Block* home = nullptr;
    /// Of the whole expression, with what is inlined in it.
    Touch touch = Touch::none;
    u32 depth = 0;
    bool inlined = false;
    bool held = false;
  };

  [[nodiscard]] Touch own_touch(const ir::Instruction& instruction) const;
  void count_uses(const ir::Block& block, Touch& function);
  void decide(const ir::Block& block);
  void take_operands(const ir::Instruction& instruction);
  [[nodiscard]] bool takes_last_held(const ir::Instruction& instruction) const;
  /// Gives each value that is held a `let` after all.
  void release();

  std::vector<Facts> facts_;
  std::vector<Touch> functions_;
  /// The values that touch memory and await their use, in order. Some may have been taken since.
  ir::Values held_;
  bool holds_write_ = false;
};

}  // namespace quire::write
