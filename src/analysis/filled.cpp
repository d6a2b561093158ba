// The code that every invocation runs up to the first barrier is followed, and the indices of its
// stores are worked out for each invocation.

#include "analysis/filled.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "analysis/bounds.hpp"

namespace quire::analysis {

using ir::Op;

namespace {

/// Of the calls that are followed, and of an index.
constexpr u32 deepest_opening = 12;
constexpr u64 most_opening_work = u64{1} << 18;

/// The workgroup variable that an instruction reads or writes, or null.
ir::Value workgroup_variable_of(const ir::Instruction& access) {
  if (access.is_part() || access.operands.empty()) return nullptr;
  const ir::Type& type = *access.operands[0]->type;
  return type.is_pointer() && type.space == ir::Space::workgroup ? ir::root_of(access.operands[0])
                                                                 : nullptr;
}

bool only_stores(const ir::Instruction& access) {
  return access.is(Op::store) || access.is(Op::atomic_store);
}

/// Of the arrays that a variable is, from the outermost. What the innermost holds is a cell.
std::vector<u32> extents_of(ir::Value variable) {
  std::vector<u32> extents;
  for (const ir::Type* type = variable->type->element; type->is(ir::Type::Kind::array);
       type = type->element) {
    extents.push_back(type->count);
  }
  return extents;
}

/// The parts that a pointer takes, from its variable on.
ir::Values path_of(ir::Value pointer) {
  ir::Values path;
  for (; pointer->is_part(); pointer = pointer->operands[0]) path.insert(path.begin(), pointer);
  return path;
}

class Opening {
 public:
  Opening(const ir::Module& module, std::span<ir::Function* const> functions) : module_(module) {
    for (const ir::Function* function : functions) {
      ir::each_instruction(function->body, [&](const ir::Instruction& one) {
        if (cooperates(one) || workgroup_variable_of(one)) cooperating_.insert(function);
      });
    }
  }

  /// For each variable that is not read before the barrier, the cells that are stored to.
  std::map<ir::Value, std::vector<bool>> stored_cells() {
    if (follow(*module_.entry, 0) != End::barrier) return {};
    for (ir::Value variable : read_) stored_.erase(variable);
    return std::move(stored_);
  }

 private:
  enum class End : std::uint8_t { returned, barrier, lost };

  [[nodiscard]] bool cooperates(const ir::Instruction& one) const {
    return one.is(Op::call) ? cooperating_.contains(&one.callee())
                            : ir::effect_of(one.op) == ir::Effect::barrier;
  }

  End follow(const ir::Function& function, u32 depth) {
    for (ir::Value statement : function.body) {
      if (++work_ > most_opening_work || depth > deepest_opening) return End::lost;
      if (statement->is(Op::workgroup_barrier)) return End::barrier;
      if (statement->is(Op::return_)) break;
      if (statement->is(Op::call) && cooperates(*statement)) {
        for (std::size_t i = 0; i < statement->operands.size(); ++i)
          arguments_[statement->callee().parameters[i]] = statement->operands[i];
        if (const End end = follow(statement->callee(), depth + 1); end != End::returned)
          return end;
      } else if (only_stores(*statement) && workgroup_variable_of(*statement)) {
        note_store(statement->operands[0]);
      } else if (!note_reads(statement)) {
        return End::lost;
      }
    }
    return End::returned;
  }

  /// False if some invocations may go another way from here.
  bool note_reads(ir::Value statement) {
    bool stay_together = true;
    ir::each_instruction({&statement, 1}, [&](const ir::Instruction& one) {
      ++work_;
      stay_together &= !one.is(Op::return_) && !cooperates(one);
      if (ir::Value variable = workgroup_variable_of(one); variable && !only_stores(one))
        read_.insert(variable);
    });
    return stay_together;
  }

  void note_store(ir::Value pointer) {
    const std::vector extents = extents_of(ir::root_of(pointer));
    const ir::Values path = path_of(pointer);
    if (path.size() != extents.size()) return;
    std::size_t cells = 1;
    for (const u32 extent : extents) cells *= extent;
    std::vector<bool>& stored = stored_[ir::root_of(pointer)];
    stored.resize(cells);
    const auto [x, y, z] = module_.workgroup_size;
    for (thread_ = 0; thread_ < x * y * z; ++thread_) {
      std::size_t cell = 0;
      for (std::size_t i = 0; i < path.size(); ++i) {
        const Interval index = value_of(path[i]->operands[1], 0, 0);
        if (!index.is_exact() || !index.is_within({0, extents[i] - 1})) return;
        cell = cell * extents[i] + static_cast<std::size_t>(index.low);
      }
      stored[cell] = true;
    }
  }

  /// Of one component, in the invocation `thread_`.
  Interval value_of(ir::Value value, u32 lane, u32 depth) {
    if (const std::optional known = ir::known_integer(*value)) return {*known, *known};
    if (++work_ > most_opening_work || depth > deepest_opening) return {};
    const ir::Values& operands = value->operands;
    const auto inner = [&](ir::Value one, u32 its_lane) {
      return value_of(one, its_lane, depth + 1);
    };
    if (value->is(Op::parameter))
      return arguments_.contains(value) ? inner(arguments_[value], lane) : input(*value, lane);
    if (value->is(Op::member) && operands[0]->is(Op::construct))
      return inner(operands[0]->operands[value->index()], lane);
    if (value->is(Op::element) && operands[0]->type->is_plain()) {
      const std::optional known = ir::known_integer(*operands[1]);
      return known ? inner(operands[0], static_cast<u32>(*known)) : Interval{};
    }
    const auto is_word = [](ir::Value one) {
      return one->type->is(ir::Type::Kind::scalar) && has_intervals(one->type->scalar);
    };
    if (!is_word(value) || !std::ranges::all_of(operands, is_word)) return {};
    if (value->is(Op::convert)) {
      const Interval given = inner(operands[0], 0);
      return given.is_within(any_of_type(value->type->scalar)) ? given : Interval{};
    }
    if (!ir::is_operator(value->op) && !value->is(Op::min)) return {};
    std::array<Interval, 3> given;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      given[i] = inner(operands[i], 0);
      if (!given[i].is_exact()) return {};
    }
    return result_of(value->op, value->type->scalar, given);
  }

  [[nodiscard]] Interval input(const ir::Instruction& parameter, u32 lane) const {
    if (parameter.input() == ir::Input::local_invocation_index) return {thread_, thread_};
    if (parameter.input() != ir::Input::local_invocation_id) return {};
    const auto [x, y, z] = module_.workgroup_size;
    const u32 id = std::array{thread_ % x, thread_ / x % y, thread_ / x / y}.at(lane);
    return {id, id};
  }

  const ir::Module& module_;
  /// Those with a barrier or workgroup memory.
  std::unordered_set<const ir::Function*> cooperating_;
  std::unordered_map<ir::Value, ir::Value> arguments_;
  std::map<ir::Value, std::vector<bool>> stored_;
  std::unordered_set<ir::Value> read_;
  u32 thread_ = 0;
  u64 work_ = 0;
};

/// For each variable that is read, the indices that may be on each axis.
std::map<ir::Value, std::vector<Interval>> read_boxes(const ir::Module& module,
                                                      std::span<ir::Function* const> functions) {
  const Bounds bounds(module, [](const ir::Instruction& one) {
    return one.is(Op::element) && one.type->is_pointer() && one.type->space == ir::Space::workgroup;
  });
  std::map<ir::Value, std::vector<Interval>> boxes;
  for (const ir::Function* function : functions) {
    ir::each_instruction(function->body, [&](const ir::Instruction& access) {
      ir::Value variable = workgroup_variable_of(access);
      if (variable == nullptr || only_stores(access)) return;
      const ir::Values path = path_of(access.operands[0]);
      std::vector<Interval>& box = boxes[variable];
      box.resize(extents_of(variable).size(), no_numbers);
      for (std::size_t i = 0; i < box.size(); ++i)
        box[i] = hull(box[i], i < path.size() ? bounds.operands_of(*path[i])[1] : Interval{});
    });
  }
  return boxes;
}

bool covers(const std::vector<bool>& stored, std::span<const u32> extents,
            std::span<const Interval> box) {
  for (std::size_t cell = 0; cell < stored.size(); ++cell) {
    bool is_read = true;
    for (std::size_t rest = cell, axis = box.size(); axis-- > 0; rest /= extents[axis])
      is_read &= box[axis].has(static_cast<i64>(rest % extents[axis]));
    if (is_read && !stored[cell]) return false;
  }
  return true;
}

}  // namespace

ir::Values filled_variables(const ir::Module& module) {
  const std::vector functions = ir::functions_of(module);
  const auto stored = Opening(module, functions).stored_cells();
  if (stored.empty()) return {};
  ir::Values filled;
  for (const auto& [variable, box] : read_boxes(module, functions)) {
    if (stored.contains(variable) && covers(stored.at(variable), extents_of(variable), box))
      filled.push_back(variable);
  }
  return filled;
}

}  // namespace quire::analysis
