// The local variables that count the turns of loops, where their values are known.
#pragma once

#include <unordered_map>

#include "ir/module.hpp"

namespace quire::analysis {

/// Of a loop such as `for (var i = 0; i < 8; i++)`, which makes at least one turn.
struct Counter {
  ir::Value variable;
  i64 first;
  i64 last;
  i64 step;
};

/// Of a loop whose counter starts from a constant, and is changed by one and compared with one,
/// such as `for (var s = 128u; s > 0; s >>= 1)` or the same with `while`.
struct Schedule {
  ir::Value variable;
  /// At the start of each turn, and then at the end.
  std::vector<i64> values;
  /// The loop's body, without its test and its update.
  std::span<ir::Instruction* const> work;
};

class Variables {
 public:
  explicit Variables(const ir::Function& function) { survey(function.body); }

  [[nodiscard]] std::optional<Counter> counter_of(const ir::Instruction& loop) const;
  /// Nothing if it makes more turns than `most`.
  [[nodiscard]] std::optional<Schedule> schedule_of(const ir::Instruction& loop, u64 most) const;

 private:
  struct Form;

  [[nodiscard]] std::optional<Form> form_of(const ir::Instruction& loop) const;
  void survey(const ir::Block& block);

  /// Stores, and calls that are given a pointer.
  std::unordered_map<const ir::Instruction*, u32> writes_;
  /// The block that holds each variable and each loop.
  std::unordered_map<const ir::Instruction*, const ir::Block*> homes_;
};

}  // namespace quire::analysis
