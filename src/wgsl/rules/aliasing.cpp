#include "wgsl/rules/aliasing.hpp"

#include <algorithm>
#include <unordered_map>

namespace quire::wgsl {

namespace {

/// The most that is done to some memory.
enum class MemoryUse : std::uint8_t { none, read, write };

bool uses_conflict(MemoryUse a, MemoryUse b) {
  return std::min(a, b) != MemoryUse::none && std::max(a, b) == MemoryUse::write;
}

const char* verb_for(MemoryUse use) { return use == MemoryUse::write ? "writes" : "reads"; }

class AliasFinder {
 public:
  AliasFinder(const ir::Module& module, std::span<ir::Function* const> functions)
      : functions_(functions), facts_(module.function_count()) {}

  std::optional<Finding> find(std::span<const ir::Block> unreachable) {
    for (const ir::Function* function : functions_) {
      const auto visit = [&](const ir::Instruction& each) { gather(each, facts_[function->id]); };
      ir::each_instruction(function->body, visit);
      if (function->id < unreachable.size()) ir::each_instruction(unreachable[function->id], visit);
      if (found_) return found_;
    }
    // A set of globals for each function could outgrow the source, so they are taken a few at once.
    for (u32 batch = 0; batch * batch_size < passed_globals_.size() && !found_; ++batch) {
      check_globals(batch);
    }
    return found_;
  }

 private:
  static constexpr u32 batch_size = 64;

  struct GlobalUse {
    ir::Value global;
    MemoryUse use;
    const ir::Instruction* at;
    /// Among `passed_globals_`, once that is known.
    std::optional<u32> number{};
  };

  struct FunctionFacts {
    /// In the function itself, or by a callee that it gives a pointer to.
    std::vector<GlobalUse> global_uses;
    std::vector<const FunctionFacts*> callees;
    /// A bit for each global of the batch that it or any callee uses, and that any writes.
    u64 used = 0;
    u64 written = 0;

    [[nodiscard]] MemoryUse use_of(u64 bit) const {
      return (written & bit) != 0 ? MemoryUse::write
             : (used & bit) != 0  ? MemoryUse::read
                                  : MemoryUse::none;
    }
  };

  /// A pointer into a global, which a callee uses.
  struct GlobalArgument {
    const ir::Instruction* call;
    std::size_t index;
    u32 number;
  };

  [[nodiscard]] MemoryUse use_of_argument(const ir::Instruction& call, std::size_t index) const {
    const auto found = parameter_uses_.find(call.callee().parameters[index]);
    return found != parameter_uses_.end() ? found->second : MemoryUse::none;
  }

  void record(ir::Value root, MemoryUse use, const ir::Instruction& at, FunctionFacts& facts) {
    if (root->is(ir::Op::global)) facts.global_uses.push_back({root, use, &at});
    if (root->is(ir::Op::parameter)) parameter_uses_[root] = std::max(parameter_uses_[root], use);
  }

  void gather(const ir::Instruction& instruction, FunctionFacts& facts) {
    if (instruction.is(ir::Op::call)) return gather_call(instruction, facts);
    const ir::Effect effect = ir::effect_of(instruction.op);
    if (effect == ir::Effect::none || instruction.operands.empty()) return;
    ir::Value pointer = instruction.operands[0];
    if (!pointer->type->is_pointer()) return;
    record(ir::root_of(pointer), effect == ir::Effect::writes ? MemoryUse::write : MemoryUse::read,
           instruction, facts);
  }

  void gather_call(const ir::Instruction& call, FunctionFacts& facts) {
    facts.callees.push_back(&facts_[call.callee().id]);
    std::unordered_map<ir::Value, std::size_t> first_with_root;
    for (std::size_t i = 0; i < call.operands.size() && !found_; ++i) {
      const MemoryUse use = use_of_argument(call, i);
      if (use == MemoryUse::none) continue;
      ir::Value root = ir::root_of(call.operands[i]);
      record(root, use, call, facts);
      const std::size_t first = first_with_root.emplace(root, i).first->second;
      if (first != i && uses_conflict(use, use_of_argument(call, first))) {
        found_ = two_arguments(call, first, i);
      }
      if (root->is(ir::Op::global)) {
        const auto next = static_cast<u32>(passed_globals_.size());
        global_arguments_.push_back({&call, i, passed_globals_.emplace(root, next).first->second});
      }
    }
  }

  void check_globals(u32 batch) {
    const auto bit_of = [&](std::optional<u32> number) {
      return number && *number / batch_size == batch ? u64{1} << *number % batch_size : 0;
    };
    for (const ir::Function* function : functions_) {
      FunctionFacts& facts = facts_[function->id];
      facts.used = facts.written = 0;
      for (GlobalUse& use : facts.global_uses) {
        if (batch == 0 && passed_globals_.contains(use.global)) {
          use.number = passed_globals_[use.global];
        }
        facts.used |= bit_of(use.number);
        if (use.use == MemoryUse::write) facts.written |= bit_of(use.number);
      }
      for (const FunctionFacts* callee : facts.callees) {
        facts.used |= callee->used;
        facts.written |= callee->written;
      }
    }
    for (const auto& [call, index, number] : global_arguments_) {
      const u64 bit = bit_of(number);
      if (bit != 0 &&
          uses_conflict(use_of_argument(*call, index), facts_[call->callee().id].use_of(bit))) {
        found_ = argument_and_global(*call, index, bit);
        return;
      }
    }
  }

  [[nodiscard]] Finding::Remark parameter_note(const ir::Instruction& call,
                                               std::size_t index) const {
    const ir::Instruction& parameter = *call.callee().parameters[index];
    return {parameter.span, fmt::format("'{}' {} through '{}'", call.callee().name,
                                        verb_for(use_of_argument(call, index)), parameter.name)};
  }

  [[nodiscard]] Finding two_arguments(const ir::Instruction& call, std::size_t first,
                                      std::size_t second) const {
    return {{call.span, fmt::format("aliased pointers: '{}' is given two pointers into '{}', and "
                                    "writes through one",
                                    call.callee().name, ir::root_of(call.operands[first])->name)},
            {parameter_note(call, first), parameter_note(call, second)}};
  }

  [[nodiscard]] Finding argument_and_global(const ir::Instruction& call, std::size_t index,
                                            u64 bit) const {
    ir::Value global = ir::root_of(call.operands[index]);
    const FunctionFacts& callee = facts_[call.callee().id];
    const MemoryUse use = callee.use_of(bit);
    return {{call.span, fmt::format("aliased pointer: '{}' is given a pointer into '{}', which it "
                                    "also {} by name",
                                    call.callee().name, global->name, verb_for(use))},
            {parameter_note(call, index),
             {place_of_use(callee, global, bit),
              fmt::format("this {} '{}'", verb_for(use), global->name)}}};
  }

  /// Of the most that a function or its callees do to a global.
  static ir::Span place_of_use(const FunctionFacts& function, ir::Value global, u64 bit) {
    const MemoryUse wanted = function.use_of(bit);
    for (const FunctionFacts* facts = &function;;) {
      for (const GlobalUse& use : facts->global_uses) {
        if (use.global == global && use.use == wanted) return use.at->span;
      }
      facts = *std::ranges::find(facts->callees, wanted,
                                 [&](const FunctionFacts* callee) { return callee->use_of(bit); });
    }
  }

  std::span<ir::Function* const> functions_;
  /// By function id.
  std::vector<FunctionFacts> facts_;
  std::unordered_map<ir::Value, MemoryUse> parameter_uses_;
  /// Only these can be aliased. Each has a number.
  std::unordered_map<ir::Value, u32> passed_globals_;
  std::vector<GlobalArgument> global_arguments_;
  std::optional<Finding> found_;
};

}  // namespace

std::optional<Finding> find_aliased_pointers(const ir::Module& module,
                                             std::span<ir::Function* const> functions,
                                             std::span<const ir::Block> unreachable) {
  const auto takes_pointer = [](const ir::Function* function) {
    return std::ranges::any_of(function->parameters,
                               [](ir::Value parameter) { return parameter->type->is_pointer(); });
  };
  if (std::ranges::none_of(functions, takes_pointer)) return std::nullopt;
  return AliasFinder(module, functions).find(unreachable);
}

}  // namespace quire::wgsl
