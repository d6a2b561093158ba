#include "wgsl/rules/uniformity_function.hpp"

#include "wgsl/rules/uniformity_variables.hpp"

namespace quire::wgsl::uniformity {

namespace {

using ir::Op;

/// The ways in which control may leave a statement, a bit for each.
using Behaviors = u32;
constexpr Behaviors goes_on = 1;
constexpr Behaviors breaks = 2;
constexpr Behaviors continues = 4;
constexpr Behaviors returns = 8;

bool is_local_pointer(const ir::Instruction& value) {
  return value.type->is_pointer() && value.type->space == ir::Space::function;
}

bool is_uniform(ir::Input input) {
  return input == ir::Input::workgroup_id || input == ir::Input::workgroup_index ||
         input == ir::Input::num_workgroups || input == ir::Input::subgroup_size ||
         input == ir::Input::num_subgroups;
}

/// Whether its result may differ between invocations even though its operands do not.
bool varies_by_itself(const ir::Instruction& instruction) {
  if (instruction.is(Op::load)) {
    const ir::Instruction& pointer = *instruction.operands[0];
    return !is_local_pointer(pointer) && pointer.type->access != ir::Access::read;
  }
  if (instruction.is(Op::texture_load)) {
    return instruction.operands[0]->type->texture.access == ir::Access::read_write;
  }
  return ir::is_atomic(instruction.op) || ir::effect_of(instruction.op) > ir::Effect::barrier;
}

std::optional<u32> argument_that_must_be_uniform(Op builtin) {
  switch (builtin) {
    case Op::workgroup_uniform_load: return 0;
    case Op::subgroup_shuffle_down:
    case Op::subgroup_shuffle_up:
    case Op::subgroup_shuffle_xor: return 1;
    default: return std::nullopt;
  }
}

/// Numbers a function's variables, and finds those that each of its loops may assign. A pointer
/// parameter counts as a variable.
class Survey {
 public:
  Survey(const ir::Function& function, std::vector<u32>& places) : places_(places) {
    for (ir::Value parameter : function.parameters) {
      if (is_local_pointer(*parameter)) places_[parameter->id] = variable_count_++;
    }
    survey(function.body);
  }

  [[nodiscard]] u32 variable_count() const { return variable_count_; }
  [[nodiscard]] u32 variable_of(ir::Value pointer) const {
    return places_[ir::root_of(pointer)->id];
  }
  /// One may be there many times.
  [[nodiscard]] std::span<const u32> assigned_in(const ir::Instruction& loop) const {
    const auto [begin, end] = loops_[places_[loop.id]];
    return std::span(assigned_).subspan(begin, end - begin);
  }

 private:
  void survey(const ir::Block& block) {
    for (const ir::Instruction* instruction : block) {
      if (instruction->is(Op::var)) places_[instruction->id] = variable_count_++;
      if (instruction->is(Op::store) || instruction->is(Op::call)) {
        for (ir::Value operand : instruction->operands) {
          if (is_local_pointer(*operand)) assigned_.push_back(variable_of(operand));
        }
      }
      const std::size_t begin = assigned_.size();
      for (const ir::Block& inner : instruction->blocks) survey(inner);
      if (instruction->is(Op::loop)) {
        places_[instruction->id] = static_cast<u32>(loops_.size());
        loops_.emplace_back(begin, assigned_.size());
      }
    }
  }

  std::vector<u32>& places_;
  u32 variable_count_ = 0;
  /// In the order of the source, so that each loop has a range of it.
  std::vector<u32> assigned_;
  std::vector<std::pair<std::size_t, std::size_t>> loops_;
};

class GraphBuilder {
 public:
  GraphBuilder(const ir::Function& function, Context& context)
      : function_(function),
        context_(context),
        survey_(function, context.places),
        variables_(graph_, survey_.variable_count()) {}

  FunctionGraph build() && {
    receive_parameters();
    if (function_.result != nullptr) built_.result = graph_.add();
    if ((walk(function_.body) & goes_on) != 0) variables_.arrive(end_);
    variables_.resume(end_);
    for (ir::Value parameter : function_.parameters) {
      built_.contents.push_back(is_local_pointer(*parameter) ? held_at(parameter) : no_node);
    }
    return std::move(built_);
  }

 private:
  using Join = Variables::Join;

  Node& node_of(const ir::Instruction* value) { return context_.nodes[value->id]; }
  Node held_at(ir::Value pointer) { return variables_.get(survey_.variable_of(pointer)); }

  Node receive(Given given) {
    built_.given.push_back(given);
    return graph_.add();
  }

  void receive_parameters() {
    control_ = receive({Given::Kind::control});
    for (u32 i = 0; i < function_.parameters.size(); ++i) {
      ir::Value parameter = function_.parameters[i];
      if (const auto* input = std::get_if<ir::Input>(&parameter->detail)) {
        if (!is_uniform(*input)) node_of(parameter) = graph_.add_varying({parameter});
        continue;
      }
      node_of(parameter) = receive({Given::Kind::argument, i});
      if (is_local_pointer(*parameter)) {
        variables_.set(survey_.variable_of(parameter), receive({Given::Kind::contents, i}));
      }
    }
  }

  Behaviors walk(const ir::Block& block) {
    Behaviors all = 0;
    for (const ir::Instruction* instruction : block) {
      const Behaviors own = instruction->is(Op::loop)      ? walk_loop(*instruction)
                            : !instruction->blocks.empty() ? walk_branches(*instruction)
                                                           : step(*instruction);
      all |= own & ~goes_on;
      if ((own & goes_on) == 0) return all;
    }
    return all | goes_on;
  }

  Behaviors walk_branches(const ir::Instruction& branch) {
    const Node before = control_;
    const Node inside = graph_.add_branch(branch, before, node_of(branch.operands[0]));
    const Node after = graph_.add();
    const Variables::Version start = variables_.save();
    Join end;
    Join* const outer_break = break_;
    if (branch.is(Op::switch_)) break_ = &end;

    Behaviors all = 0;
    for (const ir::Block& block : branch.blocks) {
      control_ = inside;
      variables_.restore(start);
      const Behaviors own = walk(block);
      if ((own & goes_on) != 0) variables_.arrive(end);
      graph_.depend(after, control_);
      all |= own;
    }

    break_ = outer_break;
    if (branch.is(Op::switch_) && (all & breaks) != 0) all = (all & ~breaks) | goes_on;
    // Invocations come together again only if none can have jumped elsewhere.
    control_ = all == goes_on ? before : after;
    variables_.resume(end);
    return all;
  }

  /// Out of line, as is `step`, so that a long chain of `else if` needs little stack.
  [[gnu::noinline]] Behaviors walk_loop(const ir::Instruction& loop) {
    const Node before = control_;
    const Node turn = control_ = graph_.add(before);
    std::vector<std::pair<u32, Node>> carried;
    for (const u32 variable : survey_.assigned_in(loop)) {
      const Node held = variables_.get(variable);
      if (held == no_node || held > turn) continue;  // Declared inside, or already carried.
      variables_.set(variable, carried.emplace_back(variable, graph_.add(held)).second);
    }

    Join end;
    Join continuing;
    Join* const outer_break = std::exchange(break_, &end);
    Join* const outer_continue = std::exchange(continue_, &continuing);
    const Behaviors body = walk(loop.blocks[0]);
    if ((body & goes_on) != 0) variables_.arrive(continuing);
    if (continuing.is_reached) {
      variables_.resume(continuing);
      walk(loop.blocks[1]);
      graph_.depend(turn, control_);
      for (const auto& [variable, node] : carried) graph_.depend(node, variables_.get(variable));
    }
    break_ = outer_break;
    continue_ = outer_continue;

    if ((body & returns) == 0) control_ = before;
    variables_.resume(end);
    return (body & returns) | (end.is_reached ? goes_on : 0);
  }

  [[gnu::noinline]] Behaviors step(const ir::Instruction& instruction) {
    const ir::Values& operands = instruction.operands;
    switch (instruction.op) {
      case Op::break_: variables_.arrive(*break_); return breaks;
      case Op::continue_: variables_.arrive(*continue_); return continues;
      case Op::break_if:
        control_ = graph_.add_branch(instruction, control_, node_of(operands[0]));
        variables_.arrive(*break_);
        return breaks | goes_on;
      case Op::return_:
        if (!operands.empty()) graph_.depend(built_.result, from_operands(instruction));
        variables_.arrive(end_);
        return returns;
      case Op::var:
        variables_.set(context_.places[instruction.id], from_operands(instruction));
        break;
      case Op::store:
        if (is_local_pointer(*operands[0])) assign(operands[0], from_operands(instruction));
        break;
      case Op::call: call_function(instruction); break;
      default:
        if (ir::effect_of(instruction.op) >= ir::Effect::barrier) call_together(instruction);
        if (instruction.type != nullptr) node_of(&instruction) = value_of(instruction);
    }
    return goes_on;
  }

  /// A new node. Whatever is computed in non-uniform control flow counts as non-uniform.
  Node from_operands(const ir::Instruction& instruction) {
    const Node node = graph_.add(control_);
    for (ir::Value operand : instruction.operands) graph_.depend(node, node_of(operand));
    return node;
  }

  Node value_of(const ir::Instruction& instruction) {
    if (instruction.is(Op::workgroup_uniform_load)) return control_;
    if (varies_by_itself(instruction)) return graph_.add_varying({&instruction});
    const Node node = from_operands(instruction);
    if (instruction.is(Op::load) && is_local_pointer(*instruction.operands[0])) {
      graph_.depend(node, held_at(instruction.operands[0]));
    }
    return node;
  }

  /// `value` must be a new node, since after a partial assignment it stands for the rest too.
  void assign(ir::Value pointer, Node value) {
    if (pointer->is_part()) graph_.depend(value, held_at(pointer));
    variables_.set(survey_.variable_of(pointer), value);
  }

  Node node_given(const ir::Instruction& call, Given given) {
    if (given.kind == Given::Kind::control) return control_;
    ir::Value argument = call.operands[given.parameter];
    return given.kind == Given::Kind::contents ? graph_.either(node_of(argument), held_at(argument))
                                               : node_of(argument);
  }

  void demand(const Demand& demand) {
    const Node given = node_given(*demand.call, demand.given);
    built_.demands.emplace_back(demand, graph_.either(control_, given));
  }

  void call_together(const ir::Instruction& builtin) {
    const Severity severity = ir::effect_of(builtin.op) == ir::Effect::barrier
                                  ? Severity::error
                                  : context_.severity_at(builtin);
    if (severity == Severity::off) return;
    demand({&builtin, {Given::Kind::control}, &builtin, severity});
    if (const std::optional argument = argument_that_must_be_uniform(builtin.op)) {
      demand({&builtin, {Given::Kind::argument, *argument}, &builtin, severity});
    }
  }

  Node output_of(const ir::Instruction& call, const Summary::Output& output) {
    if (output.source != nullptr) return graph_.add_varying({output.source, &call});
    const Node node = graph_.add(control_);
    for (const Given given : output.depends_on) graph_.depend(node, node_given(call, given));
    return node;
  }

  void call_function(const ir::Instruction& call) {
    const Summary& callee = context_.summaries[call.callee().id];
    for (const auto& [given, inner] : callee.needs) {
      demand({&call, given, inner.builtin, inner.severity, &inner});
    }
    if (call.type != nullptr) node_of(&call) = output_of(call, callee.result);
    // Each output depends on what the variables held before any was assigned.
    std::vector<std::pair<ir::Value, Node>> outputs;
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      if (!is_local_pointer(*call.operands[i])) continue;
      outputs.emplace_back(call.operands[i], output_of(call, callee.contents[i]));
    }
    for (const auto& [pointer, node] : outputs) {
      graph_.depend(node, node_of(pointer));
      assign(pointer, node);
    }
  }

  const ir::Function& function_;
  Context& context_;
  FunctionGraph built_;
  Graph& graph_ = built_.graph;
  Survey survey_;
  Variables variables_;
  /// Of the point that the walk has come to.
  Node control_ = no_node;
  Join* break_ = nullptr;
  Join* continue_ = nullptr;
  Join end_;
};

}  // namespace

FunctionGraph graph_of(const ir::Function& function, Context& context) {
  return GraphBuilder(function, context).build();
}

}  // namespace quire::wgsl::uniformity
