// Vulkan's drivers do not unroll a loop of unknown length, and cannot move a load above a store
// that goes through an address. Each turn then waits for its own loads, and memory is mostly idle.
//
// So a counted loop becomes stages. A stage runs several turns at a time while that many are sure
// to pass the loop's test: first the loads of them all, and then the rest of each turn, in order.
// It also goes on only while its sweeps stay in range, so their loads need no tests. What the
// last stage leaves is run a turn at a time, under the author's test.

#include <algorithm>
#include <cstdlib>

#include "analysis/turn.hpp"
#include "passes/flat_turn.hpp"
#include "passes/sweeps.hpp"

namespace quire::passes {

namespace {

using analysis::Timing;

/// The turns in the first stage and in the last. Each has half those of the one before.
constexpr u32 widest_stage = 8;
constexpr u32 narrowest_stage = 2;
/// The registers that a stage's loads may fill.
constexpr u64 most_fetched_words = 32;
constexpr u64 most_stage_size = 512;
/// A loop with nothing to fetch saves only its tests. It has one stage, if that is small.
constexpr u32 widest_plain_stage = 4;
constexpr u64 most_plain_stage_size = 192;
/// A driver writes out a loop that it knows to be this short, unless stages hide that from it.
constexpr i64 most_known_turns = 32;
/// Of a turn before its invariants are taken out, and of all stages, to bound the time to compile.
constexpr u64 most_turn_size = 512;
constexpr u64 most_staged_size = 8192;

/// Moves the instructions that `is_wanted` to `taken`, in order, from any depth.
void take_out(ir::Block& code, const std::function<bool(Value)>& is_wanted, ir::Block& taken) {
  for (Value instruction : code) {
    if (is_wanted(instruction)) taken.push_back(instruction);
    for (ir::Block& inner : instruction->blocks) take_out(inner, is_wanted, taken);
  }
  std::erase_if(code, is_wanted);
}

bool can_break(const ir::Block& code) {
  return std::ranges::any_of(code, [](Value instruction) {
    return instruction->is(Op::break_) ||
           (instruction->is(Op::if_) && std::ranges::any_of(instruction->blocks, can_break));
  });
}

void note_speculative(std::span<Instruction* const> code, Overlapped& overlapped) {
  ir::each_instruction(code, [&](Instruction& one) {
    if (one.is(Op::load)) overlapped.speculative.insert(&one);
    if (one.is(Op::call)) note_speculative(one.callee().body, overlapped);
  });
}

/// `values`, and all the early values that they are made from.
std::unordered_set<Value> with_early_operands(const analysis::Turn& turn, Values values) {
  std::unordered_set<Value> all;
  while (!values.empty()) {
    Value value = values.back();
    values.pop_back();
    if (turn.timing_of(value) == Timing::early && all.insert(value).second)
      values.insert(values.end(), value->operands.begin(), value->operands.end());
  }
  return all;
}

/// A local array stays in registers only if the driver writes out the loops that index it.
bool is_better_written_out(const ir::Block& code, const analysis::Turn& turn) {
  const analysis::CountingTest& test = turn.test().value();
  const std::optional bound = ir::known_integer(*test.bound);
  const std::optional step = ir::known_integer(*test.induction.step);
  if (!bound || !step) return false;
  bool indexes_local = false;
  ir::each_instruction(code, [&](const Instruction& one) {
    indexes_local |= one.is(Op::element) && turn.timing_of(one.operands[1]) != Timing::invariant &&
                     (!one.type->is_pointer() || one.type->space <= Space::private_);
  });
  const Instruction& counter = *test.induction.variable;
  const auto first = !counter.is(Op::var)       ? std::nullopt
                     : counter.operands.empty() ? 0
                                                : ir::known_integer(*counter.operands[0]);
  return indexes_local ||
         (first && std::abs(*bound - *first) <= most_known_turns * std::abs(*step));
}

/// The turns in each stage, from the first. `size` is that of one turn.
std::vector<u32> stage_widths(const analysis::Turn& turn, u64 size) {
  u64 words = 0;
  for (Value fetch : turn.fetches()) words += divide_up(fetch->type->bytes, u64{4});
  const bool is_plain = words == 0;
  const u64 most_size = is_plain ? most_plain_stage_size : most_stage_size;
  std::vector<u32> widths;
  for (u32 width = is_plain ? widest_plain_stage : widest_stage; width >= narrowest_stage;
       width /= 2) {
    if (width * size > most_size || width * words > most_fetched_words) continue;
    widths.push_back(width);
    if (is_plain) break;
  }
  return widths;
}

class Stager {
 public:
  /// `code` is the turn without its invariants.
  Stager(Builder& b, const analysis::Turn& turn, ir::Block code, Overlapped& overlapped)
      : b_(b),
        turn_(turn),
        test_(turn.test().value()),
        word_(b.types().scalar(Scalar::u32)),
        sweeps_(Sweep::find(b, turn)),
        overlapped_(overlapped),
        late_(std::move(code)) {
    ir::Copies copies;
    remainder_ = b_.gather([&] { b_.loop([&] { ir::copy(b_, late_, copies); }); }).back();
    assume_test_passes();
    find_speculative();
    separate_early();
  }

  void emit(std::span<const u32> widths) {
    if (widths.empty()) return b_.keep(*remainder_);
    const auto emit_next = [&] { emit(widths.subspan(1)); };
    Value limit = named("limit", limit_for(widths[0]));
    std::vector<Sweep::Allowance> allowances;
    allowances.reserve(sweeps_.size());
    for (const Sweep& sweep : sweeps_) allowances.push_back(sweep.allowance(b_, widths[0]));
    // After a `break` of the author's, no turn is left.
    Value unfinished =
        can_break(late_) ? b_.var("unfinished", b_.types().scalar(Scalar::boolean)) : nullptr;
    b_.loop([&] {
      ir::Copies copies;
      ir::copy(b_, position_, copies);
      Value goes_on =
          b_.apply(test_.rises ? Op::less : Op::greater, {copies.at(test_.position), limit});
      Values indices;
      for (std::size_t i = 0; i < sweeps_.size(); ++i) {
        indices.push_back(copies.at(sweeps_[i].element->operands[1]));
        goes_on = b_.apply(Op::bit_and, {goes_on, allowances[i].admits(b_, indices[i])});
      }
      b_.if_(goes_on, {}, [&] {
        if (unfinished != nullptr) b_.store(unfinished, b_.boolean(true));
        b_.emit(Op::break_, nullptr);
      });
      emit_turns(widths[0], indices);
    });
    unfinished != nullptr ? b_.if_(b_.load(unfinished), emit_next) : emit_next();
  }

 private:
  void assume_test_passes() {
    if (test_.exit->operands[0] == test_.comparison) std::erase(late_, test_.exit);
    test_.comparison->op = Op::let;
    test_.comparison->operands = Values{b_.boolean(test_.result_to_go_on)};
  }

  /// A fetch is sure to be wanted if it is under no branch, and nothing cuts a stage short.
  void find_speculative() {
    bool jumps = false;
    ir::each_instruction(late_, [&](const Instruction& one) { jumps |= is_jump(one.op); });
    for (Value fetch : turn_.fetches()) {
      if (jumps || std::ranges::count(late_, fetch) == 0) speculative_.push_back(fetch);
    }
  }

  /// Of what is early, only the fetches and what they need: the rest would just hold registers.
  void separate_early() {
    Values tested{test_.position};
    for (const Sweep& sweep : sweeps_) tested.push_back(sweep.element->operands[1]);
    const std::unordered_set of_position = with_early_operands(turn_, std::move(tested));
    ir::each_instruction(late_, [&](Instruction& one) {
      if (of_position.contains(&one)) position_.push_back(&one);
    });
    take_out(late_, [&](Value one) { return turn_.loaded_by(one) != nullptr; }, counter_loads_);
    const std::unordered_set needed = with_early_operands(turn_, turn_.fetches());
    ir::Block early;
    take_out(late_, [&](Value one) { return needed.contains(one); }, early);
    for (Value one : early) {
      const u32 level = turn_.level_of(one);
      if (level >= levels_.size()) levels_.resize(level + 1);
      levels_[level].push_back(one);
    }
  }

  /// A position that is short of this passes the test `width` times, and does not wrap round. If
  /// there is none such, this is the end of the position's type, which nothing is short of.
  Value limit_for(u32 width) {
    const Type* type = test_.bound->type;
    const i64 lowest = is_signed(type->scalar) ? INT32_MIN : 0;
    Value end = b_.word(static_cast<u64>(test_.rises ? lowest : lowest - 1));
    Value bound = b_.bitcast(word_, test_.bound);
    Value room = b_.apply(Op::subtract, test_.rises ? Values{bound, end} : Values{end, bound});
    Value margin = b_.apply(Op::min, {margin_for(width), room});
    return b_.bitcast(type, b_.apply(test_.rises ? Op::subtract : Op::add, {bound, margin}));
  }

  /// How far short of the bound the first of `width` turns must be, up to the largest u32.
  Value margin_for(u32 width) {
    // Modulo 2^32, a step away from the bound is a very long one towards it.
    Value stride = b_.bitcast(word_, test_.induction.step);
    if (test_.rises != (test_.induction.op == Op::add))
      stride = b_.apply(Op::subtract, {b_.word(0), stride});
    Value margin = b_.apply(Op::multiply, {stride, b_.word(width - 1)});
    if (test_.inclusive) margin = b_.apply(Op::subtract, {margin, b_.word(1)});
    // A stride of 0 wraps round to fail this too, so no two turns of a stage have one position.
    Value fits = b_.apply(
        Op::less, {b_.apply(Op::subtract, {stride, b_.word(1)}), b_.word(u32_max / (width - 1))});
    return b_.apply(Op::select, {b_.word(u32_max), margin, fits});
  }

  /// `indices` are those of the sweeps in the first turn.
  void emit_turns(u32 width, const Values& indices) {
    std::vector<ir::Copies> turns(width);
    for (const analysis::Induction& induction : turn_.inductions()) {
      Value value = b_.load(induction.variable);
      for (u32 i = 0; i < width; ++i) {
        if (i > 0) value = b_.apply(induction.op, {value, induction.step});
        for (Value load : counter_loads_) {
          if (load->operands[0] == induction.variable) turns[i][load] = value;
        }
      }
    }
    Values swept;
    for (u32 i = 0; i < width * sweeps_.size(); ++i)
      swept.push_back(sweeps_[i / width].index_after(b_, indices[i / width], i % width));
    for (const ir::Block& level : levels_) {
      for (ir::Copies& copies : turns) ir::copy(b_, level, copies);
    }
    for (const ir::Copies& copies : turns) {
      for (Value fetch : speculative_) note_speculative({&copies.at(fetch), 1}, overlapped_);
    }
    for (u32 i = 0; i < swept.size(); ++i) {
      Value element = turns[i % width].at(sweeps_[i / width].element);
      overlapped_.in_range.insert(element);
      if (swept[i] != nullptr) element->operands[1] = swept[i];
    }
    for (ir::Copies& copies : turns) ir::copy(b_, late_, copies);
  }

  Builder& b_;
  const analysis::Turn& turn_;
  const analysis::CountingTest& test_;
  const Type* word_;
  std::vector<Sweep> sweeps_;
  Values speculative_;
  Overlapped& overlapped_;
  /// These are only copied from. All but `position_` share out the turn's instructions.
  ir::Block late_;
  ir::Block counter_loads_;
  std::vector<ir::Block> levels_;
  ir::Block position_;
  Value remainder_ = nullptr;
};

/// Whether it has built what stands for the loop, and paid for it from `budget`.
bool build_stages(Builder& b, const Instruction& loop, const analysis::Footprints& footprints,
                  u64& budget, Overlapped& overlapped) {
  if (!footprints.of(loop.blocks[0]) || !footprints.of(loop.blocks[1])) return false;
  std::optional code = flat_turn(b.module(), loop);
  std::optional footprint = code ? footprints.of(*code) : std::nullopt;
  if (!footprint) return false;
  const analysis::Turn turn(*code, footprints, std::move(*footprint));
  if (!turn.test() || is_better_written_out(*code, turn)) return false;

  ir::Block invariants;
  take_out(*code, [&](Value one) { return turn.timing_of(one) == Timing::invariant; }, invariants);
  const u64 size = footprints.of(*code).value().size;
  const std::vector widths = stage_widths(turn, size);
  u64 cost = 0;
  for (const u32 width : widths) cost += width * size;
  if (widths.empty() || cost > budget) return false;
  budget -= cost;
  for (Value invariant : invariants) b.keep(*invariant);
  note_speculative(invariants, overlapped);
  Stager(b, turn, std::move(*code), overlapped).emit(widths);
  return true;
}

}  // namespace

Overlapped overlap_loads(Module& module, const Shape& shape) {
  Values owners;
  for (u32 r = 0; r < module.bindings.size(); ++r)
    owners.push_back(module.bindings[shape.resources[r].shares.value_or(r)]);
  const analysis::Footprints footprints(module, std::move(owners), most_turn_size);
  u64 budget = most_staged_size;
  Overlapped overlapped;
  ir::rewrite(module, [&](Builder& b, Instruction& one) {
    return one.is(Op::loop) && build_stages(b, one, footprints, budget, overlapped) ? nullptr
                                                                                    : &one;
  });
  if (budget < most_staged_size) remove_unused(module);
  return overlapped;
}

}  // namespace quire::passes
