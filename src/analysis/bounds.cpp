// Each function is run on intervals in place of numbers, after its callers, which give it the hull
// of their arguments. A loop starts from a guess at how far its variables reach, and the guess is
// proved if one turn stays within it. If not it is widened, and the outermost loop is run again, so
// that nesting does not multiply the runs.

#include "analysis/bounds.hpp"

#include <map>
#include <ranges>
#include <utility>

#include "analysis/cells.hpp"

namespace quire::analysis {

using ir::Op;

namespace {

/// Of one outermost loop. In the last, its variables may hold anything.
constexpr u32 most_loop_runs = 5;
/// A function this small, with what it calls, is run anew for the result of each call.
constexpr u64 most_rerun_size = 48;
constexpr u32 most_condition_depth = 8;
/// For each instruction. Past this, nothing is claimed of the module.
constexpr u64 most_changes_brought = 64;

constexpr u32 most_cells = 4;
using Components = std::array<Interval, most_cells>;
constexpr Components no_components{no_numbers, no_numbers, no_numbers, no_numbers};

/// A scalar, a vector and a small struct of scalars have one for each. All else has none.
u32 cell_count(const ir::Type* type) {
  if (type == nullptr) return 0;
  if (type->is_plain()) return has_intervals(type->scalar) ? type->count : 0;
  const auto is_one_cell = [](const ir::Type::Member& member) {
    return member.type->is(ir::Type::Kind::scalar) && has_intervals(member.type->scalar);
  };
  return type->members.size() <= most_cells && std::ranges::all_of(type->members, is_one_cell)
             ? static_cast<u32>(type->members.size())
             : 0;
}

Interval any_in_cell(const ir::Type* type, u32 lane) {
  return any_of_type(type->is_plain() ? type->scalar : type->part(lane)->scalar);
}

/// Which part of its operand a `member` or an `element` is, if that is known.
std::optional<u32> lane_of(const ir::Instruction& part) {
  if (part.is(Op::member)) return part.index();
  const std::optional index = ir::known_integer(*part.operands[1]);
  if (!index || *index < 0 || *index >= ir::whole_of(part).count) return std::nullopt;
  return static_cast<u32>(*index);
}

Interval input_interval(const ir::Instruction& parameter, u32 lane, std::array<u32, 3> size) {
  const i64 invocations = i64{size[0]} * size[1] * size[2];
  switch (parameter.input()) {
    case ir::Input::local_invocation_id: return {0, size[lane] - 1};
    case ir::Input::local_invocation_index:
    case ir::Input::subgroup_id: return {0, invocations - 1};
    case ir::Input::num_subgroups: return {1, invocations};
    case ir::Input::subgroup_invocation_id: return {0, widest_subgroup - 1};
    case ir::Input::subgroup_size: return {1, widest_subgroup};
    default: return any_in_cell(parameter.type, lane);
  }
}

/// The constant that a loop's counter is compared with, if that test would not bound it at the
/// start of a turn: one that is made at the end, or one for equality.
std::optional<i64> stop_of(const ir::Instruction& loop) {
  const ir::Block& body = loop.blocks[0];
  const ir::Block& update = loop.blocks[1];
  ir::Value test = nullptr;
  if (!update.empty() && update.back()->is(Op::break_if)) {
    test = update.back()->operands[0];
  } else if (body.size() > 1 && (body[1]->is(Op::not_equal) || body[1]->is(Op::equal))) {
    test = body[1];
  }
  if (test == nullptr || !is_comparison(test->op) || cell_count(test->operands[1]->type) == 0)
    return std::nullopt;
  return ir::known_integer(*test->operands[1]);
}

/// How far a variable seems to go in a loop that stores `next` in it.
Interval guess_reach(const ir::Instruction& next, std::optional<i64> stop) {
  bool rises = next.is(Op::add) || next.is(Op::multiply) || next.is(Op::shift_left);
  if (!rises && !next.is(Op::subtract) && !next.is(Op::divide) && !next.is(Op::shift_right))
    return no_numbers;
  if (ir::known_integer(*next.operands[1]).value_or(0) < 0) rises = !rises;
  return rises ? Interval{no_numbers.low, stop ? *stop - 1 : INT64_MAX}
               : Interval{stop ? *stop + 1 : INT64_MIN, no_numbers.high};
}

/// For `a - a / b * b`, which is how a signed remainder is written, the division.
ir::Value division_in_remainder(const ir::Instruction& difference) {
  if (!difference.is(Op::subtract) || !difference.operands[1]->is(Op::multiply)) return nullptr;
  const ir::Values& factors = difference.operands[1]->operands;
  const bool matches = factors[0]->is(Op::divide) &&
                       factors[0]->operands[0] == difference.operands[0] &&
                       factors[0]->operands[1] == factors[1];
  return matches ? factors[0] : nullptr;
}

class BoundsFinder {
 public:
  using Found = std::unordered_map<const ir::Instruction*, Bounds::Operands>;

  explicit BoundsFinder(const ir::Module& module)
      : module_(module), functions_(module.function_count()), wanted_(module.instruction_count()) {}

  Found run(const Bounds::Filter& is_wanted) {
    const std::vector order = ir::functions_of(module_);
    for (const ir::Function* function : order) measure(*function, is_wanted);
    if (!facts_of(*module_.entry).leads_to_wanted) return {};

    first_cells_.resize(module_.instruction_count(), Cells::none);
    for (const ir::Function* function : std::views::reverse(order)) {
      const FunctionFacts& facts = facts_of(*function);
      if (!facts.leads_to_wanted && !facts.gives_result) continue;
      for (ir::Value parameter : function->parameters) add_cells(*parameter, parameter->type);
      survey(function->body);
    }
    for (const ir::Function* function : order) summarize(*function);

    is_recording_ = true;
    for (const ir::Function* function : std::views::reverse(order)) {
      const FunctionFacts& facts = facts_of(*function);
      if (function == module_.entry) {
        run_function(*function, [&](std::size_t i, u32 lane) {
          return input_interval(*function->parameters[i], lane, module_.workgroup_size);
        });
      } else if (facts.is_called) {
        run_function(*function, [&](std::size_t i, u32 lane) { return facts.arguments[i][lane]; });
      }
    }
    return is_exhausted() ? Found{} : std::move(found_);
  }

 private:
  struct FunctionFacts {
    bool leads_to_wanted = false;
    /// To a function that is run.
    bool gives_result = false;
    bool is_called = false;
    /// With its callees, and no further than just past `most_rerun_size`.
    u64 size = 0;
    std::vector<Components> arguments{};
    /// For any arguments.
    Components result{};
  };

  /// What a cell that a loop writes may hold at the start of a turn, besides what it came in with.
  struct Reach {
    Interval possible;
    Interval guess = no_numbers;
    bool was_exceeded = false;
  };
  using Reaches = std::map<Cells::Id, Reach>;

  struct OpenLoop {
    Reaches* reaches;
    /// Cells from here on are of what is declared in it.
    Cells::Id first_own;
    std::optional<i64> stop;
  };

  /// The two sides of an `&&` or an `||` that is a branch. Within that branch, `right` is null.
  struct Junction {
    Op op;
    ir::Value left;
    ir::Value right;
  };

  FunctionFacts& facts_of(const ir::Function& function) { return functions_[function.id]; }

  [[nodiscard]] bool is_exhausted() const {
    return cells_.changes_brought() > most_changes_brought * module_.instruction_count();
  }

  // Before anything is run.

  void measure(const ir::Function& function, const Bounds::Filter& is_wanted) {
    FunctionFacts& facts = facts_of(function);
    ir::each_instruction(function.body, [&](const ir::Instruction& instruction) {
      if (is_wanted(instruction)) wanted_[instruction.id] = facts.leads_to_wanted = true;
      facts.size += instruction.is(Op::loop) ? most_rerun_size + 1 : 1;
      if (!instruction.is(Op::call)) return;
      facts.leads_to_wanted |= facts_of(instruction.callee()).leads_to_wanted;
      facts.size += facts_of(instruction.callee()).size;
    });
    facts.size = std::min(facts.size, most_rerun_size + 1);
  }

  void add_cells(const ir::Instruction& value, const ir::Type* type) {
    if (const u32 count = cell_count(type)) first_cells_[value.id] = cells_.add(count);
  }

  void survey(const ir::Block& block) {
    for (std::size_t i = 0; i < block.size(); ++i) {
      const ir::Instruction& one = *block[i];
      add_cells(one, one.is(Op::var) ? one.type->element : one.type);
      if (one.is_part() && one.type->is_pointer() && has_cells(one.operands[0])) {
        if (const auto lane = lane_of(one))
          first_cells_[one.id] = first_cells_[one.operands[0]->id] + *lane;
      }
      if (one.is(Op::call) && cell_count(one.type) > 0) facts_of(one.callee()).gives_result = true;
      if (one.is(Op::if_) && i >= 2 && i + 1 < block.size())
        note_junction(*block[i - 2], *block[i - 1], one, *block[i + 1]);
      each_written(one, [&](Cells::Id cell, Interval possible, u32 /*lane*/, ir::Value stored) {
        note_write(cell, possible, stored);
      });
      if (one.is(Op::loop)) open_loops_.push_back({&loops_[&one], cells_.add(0), stop_of(one)});
      for (const ir::Block& inner : one.blocks) survey(inner);
      if (one.is(Op::loop)) open_loops_.pop_back();
    }
  }

  void note_write(Cells::Id cell, Interval possible, ir::Value stored) {
    for (const OpenLoop& loop : std::views::reverse(open_loops_)) {
      if (cell >= loop.first_own) return;
      Interval& guess = loop.reaches->try_emplace(cell, Reach{possible}).first->second.guess;
      guess = hull(guess, stored == nullptr ? possible : guess_reach(*stored, loop.stop));
    }
  }

  /// Recognizes what `Builder::short_circuit` makes.
  void note_junction(const ir::Instruction& flag, const ir::Instruction& before,
                     const ir::Instruction& branch, const ir::Instruction& after) {
    const auto is_on_flag = [&](const ir::Instruction& access, Op op) {
      return access.is(op) && access.operands[0] == &flag;
    };
    if (!flag.is(Op::var) || flag.operands.empty() || !is_on_flag(before, Op::load) ||
        !is_on_flag(after, Op::load) || branch.operands[0] != &before ||
        branch.blocks[0].empty() == branch.blocks[1].empty()) {
      return;
    }
    const bool is_and = branch.blocks[1].empty();
    const ir::Instruction& last = *branch.blocks[is_and ? 0 : 1].back();
    if (!is_on_flag(last, Op::store)) return;
    const Op op = is_and ? Op::bit_and : Op::bit_or;
    junctions_[&before] = {op, flag.operands[0], nullptr};
    junctions_[&after] = {op, flag.operands[0], last.operands[1]};
  }

  void summarize(const ir::Function& function) {
    FunctionFacts& facts = facts_of(function);
    if (!facts.gives_result || facts.size <= most_rerun_size) return;
    // Its loops may reach less far with the arguments that it is really given.
    std::vector<std::pair<const ir::Instruction*, Reaches>> guesses;
    ir::each_instruction(function.body, [&](const ir::Instruction& one) {
      if (one.is(Op::loop)) guesses.emplace_back(&one, loops_.at(&one));
    });
    facts.result = run_function(function, [&](std::size_t i, u32 lane) {
      return any_in_cell(function.parameters[i]->type, lane);
    });
    for (auto& [loop, reaches] : guesses) loops_[loop] = std::move(reaches);
  }

  // Cells. A pointer has those of what it points to. A scalar stands for every lane.

  [[nodiscard]] bool has_cells(ir::Value value) const {
    return first_cells_[value->id] != Cells::none;
  }

  [[nodiscard]] Cells::Id cell_of(ir::Value value, u32 lane) const {
    if (!has_cells(value)) return Cells::none;
    return first_cells_[value->id] + (value->type->is(ir::Type::Kind::scalar) ? 0 : lane);
  }

  /// For a value whose type has cells.
  [[nodiscard]] Interval read(ir::Value value, u32 lane) const {
    if (!value->is(Op::constant)) return cells_[cell_of(value, lane)];
    const auto& scalars = value->constant().scalars;
    const i64 number = scalars[scalars.size() == 1 ? 0 : lane].integer;
    return {number, number};
  }

  [[nodiscard]] Interval read_whole(ir::Value value) const {
    const u32 count = cell_count(value->type);
    Interval all = count == 0 ? Interval{} : no_numbers;
    for (u32 lane = 0; lane < count; ++lane) all = hull(all, read(value, lane));
    return all;
  }

  /// Visits each cell that an instruction may write, with the value that it surely stores or null.
  template <typename Visit>
  void each_written(const ir::Instruction& instruction, const Visit& visit) const {
    if (!instruction.is(Op::store) && !instruction.is(Op::call)) return;
    for (ir::Value pointer : instruction.operands) {
      if (!pointer->type->is_pointer()) continue;
      const bool is_sure = instruction.is(Op::store) && has_cells(pointer);
      if (!is_sure) pointer = ir::root_of(pointer);
      if (!has_cells(pointer)) continue;
      const ir::Type* type = pointer->type->element;
      for (u32 lane = 0; lane < cell_count(type); ++lane) {
        visit(cell_of(pointer, lane), any_in_cell(type, lane), lane,
              is_sure ? instruction.operands[1] : nullptr);
      }
    }
  }

  // Control.

  /// Gives its result.
  Components run_function(const ir::Function& function,
                          const std::function<Interval(std::size_t, u32)>& argument) {
    for (std::size_t i = 0; i < function.parameters.size(); ++i) {
      ir::Value parameter = function.parameters[i];
      for (u32 lane = 0; lane < cell_count(parameter->type); ++lane)
        cells_.define(cell_of(parameter, lane), argument(i, lane));
    }
    const Components of_caller = std::exchange(returned_, no_components);
    const Cells::Mark start = cells_.mark();
    walk(function.body);
    cells_.undo(start);
    is_reached_ = true;
    return std::exchange(returned_, of_caller);
  }

  void walk(const ir::Block& block) {
    for (ir::Value instruction : block) {
      if (!is_reached_ || is_exhausted()) return;
      const ir::Values& operands = instruction->operands;
      if (is_recording_ && wanted_[instruction->id]) {
        Bounds::Operands& found = found_[instruction];
        for (std::size_t i = 0; i < std::min(found.size(), operands.size()); ++i)
          found[i] = read_whole(operands[i]);
      }
      switch (instruction->op) {
        case Op::if_:
        case Op::switch_: choose(*instruction); break;
        case Op::loop: is_in_loop_ ? take_turn(*instruction) : settle(*instruction); break;
        case Op::break_: jump_to(*break_target_); break;
        case Op::continue_: jump_to(*continue_target_); break;
        case Op::break_if:
          cells_.arrive(*break_target_);
          assume(operands[0], 0, false, 0);
          break;
        case Op::return_: give_result(operands); break;
        default: execute(*instruction);
      }
    }
  }

  void jump_to(Cells::Meeting& meeting) {
    if (std::exchange(is_reached_, false)) cells_.arrive(meeting);
  }

  void resume(Cells::Meeting& meeting) {
    cells_.resume(meeting);
    is_reached_ = meeting.arrivals > 0;
  }

  void give_result(const ir::Values& operands) {
    for (u32 lane = 0; !operands.empty() && lane < cell_count(operands[0]->type); ++lane)
      returned_[lane] = hull(returned_[lane], read(operands[0], lane));
    is_reached_ = false;
  }

  void choose(const ir::Instruction& choice) {
    Cells::Meeting end{cells_.mark()};
    Cells::Meeting* outer = break_target_;
    if (choice.is(Op::switch_)) break_target_ = &end;
    for (const ir::Block& block : choice.blocks) {
      cells_.undo(end.start);
      is_reached_ = true;
      if (choice.is(Op::if_)) assume(choice.operands[0], 0, &block == choice.blocks.data(), 0);
      walk(block);
      jump_to(end);
    }
    break_target_ = outer;
    resume(end);
  }

  void settle(const ir::Instruction& loop) {
    is_in_loop_ = true;
    const Cells::Mark start = cells_.mark();
    u32 runs = 0;
    do {
      cells_.undo(start);
      is_last_run_ = ++runs == most_loop_runs;
      guesses_held_ = true;
      take_turn(loop);
    } while (!guesses_held_ && !is_last_run_);
    is_in_loop_ = false;
  }

  void take_turn(const ir::Instruction& loop) {
    Reaches& reaches = loops_.at(&loop);
    std::vector<Interval> assumed;
    for (const auto& [cell, reach] : reaches) {
      assumed.push_back(is_last_run_ ? reach.possible
                                     : overlap(hull(cells_[cell], reach.guess), reach.possible));
      cells_.write(cell, assumed.back());
    }
    Cells::Meeting end{cells_.mark()};
    Cells::Meeting update{cells_.mark()};
    // A driver may cut a long loop short, or drop an endless one, so no exit's test is relied on.
    cells_.arrive(end);
    const std::pair outer{std::exchange(break_target_, &end),
                          std::exchange(continue_target_, &update)};
    walk(loop.blocks[0]);
    jump_to(update);
    resume(update);
    walk(loop.blocks[1]);
    std::tie(break_target_, continue_target_) = outer;
    if (is_reached_) {
      auto at_start = assumed.begin();
      for (auto& [cell, reach] : reaches) widen(reach, *at_start++, cells_[cell]);
    }
    resume(end);
  }

  /// First to what was found, which is enough for a variable that is only given others' values.
  void widen(Reach& reach, Interval assumed, Interval found) {
    if (found.is_within(assumed)) return;
    guesses_held_ = false;
    const Interval wider = std::exchange(reach.was_exceeded, true) ? reach.possible : found;
    if (found.low < assumed.low) reach.guess.low = wider.low;
    if (found.high > assumed.high) reach.guess.high = wider.high;
  }

  // Conditions.

  void require(ir::Value value, u32 lane, Interval interval) {
    if (overlap(read(value, lane), interval).is_empty()) is_reached_ = false;
    if (is_reached_ && has_cells(value)) cells_.narrow(cell_of(value, lane), interval);
  }

  void assume(ir::Value condition, u32 lane, bool truth, u32 depth) {
    if (!is_reached_) return;
    require(condition, lane, truth ? Interval{1, 1} : Interval{0, 0});
    if (!is_reached_ || depth == most_condition_depth) return;
    const ir::Values& operands = condition->operands;
    const Op of_both = truth ? Op::bit_and : Op::bit_or;
    if (condition->is(Op::logical_not)) {
      assume(operands[0], lane, !truth, depth + 1);
    } else if (condition->is(of_both)) {
      for (ir::Value side : operands) assume(side, lane, truth, depth + 1);
    } else if (condition->is(truth ? Op::all : Op::any)) {
      for (u32 i = 0; i < operands[0]->type->count; ++i) assume(operands[0], i, truth, depth + 1);
    } else if (is_comparison(condition->op) && cell_count(operands[0]->type) > 0) {
      const Op op = truth ? condition->op : opposite_of(condition->op);
      const Interval left = read(operands[0], lane);
      const Interval right = read(operands[1], lane);
      require(operands[0], lane, satisfying(op, left, right));
      require(operands[1], lane, satisfying(mirror_of(op), right, left));
    } else if (const auto found = junctions_.find(condition); found != junctions_.end()) {
      const auto [op, left, right] = found->second;
      if (right == nullptr || op == of_both) assume(left, 0, truth, depth + 1);
      // The flag has the other value unless the walk went through the branch that defines this.
      if (right != nullptr && op == of_both) assume(right, 0, truth, depth + 1);
    }
  }

  // Values.

  void execute(const ir::Instruction& instruction) {
    if (instruction.is(Op::call)) call(instruction);
    each_written(instruction, [&](Cells::Id cell, Interval possible, u32 lane, ir::Value stored) {
      cells_.write(cell, stored != nullptr ? read(stored, lane) : possible);
    });
    const Cells::Id first = first_cells_[instruction.id];
    if (first == Cells::none || instruction.is(Op::call)) return;
    const ir::Type* type = instruction.is(Op::var) ? instruction.type->element : instruction.type;
    for (u32 lane = 0; lane < cell_count(type); ++lane) {
      const auto [source, its_lane] = source_of(instruction, lane);
      if (source == nullptr) {
        cells_.define(first + lane, compute(instruction, type, lane));
      } else {
        cells_.define(first + lane, read(source, its_lane), cell_of(source, its_lane));
      }
    }
  }

  /// The value and the lane that a lane of an instruction is a copy of, or null.
  [[nodiscard]] std::pair<ir::Value, u32> source_of(const ir::Instruction& instruction,
                                                    u32 lane) const {
    if (instruction.operands.empty()) return {};
    ir::Value first = instruction.operands[0];
    switch (instruction.op) {
      case Op::var:
      case Op::let: return {first, lane};
      case Op::load: return {has_cells(first) ? first : nullptr, lane};
      case Op::swizzle: return {first, instruction.lanes()[lane]};
      case Op::member:
      case Op::element:
        // An entry point's struct of inputs.
        if (instruction.is(Op::member) && first->is(Op::construct))
          return {first->operands[instruction.index()], lane};
        if (const auto part = lane_of(instruction); part && cell_count(first->type) > 0)
          return {first, *part};
        return {};
      case Op::construct:
        for (ir::Value part : instruction.operands) {
          if (lane < part->type->count) return {part, lane};
          lane -= part->type->count;
        }
        return {first, 0};
      case Op::convert:
      case Op::bitcast:
        if (cell_count(first->type) == 0) return {};
        return {read(first, lane).is_within(any_in_cell(instruction.type, lane)) ? first : nullptr,
                lane};
      default: return {};
    }
  }

  Interval compute(const ir::Instruction& instruction, const ir::Type* type, u32 lane) {
    const ir::Values& operands = instruction.operands;
    if (instruction.is(Op::var)) return {0, 0};
    if (instruction.is(Op::select)) {
      const Interval either = hull(selected(operands, lane, false), selected(operands, lane, true));
      return either.is_empty() ? any_in_cell(type, lane) : either;
    }
    std::array<Interval, 3> given;
    if (!type->is_plain() || operands.size() > given.size()) return any_in_cell(type, lane);
    ir::Value division = division_in_remainder(instruction);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      ir::Value operand = division != nullptr ? division->operands[i] : operands[i];
      const u32 count = cell_count(operand->type);
      if (count != 1 && count != type->count) return any_in_cell(type, lane);
      given[i] = read(operand, count == 1 ? 0 : lane);
    }
    return result_of(division != nullptr ? Op::remainder : instruction.op, type->scalar, given);
  }

  Interval selected(const ir::Values& operands, u32 lane, bool truth) {
    const Cells::Mark start = cells_.mark();
    assume(operands[2], lane, truth, 0);
    const Interval chosen = read(operands[truth ? 1 : 0], lane);
    cells_.undo(start);
    return std::exchange(is_reached_, true) ? chosen : no_numbers;
  }

  void call(const ir::Instruction& instruction) {
    const ir::Values& operands = instruction.operands;
    FunctionFacts& callee = facts_of(instruction.callee());
    if (is_recording_ && callee.leads_to_wanted) {
      callee.is_called = true;
      callee.arguments.resize(operands.size(), no_components);
      for (std::size_t i = 0; i < operands.size(); ++i) {
        for (u32 lane = 0; lane < cell_count(operands[i]->type); ++lane)
          callee.arguments[i][lane] = hull(callee.arguments[i][lane], read(operands[i], lane));
      }
    }
    const u32 count = cell_count(instruction.type);
    Components result = callee.result;
    if (count > 0 && callee.size <= most_rerun_size) {
      const bool was_recording = std::exchange(is_recording_, false);
      result = run_function(instruction.callee(),
                            [&](std::size_t i, u32 lane) { return read(operands[i], lane); });
      is_recording_ = was_recording;
    }
    for (u32 lane = 0; lane < count; ++lane) {
      cells_.define(first_cells_[instruction.id] + lane,
                    result[lane].is_empty() ? any_in_cell(instruction.type, lane) : result[lane]);
    }
  }

  const ir::Module& module_;
  /// These three are by id.
  std::vector<FunctionFacts> functions_;
  std::vector<bool> wanted_;
  std::vector<Cells::Id> first_cells_;
  std::unordered_map<const ir::Instruction*, Reaches> loops_;
  /// By the load that gives the result.
  std::unordered_map<const ir::Instruction*, Junction> junctions_;
  std::vector<OpenLoop> open_loops_;

  Cells cells_;
  bool is_reached_ = true;
  Cells::Meeting* break_target_ = nullptr;
  Cells::Meeting* continue_target_ = nullptr;
  Components returned_{};
  bool is_in_loop_ = false;
  bool is_last_run_ = false;
  bool guesses_held_ = true;
  /// Not while a function is run only for its result.
  bool is_recording_ = false;
  Found found_;
};

}  // namespace

Bounds::Bounds(const ir::Module& module, const Filter& is_wanted)
    : operands_(BoundsFinder(module).run(is_wanted)) {}

}  // namespace quire::analysis
