#include "ir/edit.hpp"

namespace quire::ir {

namespace {

class Rewriter {
 public:
  Rewriter(Module& module, const Change& change) : module_(module), change_(change) {}

  void rewrite(Block& block) {
    const Block before = std::exchange(block, {});
    block.reserve(before.size());
    Builder builder(module_, block);
    for (Instruction* instruction : before) {
      if (!replacements_.empty()) update(instruction->operands);
      for (Block& inner : instruction->blocks) rewrite(inner);
      builder.span = instruction->span;
      Value result = change_(builder, *instruction);
      if (result == instruction) {
        builder.keep(*instruction);
      } else if (result != nullptr) {
        if (result->name.empty()) result->name = instruction->name;
        replacements_[instruction] = result;
      }
    }
  }

 private:
  void update(Values& operands) const {
    for (Value& operand : operands) {
      const auto found = replacements_.find(operand);
      if (found != replacements_.end()) operand = found->second;
    }
  }

  Module& module_;
  const Change& change_;
  Copies replacements_;
};

}  // namespace

void rewrite(Module& module, const Change& change) {
  for (Function* function : functions_of(module)) rewrite(module, *function, change);
}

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
