// A driver that may fuse a product with a sum chooses anew for each shader, so the bits of a result
// would depend on how its job is cut. SPIR-V forbids it to, and the choice is made here, once: a
// product is fused with the sum that it is written in. One that has a name is rounded, as in C.

#include <algorithm>
#include <map>

#include "passes/passes.hpp"

namespace quire::passes {

namespace {

/// Any of the three may be a scalar beside vectors.
Value multiply_add(Builder& b, Values terms) {
  u32 count = 1;
  for (Value term : terms) count = std::max(count, term->type->count);
  for (Value& term : terms) term = b.splat(term, count);
  return b.apply(Op::fma, std::move(terms));
}

/// The parts of a vector or a matrix, each times its weight, summed from first to last.
Value weighted_sum(Builder& b, Value parts, Value weights) {
  Value sum = b.apply(Op::multiply, {b.part(parts, 0), b.part(weights, 0)});
  for (u32 i = 1; i < weights->type->count; ++i)
    sum = multiply_add(b, {b.part(parts, i), b.part(weights, i), sum});
  return sum;
}

Value matrix_product(Builder& b, const Type* type, Value left, Value right) {
  if (right->type->is_plain()) return weighted_sum(b, left, right);
  Values parts;
  for (u32 i = 0; i < type->count; ++i) parts.push_back(weighted_sum(b, left, b.part(right, i)));
  return b.construct(type, std::move(parts));
}

Value cross_product(Builder& b, Value left, Value right) {
  const auto next = [&](Value vector) { return b.swizzle(vector, {1, 2, 0}, 3); };
  const auto last = [&](Value vector) { return b.swizzle(vector, {2, 0, 1}, 3); };
  Value taken = b.apply(Op::negate, {b.apply(Op::multiply, {last(left), next(right)})});
  return multiply_add(b, {next(left), last(right), taken});
}

Value vector_length(Builder& b, Value vector) {
  return b.apply(Op::sqrt, {weighted_sum(b, vector, vector)});
}

/// Each follows the expression from which WGSL takes the operation's accuracy.
Value spell_out(Builder& b, Op op, const Type* type, const Values& given) {
  switch (op) {
    case Op::dot: return weighted_sum(b, given[0], given[1]);
    case Op::cross: return cross_product(b, given[0], given[1]);
    case Op::length: return vector_length(b, given[0]);
    case Op::distance: return vector_length(b, b.apply(Op::subtract, given));
    case Op::normalize:
      return b.apply(Op::multiply,
                     {given[0], b.apply(Op::inverse_sqrt, {weighted_sum(b, given[0], given[0])})});
    case Op::mix: {
      Value rest = b.apply(Op::subtract, {b.real(given[2]->type, 1), given[2]});
      return multiply_add(b, {given[1], given[2], b.apply(Op::multiply, {given[0], rest})});
    }
    case Op::reflect: {
      Value along = weighted_sum(b, given[1], given[0]);
      Value scale = b.apply(Op::multiply, {b.real(along->type, -2), along});
      return multiply_add(b, {scale, given[1], given[0]});
    }
    default: return matrix_product(b, type, given[0], given[1]);
  }
}

bool hides_sum_of_products(const Instruction& instruction) {
  const auto takes = [&](std::size_t i, Type::Kind kind) {
    return instruction.operands[i]->type->is(kind);
  };
  switch (instruction.op) {
    case Op::dot:
    case Op::cross:
    case Op::normalize:
    case Op::mix:
    case Op::reflect: return true;
    case Op::length:
    case Op::distance: return takes(0, Type::Kind::vector);
    case Op::multiply:
      return (takes(0, Type::Kind::matrix) && !takes(1, Type::Kind::scalar)) ||
             (takes(1, Type::Kind::matrix) && !takes(0, Type::Kind::scalar));
    default: return false;
  }
}

class Fuser {
 public:
  explicit Fuser(Module& module) : module_(module), uses_(module.instruction_count()) {
    for (const Function* function : ir::functions_of(module)) {
      ir::each_instruction(function->body, [&](const Instruction& instruction) {
        for (Value operand : instruction.operands) ++uses_[operand->id];
      });
    }
  }

  Value change(Builder& b, Instruction& instruction) {
    if (instruction.type == nullptr || !is_float(instruction.type->scalar)) return &instruction;
    if (hides_sum_of_products(instruction))
      return b.call(function_for(instruction), instruction.operands);
    const bool is_sum = instruction.is(Op::add) || instruction.is(Op::subtract);
    if (!is_sum || !instruction.type->is_plain()) return &instruction;
    Value fused = fuse(b, instruction.op, instruction.operands);
    if (fused == nullptr) fused = fuse_components(b, instruction);
    return fused != nullptr ? fused : &instruction;
  }

 private:
  [[nodiscard]] bool is_temporary(Value value, Op op) const {
    return value->is(op) && value->name.empty() && value->id < uses_.size() &&
           uses_[value->id] == 1;
  }

  /// Null unless `term` is a product that has no name, or the negation of one.
  [[nodiscard]] Value product_in(Value term) const {
    Value product = is_temporary(term, Op::negate) ? term->operands[0] : term;
    return is_temporary(product, Op::multiply) ? product : nullptr;
  }

  /// Of two products, the first is rounded and the second fused, as in `dot`. Null if there is
  /// none.
  Value fuse(Builder& b, Op sum, const Values& terms) const {
    const auto is_subtracted = [&](std::size_t side) { return side == 1 && sum == Op::subtract; };
    const auto negated_if = [&](bool negative, Value value) {
      return negative ? b.apply(Op::negate, {value}) : value;
    };
    for (const std::size_t side : {1, 0}) {
      Value product = product_in(terms[side]);
      if (product == nullptr) continue;
      const bool is_negated = product != terms[side];
      return multiply_add(
          b, {negated_if(is_negated != is_subtracted(side), product->operands[0]),
              product->operands[1], negated_if(is_subtracted(1 - side), terms[1 - side])});
    }
    return nullptr;
  }

  /// For a sum such as `vec2f(x * y, z) + c`.
  Value fuse_components(Builder& b, const Instruction& sum) const {
    const auto lists_products = [&](Value term) {
      return is_temporary(term, Op::construct) && term->operands.size() == sum.type->count &&
             std::ranges::any_of(term->operands, [&](Value one) { return product_in(one); });
    };
    if (std::ranges::none_of(sum.operands, lists_products)) return nullptr;
    Values components;
    for (u32 i = 0; i < sum.type->count; ++i) {
      Values terms;
      for (Value term : sum.operands) {
        terms.push_back(lists_products(term)    ? term->operands[i]
                        : term->type->count > 1 ? b.part(term, i)
                                                : term);
      }
      Value fused = fuse(b, sum.op, terms);
      components.push_back(fused != nullptr ? fused : b.apply(sum.op, std::move(terms)));
    }
    return b.construct(sum.type, std::move(components));
  }

  /// One for each overload, so that the module grows by a bounded amount.
  Function& function_for(const Instruction& example) {
    const Values& given = example.operands;
    Function*& function = functions_[{example.op, given.front()->type, given.back()->type}];
    if (function != nullptr) return *function;
    const std::string_view name = example.is(Op::multiply) ? "product" : name_of(example.op);
    function = &module_.add_function(fmt::format("fused_{}", name), example.type);
    Builder b(module_, function->body);
    Values parameters;
    for (std::size_t i = 0; i < given.size(); ++i)
      parameters.push_back(b.parameter(*function, {"abc"[i]}, given[i]->type));
    b.return_(spell_out(b, example.op, example.type, parameters));
    return *function;
  }

  Module& module_;
  /// By id.
  std::vector<u32> uses_;
  std::map<std::tuple<Op, const Type*, const Type*>, Function*> functions_;
};

}  // namespace

void fuse_multiply_adds(Module& module) {
  Fuser fuser(module);
  ir::rewrite(module, [&](Builder& b, Instruction& one) { return fuser.change(b, one); });
  remove_unused(module);
}

}  // namespace quire::passes
