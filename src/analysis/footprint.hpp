// What a short stretch of code does to memory, with its calls followed.
#pragma once

#include <unordered_set>

#include "ir/module.hpp"

namespace quire::analysis {

struct Footprint {
  /// Variables. A call writes all that it is given a pointer to.
  std::unordered_set<ir::Value> read;
  std::unordered_set<ir::Value> written;
  bool has_atomic = false;
  /// With each call written out.
  u64 size = 0;
};

class Footprints {
 public:
  /// `owners` has, for each binding, the one whose memory it uses, which is most often itself.
  Footprints(const ir::Module& module, ir::Values owners, u64 most_size);

  /// Nothing if it is too long, or has a loop, a barrier or a subgroup operation.
  [[nodiscard]] std::optional<Footprint> of(std::span<ir::Instruction* const> code) const;
  /// Without its own variables. It must be called by code that has a footprint.
  [[nodiscard]] const Footprint& of(const ir::Function& callee) const {
    return functions_[callee.id].value();
  }

  /// Whether a variable holds the same all through the code that has a footprint.
  [[nodiscard]] bool is_stable(ir::Value variable, const Footprint& during) const;

  /// The variable that stands for this one's memory in a footprint.
  [[nodiscard]] ir::Value owner_of(ir::Value variable) const;

 private:
  bool add(std::span<ir::Instruction* const> code, Footprint& all) const;
  bool add(const ir::Instruction& instruction, Footprint& all) const;

  ir::Values owners_;
  u64 most_size_;
  /// By id.
  std::vector<std::optional<Footprint>> functions_;
};

}  // namespace quire::analysis
