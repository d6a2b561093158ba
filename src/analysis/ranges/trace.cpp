#include "analysis/ranges/trace.hpp"

#include <set>

#include "analysis/ranges/inductions.hpp"
#include "analysis/ranges/values.hpp"
#include "analysis/variables.hpp"

namespace quire::analysis {

using ir::Op;

namespace {

/// Of blocks and calls together.
constexpr u32 deepest_trace = 160;
/// A larger function is traced only for its accesses. Its result alone is hardly an index.
constexpr u64 most_helper_size = 1000;

class Tracer {
 public:
  Tracer(const ir::Module& module, Functions functions, const Facts& facts, Terms& terms,
         Paths& paths, u64 budget)
      : module_(module),
        terms_(terms),
        paths_(paths),
        locals_(terms, paths),
        values_(module, facts.resources, terms, paths, locals_),
        functions_(module.function_count()),
        budget_(budget) {
    for (ir::Value global : ir::globals_of(functions)) {
      if (global->type->space != ir::Space::private_) continue;
      values_.declare(*global, global->type->element,
                      global->operands.empty() ? nullptr : global->operands[0]);
    }
    for (const ir::Function* function : functions) survey(*function);
  }

  std::optional<Trace> run() {
    Locals::Meeting end = locals_.start_meeting();
    frame_ = {module_.entry, nullptr, &end};
    walk(module_.entry->body);
    return has_given_up_ ? std::nullopt : std::optional(std::move(trace_));
  }

 private:
  struct Summary {
    bool has_access = false;
    /// With each call written out.
    u64 size = 0;
    /// The cells of private variables that it may write.
    std::set<Locals::Cell> written{};
    /// Made when its first loop is met.
    std::optional<Variables> variables{};
  };

  /// Where the jumps of the function in hand lead. Those that leave a loop need lead nowhere, since
  /// all that a loop writes is unknown after it.
  struct Frame {
    const ir::Function* function = nullptr;
    const ir::Instruction* call = nullptr;
    Locals::Meeting* after_call = nullptr;
    Locals::Meeting* after_switch = nullptr;
    Locals::Meeting* continuing = nullptr;
  };

  void survey(const ir::Function& function) {
    Summary& summary = functions_[function.id];
    ir::each_instruction(function.body, [&](const ir::Instruction& one) {
      summary.has_access |= is_runtime_element(one);
      ++summary.size;
      // No other variable has been declared yet.
      add_written(one, summary.written);
      if (!one.is(Op::call)) return;
      summary.has_access |= functions_[one.callee().id].has_access;
      summary.size += std::min(functions_[one.callee().id].size, most_helper_size);
    });
  }

  void add_written(const ir::Instruction& one, std::set<Locals::Cell>& cells) {
    ++work_;
    if (!one.is(Op::store) && !one.is(Op::call)) return;
    for (ir::Value operand : one.operands) {
      if (!operand->type->is_pointer()) continue;
      for (const Locals::Cell cell : values_.cells_of(*ir::root_of(operand))) add(cell, cells);
    }
    if (!one.is(Op::call) || is_exhausted()) return;
    for (const Locals::Cell cell : functions_[one.callee().id].written) add(cell, cells);
  }

  void add(Locals::Cell cell, std::set<Locals::Cell>& cells) {
    ++work_;
    cells.insert(cell);
  }

  bool is_exhausted() {
    const u64 work = work_ + terms_.size() + paths_.work() + locals_.work() + values_.work();
    return has_given_up_ |= work > budget_ || depth_ > deepest_trace;
  }

  /// Gives whether its end can be reached.
  bool walk(const ir::Block& block) {
    ++depth_;
    const bool goes_on =
        std::ranges::all_of(block, [&](ir::Value one) { return !is_exhausted() && step(*one); });
    --depth_;
    return goes_on;
  }

  bool step(const ir::Instruction& one) {
    ++work_;
    switch (one.op) {
      case Op::if_:
      case Op::switch_: return choose(one);
      case Op::loop: return repeat(one);
      case Op::call: return call(one);
      case Op::break_: return jump_to(frame_.after_switch);
      case Op::continue_: return jump_to(frame_.continuing);
      case Op::break_if:
        locals_.path = paths_.assume(locals_.path, values_.of(one.operands[0]), false);
        return true;
      case Op::return_:
        if (frame_.call == nullptr) return false;
        if (!one.operands.empty()) values_.store_whole(*frame_.call, one.operands[0]);
        return jump_to(frame_.after_call);
      default: note(one); return true;
    }
  }

  bool jump_to(Locals::Meeting* meeting) {
    if (meeting != nullptr) locals_.arrive(*meeting);
    return false;
  }

  // Kept out of the recursion, whose frames must be small.
  [[gnu::noinline]] void note(const ir::Instruction& one) {
    const ir::Values& operands = one.operands;
    values_.execute(one);
    if (is_runtime_element(one)) {
      trace_.elements.push_back({&one, values_.of(operands[1]), locals_.path});
    } else if (one.is(Op::atomic_add) || one.is(Op::atomic_sub)) {
      note_addition(one);
    } else if (one.op >= Op::less && is_comparison(one.op) &&
               functions_[frame_.function->id].has_access &&
               operands[0]->type == module_.types().scalar(ir::Scalar::u32)) {
      trace_.tests.push_back({&one, {values_.of(operands[0]), values_.of(operands[1])}});
    }
  }

  void note_addition(const ir::Instruction& one) {
    if (uncounted_loops_ > 0 || one.span.empty()) return;
    const ir::Value element = ir::element_in(one.operands[0]);
    const ir::Value amount = one.operands[1];
    // A float has no term, and one that is written out is hardly zero.
    trace_.additions.push_back(
        {&one, element != nullptr ? values_.of(element->operands[1]) : Terms::nothing,
         amount->is(Op::constant) ? terms_.constant(1) : values_.of(amount), locals_.path});
  }

  bool choose(const ir::Instruction& choice) {
    Locals::Meeting end = locals_.start_meeting();
    Locals::Meeting* const outer = frame_.after_switch;
    const bool is_if = choice.is(Op::if_);
    if (!is_if) frame_.after_switch = &end;
    const TermId selector = values_.of(choice.operands[0]);
    for (std::size_t i = 0; i < choice.blocks.size(); ++i) {
      locals_.rewind(end);
      locals_.path =
          is_if ? paths_.assume(end.start, selector, i == 0) : case_path(choice, i, selector);
      if (walk(choice.blocks[i])) locals_.arrive(end);
    }
    frame_.after_switch = outer;
    return locals_.resume(end, is_if ? selector : Terms::nothing);
  }

  PathId case_path(const ir::Instruction& choice, std::size_t clause, TermId selector) {
    if (clause == choice.cases().size() || choice.cases()[clause].size() != 1) return locals_.path;
    const TermId value = terms_.constant(static_cast<u32>(choice.cases()[clause][0]));
    return paths_.assume(locals_.path, terms_.apply(Op::equal, selector, value), true);
  }

  bool repeat(const ir::Instruction& loop) {
    const std::vector written = cells_written_in(loop);
    const Locals::Meeting before = locals_.start_meeting();
    Inductions inductions(terms_, paths_, locals_, written);
    const u32 uncounted = count_if_simple(loop, inductions) ? 0 : 1;
    uncounted_loops_ += uncounted;

    Locals::Meeting continuing = locals_.start_meeting();
    // The continuing block may use the body's variables.
    continuing.cell_count = u32_max;
    const Frame outer = frame_;
    frame_.after_switch = nullptr;
    frame_.continuing = &continuing;
    if (walk(loop.blocks[0])) locals_.arrive(continuing);
    if (locals_.resume(continuing) && walk(loop.blocks[1])) inductions.close();
    frame_ = outer;
    uncounted_loops_ -= uncounted;

    locals_.rewind(before);
    for (const Locals::Cell cell : written) locals_.forget(cell);
    return true;
  }

  /// It may list cells that an earlier trace gave to the loop's own variables, which does no harm.
  [[gnu::noinline]] std::vector<Locals::Cell> cells_written_in(const ir::Instruction& loop) {
    std::set<Locals::Cell> cells;
    for (const ir::Block& block : loop.blocks)
      ir::each_instruction(block, [&](const ir::Instruction& one) { add_written(one, cells); });
    return {cells.begin(), cells.end()};
  }

  [[gnu::noinline]] bool count_if_simple(const ir::Instruction& loop, Inductions& inductions) {
    std::optional<Variables>& variables = functions_[frame_.function->id].variables;
    if (!variables) variables.emplace(*frame_.function);
    const std::optional counter = variables->counter_of(loop);
    if (!counter) return false;
    inductions.count(values_.cells_of(*counter->variable).at(0), static_cast<u32>(counter->step),
                     static_cast<u32>((counter->last - counter->first) / counter->step + 1));
    return true;
  }

  bool call(const ir::Instruction& call) {
    const ir::Function& callee = call.callee();
    if (!enter(call)) return true;
    Locals::Meeting end = locals_.start_meeting();
    const Frame outer = std::exchange(frame_, {&callee, &call, &end});
    if (walk(callee.body)) locals_.arrive(end);
    frame_ = outer;
    const bool returns = locals_.resume(end);
    values_.take_result(call);
    return returns;
  }

  /// Passes the arguments, or else stands in for the whole call and gives false.
  [[gnu::noinline]] bool enter(const ir::Instruction& call) {
    const Summary& callee = functions_[call.callee().id];
    std::set<Locals::Cell> written;
    add_written(call, written);
    const bool gives_terms = ValueTerms::has_terms(call.type) || !written.empty();
    if (!callee.has_access && (!gives_terms || callee.size > most_helper_size)) {
      for (const Locals::Cell cell : written) locals_.forget(cell);
      values_.forget(call);
      return false;
    }
    for (std::size_t i = 0; i < call.operands.size(); ++i)
      values_.pass(call.operands[i], *call.callee().parameters[i]);
    values_.declare(call, call.type);
    return true;
  }

  const ir::Module& module_;
  Terms& terms_;
  Paths& paths_;
  Locals locals_;
  ValueTerms values_;
  /// By id.
  std::vector<Summary> functions_;
  Frame frame_;
  u32 depth_ = 0;
  u32 uncounted_loops_ = 0;
  u64 work_ = 0;
  u64 budget_;
  bool has_given_up_ = false;
  Trace trace_;
};

}  // namespace

std::optional<Trace> trace(const ir::Module& module, Functions functions, const Facts& facts,
                           Terms& terms, Paths& paths, u64 budget) {
  return Tracer(module, functions, facts, terms, paths, budget).run();
}

}  // namespace quire::analysis
