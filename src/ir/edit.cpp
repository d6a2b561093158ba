#include "ir/edit.hpp"

namespace quire::ir {

namespace {

class Rewriter {
 public:
  Rewriter(Module& module, const Change& change) : module_(module), change_(change) {}

  /// Finding the callees on the way spares a walk over all the code.
  void rewrite_all() {
    std::vector<bool> done(module_.function_count());
    callees_.push_back(module_.entry);
    for (std::size_t next = 0; next < callees_.size(); ++next) {
      Function& function = *callees_[next];
      if (done[function.id]) continue;
      done[function.id] = true;
      rewrite(function.body);
    }
  }

  void rewrite(Block& block) {
    // Blocks within this one use the end of `made_`, and leave it as they found it.
    const auto first = std::ssize(made_);
    Builder builder(module_, made_);
    for (Instruction* instruction : block) {
      if (instruction->is(Op::call)) callees_.push_back(&instruction->callee());
      update(instruction->operands);
      for (Block& inner : instruction->blocks) rewrite(inner);
      builder.span = instruction->span;
      Value result = change_(builder, *instruction);
      if (result == instruction) {
        builder.keep(*instruction);
      } else if (result != nullptr) {
        if (result->name.empty()) result->name = instruction->name;
        if (instruction->id >= replacements_.size()) replacements_.resize(instruction->id + 1);
        replacements_[instruction->id] = result;
      }
    }
    block.assign(made_.begin() + first, made_.end());
    made_.erase(made_.begin() + first, made_.end());
  }

 private:
  void update(Values& operands) const {
    for (Value& operand : operands) {
      if (operand->id < replacements_.size() && replacements_[operand->id] != nullptr)
        operand = replacements_[operand->id];
    }
  }

  Module& module_;
  const Change& change_;
  /// By id.
  Values replacements_;
  Block made_;
  std::vector<Function*> callees_;
};

}  // namespace

void rewrite(Module& module, const Change& change) { Rewriter(module, change).rewrite_all(); }

void rewrite(Module& module, Function& function, const Change& change) {
  Rewriter(module, change).rewrite(function.body);
}

void refresh_pointer_types(Module& module) {
  for (const Function* function : functions_of(module)) {
    each_instruction(function->body, [&](Instruction& part) {
      if (!part.is_part() || !part.type->is_pointer()) return;
      const Type* whole = part.operands[0]->type;
      part.type = module.types().pointer_like(
          whole, whole->element->part(part.is(Op::member) ? part.index() : 0));
    });
  }
}

void copy(Builder& builder, std::span<Instruction* const> instructions, Copies& copies) {
  for (Instruction* original : instructions) {
    Value made = copies[original] = builder.emit(original->op, original->type, original->operands);
    for (Value& operand : made->operands) {
      if (const auto found = copies.find(operand); found != copies.end()) operand = found->second;
    }
    made->detail = original->detail;
    made->name = original->name;
    made->span = original->span;
    made->blocks.resize(original->blocks.size());
    for (std::size_t i = 0; i < made->blocks.size(); ++i) {
      Builder inner(builder.module(), made->blocks[i]);
      copy(inner, original->blocks[i], copies);
    }
  }
}

}  // namespace quire::ir
